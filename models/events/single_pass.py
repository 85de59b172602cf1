"""The single-pass clusterer of "Monitoring of Public Opinion on Typhoon Disaster Using Improved
Clustering Model Based on Single-Pass Approach", with merging and retirement."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from models.events import kernel
from models.events.parameters import Parameters
from models.events.state import EVENT, EVENT_TERMS, GENERATION, Background, Live, Posts, Query
from models.events.terms import hash_terms, specificity

MAX_LIVE_EVENTS = 2048


class Features(Protocol):
    """What the clusterer reads of a post."""

    @property
    def created_at(self) -> int:
        """Epoch milliseconds."""

    @property
    def words(self) -> str:
        """Joined by spaces."""

    @property
    def hashtags(self) -> str:
        """Joined by `#`."""

    @property
    def vector(self) -> bytes:
        """int8, or empty."""

    @property
    def fingerprint(self) -> int: ...


class PostFeatures(NamedTuple):
    """`Features`, and nothing else."""

    created_at: int
    words: str
    hashtags: str = ""
    vector: bytes = b""
    fingerprint: int = 0


class Centroid(NamedTuple):
    """A live event. `state` is all that `restore` needs of it."""

    id: int
    first_seen: int
    last_seen: int
    state: bytes


class Ending(NamedTuple):
    """An event that merged into another, or retired if `into` is 0."""

    id: int
    into: int
    sequence: int
    first_seen: int
    last_seen: int


@dataclass(frozen=True)
class Changes:
    """What a batch did. `events` has 0 for a post with nothing to cluster on."""

    events: list[int]
    copies: list[bool]
    changed: list[Centroid]
    ended: list[Ending]

    def events_after_merges(self) -> list[int]:
        """Give each post's event as it stands at the end of the batch."""
        roots: dict[int, int] = {}
        for ending in reversed(self.ended):
            if ending.into:
                roots[ending.id] = roots.get(ending.into, ending.into)
        return [roots.get(event, event) for event in self.events]


class SinglePass:
    """Each post joins the live event that it best matches, or starts one.

    Posts are numbered from `sequence + 1`, and an event's id is the number of its first post.
    A copy of a recent text counts as activity, but moves neither centroid nor word counts.

    >>> texts = ["台风 登陆 沿海", "火锅 好吃", "台风 登陆 停课"]
    >>> posts = [PostFeatures(0, words, fingerprint=at) for at, words in enumerate(texts)]
    >>> SinglePass(dimensions=1).add(posts).events
    [1, 2, 1]
    """

    def __init__(
        self,
        dimensions: int,
        parameters: Parameters | None = None,
        sequence: int = 0,
        slots: int = MAX_LIVE_EVENTS,
    ) -> None:
        self.sequence = sequence
        self._parameters = Parameters(*map(float, parameters or Parameters()))
        self._live = Live.empty(slots, dimensions)
        self._background = Background.empty(dimensions)
        self._fingerprints: tuple[set[int], set[int]] = set(), set()

    @staticmethod
    def horizon(sequence: int) -> int:
        """Give the number after which `restore` needs the posts."""
        return max(0, (sequence - 1) // GENERATION - 1) * GENERATION

    def restore(
        self, states: Iterable[bytes], recent: Sequence[Features], copies: Sequence[bool]
    ) -> None:
        """Take up the live events' states, and the posts from `horizon` to `sequence`."""
        live = self._live
        for slot, state in enumerate(states):
            live.events[slot] = np.frombuffer(state, EVENT, 1)[0]
            offset = EVENT.itemsize
            for part in self._parts(slot, int(live.events["terms"][slot])):
                part[:] = np.frombuffer(state, part.dtype, len(part), offset)
                offset += part.nbytes
            kernel.link(live, slot)
        first = self.sequence - len(recent) + 1
        self._mark_copies(first, recent)
        posts, query = self._arrays(first, recent, copies, [0] * len(recent))
        kernel.learn_all(self._background, posts, query)

    def add(self, batch: Sequence[Features], watermarks: Sequence[int] | None = None) -> Changes:
        """Cluster the next posts. Idle events retire by `watermarks`, or by the posts' times."""
        first, live = self.sequence + 1, self._live
        copies = self._mark_copies(first, batch)
        posts, query = self._arrays(first, batch, copies, watermarks)
        joined = np.zeros(len(batch), np.int64)
        ended = np.empty((len(batch) + len(live.events), len(Ending._fields)), np.int64)
        rows = kernel.single_pass(
            live, self._background, posts, query, self._parameters, joined, ended
        )
        self.sequence += len(batch)
        endings = [Ending(*row) for row in ended[:rows].tolist()]
        return Changes(joined.tolist(), copies, list(self._changed_since(first)), endings)

    def _changed_since(self, first: int) -> Iterator[Centroid]:
        events = self._live.events
        slots = np.flatnonzero((events["id"] > 0) & (events["touched"] >= first))
        headers = events[slots][["id", "first_seen", "last_seen", "terms"]].tolist()
        for slot, (event, first_seen, last_seen, terms) in zip(
            slots.tolist(), headers, strict=True
        ):
            parts = [part.tobytes() for part in (events[slot], *self._parts(slot, terms))]
            yield Centroid(event, first_seen, last_seen, b"".join(parts))

    def _parts(self, slot: int, terms: int) -> tuple[np.ndarray, ...]:
        cells = slice(slot * EVENT_TERMS + 1, slot * EVENT_TERMS + 1 + terms)
        return self._live.vectors[slot], self._live.terms[cells], self._live.weights[cells]

    def _mark_copies(self, first: int, batch: Sequence[Features]) -> list[bool]:
        (older, newer), copies = self._fingerprints, []
        for before, post in enumerate(batch, first - 1):
            if before % GENERATION == 0:
                older, newer = newer, set()
            copies.append(post.fingerprint in newer or post.fingerprint in older)
            newer.add(post.fingerprint)
        self._fingerprints = older, newer
        return copies

    def _arrays(
        self,
        first: int,
        batch: Sequence[Features],
        copies: Sequence[bool],
        watermarks: Sequence[int] | None,
    ) -> tuple[Posts, Query]:
        slots, dimensions = self._live.vectors.shape
        nothing = bytes(dimensions)
        vectors = np.frombuffer(b"".join([post.vector or nothing for post in batch]), np.int8)
        times = np.array([post.created_at for post in batch], np.int64)
        tags = [post.hashtags for post in batch]
        words, hashtags = hash_terms([post.words for post in batch]), hash_terms(tags, b"#")
        posts = Posts(
            first,
            times,
            times if watermarks is None else np.array(watermarks, np.int64),
            np.array(copies, np.bool_),
            vectors.reshape(len(batch), dimensions),
            words,
            hashtags,
            np.array(
                [specificity(t) for post in tags if post for t in post.split("#")], np.float32
            ),
        )
        longest = int(np.diff(words.starts + hashtags.starts).max(initial=0))
        return posts, Query.empty(slots, dimensions, longest)


@cache
def load_kernel() -> None:
    """Compile the kernel, or load it from disk, ahead of its first use."""
    clusterer = SinglePass(dimensions=1, slots=1)
    clusterer.restore([], [], [])
    clusterer.add([])
