"""An alert's title, evidence and signature, drawn from stored posts."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from models.bursts.kinship import Telling
from models.concerns.harm import HarmReader
from models.events.description import describe, members_of, rank
from models.text.cleaning import fold
from models.text.quotes import QUOTE_LENGTH, quotation, quotation_at, substance
from stream_app.alerts.reasons import verbatim
from stream_app.alerts.record import Account, Citation
from stream_app.pipeline.watches import find
from stream_app.reading.dossier import News
from stream_app.store.as_of import CitedPost

Archive = Callable[[Sequence[int]], list[CitedPost]]
"""Gives a watch's posts, by their numbers, in time order."""

_EARLIEST, _CITED = 2, 4
_AFTER_A_TERM = 25  # characters
_ORDINARY, _ORDINARY_STEP = 200, 10


def account(posts: Sequence[CitedPost], words: Sequence[str] = ()) -> Account:
    """Quote the first of the posts and the most central, where they hold `words` or keywords."""
    description = describe(members_of(posts))
    words = words or description.keywords
    evidence = _evidence(posts, words, lambda text: _quote(text, words))
    return Account(verbatim(description.title), description.keywords, evidence)


def news_account(posts: Sequence[CitedPost], news: Sequence[News], archive: Archive) -> Account:
    """Quote each development's first post, and then the story's typical ones."""
    firsts = [(post, each) for each in news for post in archive([each.first])]
    if not (posts := posts or [post for post, _ in firsts]):  # retention has dropped them all
        return Account(verbatim(""))
    usual, cited = account(posts), dict[str, Citation]()
    for post, each in firsts:
        text = quotation_at(post.text, each.start, each.end)
        fields = text, post.id, post.source, post.created_at, post.url
        cited.setdefault(post.id, Citation("earliest", *fields))
    for citation in sorted(usual.evidence, key=lambda citation: citation.role == "earliest"):
        cited.setdefault(citation.post_id, citation)
    return replace(usual, evidence=tuple(cited.values())[:_CITED])


def term_account(posts: Sequence[CitedPost], query: str) -> Account:
    """Lead with the keyword that matched, which may be an aside in a post about something else."""
    words = [*dict.fromkeys(found[0] for post in posts if (found := find(query, post.text)))]

    def quote(text: str) -> str:
        if find(query, usual := _quote(text, words)) or not (found := find(query, text)):
            return usual
        end = min(found[1] + _AFTER_A_TERM, len(text))
        return text[max(end - QUOTE_LENGTH, 0) : max(end, QUOTE_LENGTH)].strip()

    description = describe(members_of(posts))
    title = verbatim(": ".join([*words[:1], description.title]))
    keywords = tuple(dict.fromkeys([*words[:1], *description.keywords]))
    return Account(title, keywords, _evidence(posts, words, quote))


def tellings(posts: Sequence[CitedPost], harm: HarmReader) -> list[Telling]:
    return [Telling(frozenset(p.words.split()), frozenset(harm.incidents(p.text))) for p in posts]


def ordinary_words(archive: Archive, number: int) -> list[frozenset[str]]:
    """Give the words of a sample of the posts before this one."""
    before = archive(range(number - 1, 0, -_ORDINARY_STEP)[:_ORDINARY])
    return [frozenset(post.words.split()) for post in before]


def _evidence(
    posts: Sequence[CitedPost], words: Sequence[str], quote: Callable[[str], str]
) -> tuple[Citation, ...]:
    """A post may be central by its hashtag alone, so those whose quotes hold a word go first.

    Among them, a writer's own words go before the news.
    """
    texts = [quote(post.text) for post in posts]
    typical = sorted(
        rank(members_of(posts)),
        key=lambda at: (not any(w in fold(texts[at]) for w in words), posts[at].voice != "own"),
    )
    cited: dict[str, Citation] = {}
    for place, at in enumerate([*range(min(_EARLIEST, len(posts))), *typical]):
        post = posts[at]
        fields = texts[at], post.id, post.source, post.created_at, post.url
        cited.setdefault(
            texts[at], Citation("earliest" if place < _EARLIEST else "typical", *fields)
        )
    return tuple(cited.values())[:_CITED]


def _quote(text: str, words: Sequence[str]) -> str:
    quote = quotation(text, words)
    return quote if substance(quote) > 1 else text[:QUOTE_LENGTH].strip()
