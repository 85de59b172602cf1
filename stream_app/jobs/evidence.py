"""The posts that a summary draws its titles and quotes from."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import chain

from models.events.description import describe, members_of, rank
from models.text.cleaning import without_hashtags
from models.text.quotes import quotation, substance
from stream_app.jobs.tally import Tally
from stream_app.pipeline.windows import Calendar, Period
from stream_app.reading.records import Quote
from stream_app.store.as_of import AsOf, CitedPost

Name = tuple[str, int | str]
"""A subject's kind and its id: all, event, topic, focus or named; or a voice in an event."""

_SPOKEN = ("own", "news", None)
_SAMPLE = 20
_WORDS = 40
_LEAST_QUOTE = 6  # characters
_ALIKE = 0.5  # the share of its character pairs that a quote may repeat


class Evidence:
    """An even sample of each subject's posts in a period, if it can without copies or adverts."""

    def __init__(
        self,
        posts: AsOf,
        period: Period,
        tally: Tally,
        wanted: Mapping[Name, int],
        calendar: Calendar,
    ) -> None:
        """`wanted` gives the number of each subject's posts that are to be drawn from."""
        self._calendar, self._quoted = calendar, list[set[str]]()
        self.stories: dict[Name, Counter[int]] = defaultdict(Counter)
        """The events of those posts."""
        keys: dict[Name, list[bytes]] = defaultdict(list)
        seen: Counter[Name] = Counter()
        for chunk in posts.members(period) if wanted else ():
            for key, _, event, copy, voice, topic, _, _, named in chunk:
                root, spoken = tally.roots.get(event, 0), not copy and voice in _SPOKEN
                for name in _names(root, tally, voice, topic, named):
                    if name in wanted and (spoken or not wanted[name] or name[0] == "promotion"):
                        self.stories[name][root] += 1
                        seen[name] += 1
                        if len(keys[name]) * wanted[name] < seen[name] * _SAMPLE:
                            keys[name].append(key)
        rows = posts.chosen(sorted({key for chosen in keys.values() for key in chosen[:_SAMPLE]}))
        self._posts = {n: [rows[key] for key in keys[n][:_SAMPLE] if key in rows] for n in wanted}

    def posts(self, name: Name) -> list[CitedPost]:
        return self._posts[name]

    def title(self, name: Name, hashtags: bool = True) -> tuple[str, tuple[str, ...]]:
        """Give an event's title and keywords, as its posts in this period put it."""
        if not self._posts[name]:  # retention has dropped them
            return "", ()
        members = members_of(self._posts[name])
        description = describe(members if hashtags else [m._replace(hashtags="") for m in members])
        return description.title, description.keywords

    def is_cohesive(self, name: Name) -> bool:
        """Say whether most of the posts share their leading words. Small talk does not."""
        vocabularies = [
            dict.fromkeys(word for word in post.words.split()[:_WORDS] if len(word) > 1)
            for post in self._posts[name]
        ]
        held = Counter(chain.from_iterable(vocabularies))
        leading = {word for word, posts in held.most_common(6) if 3 * posts >= len(vocabularies)}
        sharing = sum(len(leading.intersection(words)) > 1 for words in vocabularies)
        return 2 * sharing > len(vocabularies)

    def borne_out(self, name: Name, words: Iterable[str]) -> tuple[str, ...]:
        """Keep the words that at least two of the sampled posts hold, the commoner half first."""
        held = Counter(word for post in self._posts[name] for word in set(post.words.split()))
        kept = [word for word in dict.fromkeys(words) if held[word] > 1]
        peak = max(map(held.__getitem__, kept), default=0)
        return tuple(sorted(kept, key=lambda word: 3 * held[word] < peak))

    def typical(self, name: Name, words: Collection[str], most: int) -> tuple[Quote, ...]:
        """Quote the most central posts that touch on `words`, and that the page has not quoted.

        They are in their writers' own words. Only where there are none is one of the others quoted.
        """
        posts = self._posts.get(("own", name[1])) if name[0] == "event" else None
        posts = posts or [post for post in self._posts[name] if post.voice in ("own", None)]
        if not posts:
            posts, most = self._posts[name], 1
        ordered = (posts[at] for at in rank(members_of(posts))) if posts else ()
        return self._quotes(ordered, lambda _: words, most, min(most, 2), self._quoted)

    def quotes(
        self, posts: Iterable[CitedPost], words: Callable[[CitedPost], Collection[str]], most: int
    ) -> tuple[Quote, ...]:
        """Quote the first posts, each where it holds its `words`."""
        return self._quotes(posts, words, most, most, [])

    def _quotes(
        self,
        posts: Iterable[CitedPost],
        words: Callable[[CitedPost], Collection[str]],
        most: int,
        least: int,
        quoted: list[set[str]],
    ) -> tuple[Quote, ...]:
        """Skip what is like one already `quoted`. Short or stray quotes only make up `least`."""
        good: list[Quote] = []
        lesser: list[tuple[Quote, set[str]]] = []
        for post in posts:
            text = quotation(post.text, sought := words(post))
            pairs = {text[at : at + 2] for at in range(len(text) - 1)}
            if substance(text) < 2 or _repeats(pairs, quoted):
                continue
            time = self._calendar.local(post.created_at)
            quote = Quote(text, post.id, post.source, time, post.url, post.voice)
            touches = sum(word in text.lower() for word in sought) >= min(2, len(sought))
            if not touches or substance(without_hashtags(text)) < _LEAST_QUOTE:
                lesser.append((quote, pairs))
                continue
            good.append(quote)
            quoted.append(pairs)
            if len(good) == most:
                break
        for quote, pairs in lesser:
            if len(good) < least and not _repeats(pairs, quoted):
                good.append(quote)
                quoted.append(pairs)
        return tuple(good)


def _repeats(pairs: set[str], quoted: Iterable[set[str]]) -> bool:
    return any(len(pairs & other) > _ALIKE * min(len(pairs), len(other)) for other in quoted)


def _names(
    root: int, tally: Tally, voice: str | None, topic: int | None, named: str | None
) -> Iterator[Name]:
    yield voice or "", root
    yield "all", ""
    yield "event", root
    if row := tally.topics.get(topic or 0):
        yield "topic", row.id
        yield "focus", row.focus or 0
    if named:
        yield from (("named", name) for name in named.split(","))
