"""An alert's title, evidence and signature, drawn from stored posts."""

from collections.abc import Callable, Sequence

from models.bursts.kinship import Signature, Telling
from models.concerns.harm import HarmReader
from models.events.description import describe, members_of, rank
from models.text.quotes import QUOTE_LENGTH, quotation, substance
from stream_app.alerts.reasons import verbatim
from stream_app.alerts.record import Account, Citation
from stream_app.store.as_of import CitedPost

Archive = Callable[[Sequence[int]], list[CitedPost]]
"""Gives a watch's posts, by their numbers, in time order."""

_EARLIEST, _CITED = 2, 4
_ORDINARY, _ORDINARY_STEP = 200, 10


def account(posts: Sequence[CitedPost], words: Sequence[str] = ()) -> Account:
    """Quote the first of the posts and the most central, where they hold `words` or keywords."""
    members = members_of(posts)
    description = describe(members)
    cited: dict[str, Citation] = {}
    for place, at in enumerate([*range(min(_EARLIEST, len(posts))), *rank(members)]):
        post = posts[at]
        text = quotation(post.text, words or description.keywords)
        text = text if substance(text) > 1 else post.text[:QUOTE_LENGTH].strip()
        fields = text, post.id, post.source, post.created_at, post.url
        cited.setdefault(text, Citation("earliest" if place < _EARLIEST else "typical", *fields))
        if len(cited) == _CITED:
            break
    return Account(verbatim(description.title), description.keywords, tuple(cited.values()))


def tellings(posts: Sequence[CitedPost], harm: HarmReader) -> list[Telling]:
    return [Telling(frozenset(p.words.split()), frozenset(harm.incidents(p.text))) for p in posts]


def signature(numbers: Sequence[int], archive: Archive, harm: HarmReader) -> Signature:
    before = archive(range(min(numbers) - 1, 0, -_ORDINARY_STEP)[:_ORDINARY])
    ordinary = [frozenset(post.words.split()) for post in before]
    return Signature.of(tellings(archive(numbers), harm), ordinary)
