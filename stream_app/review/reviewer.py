"""Choose which of a window's posts need a look. It is part of the window's first job."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from heapq import nlargest

import numpy as np

from models.grievances.wrongs import SERIOUS, WrongReader
from models.voices.reader import VoiceReader
from stream_app.pipeline.windows import DAY, Job, Period
from stream_app.review.grievances import MEMORY, Grievances
from stream_app.review.items import Kind
from stream_app.review.places import Places
from stream_app.settings import Settings
from stream_app.store.as_of import AsOf
from stream_app.store.review import ItemRow, NewPost, Review

Commit = Callable[[Review], None]

_NEGATIVE = 800  # per mille, for a post that names no wrong to count as a gripe
_GRIPES, _FAR_REACHING = 60, 10  # the most that one window puts forward
_BURST, _STORY, _STORY_WITHIN = 10, 30, 3 * DAY  # an event's posts in the window; in those days
_UNUSUAL, _USUAL_PERCENTILE, _USUAL_POSTS = 10, 98, 2000
_CHUNK = 2000


class Reviewer:
    """One watch's. Its results depend on the store and the job alone; it keeps only caches."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._wrongs = settings.review, WrongReader(settings.review.wrongs)
        self._grievances = Grievances(self._wrongs, settings.calendar())
        self._voices = VoiceReader(settings.reading.news_words, settings.reading.promotion_words)

    def work(self, job: Job, posts: AsOf, store: Review) -> Commit:
        """Read the posts that no job has labelled, so that a revision adds only its late ones."""
        gripes, far = self._candidates(job, posts, store)
        window = _Window(job, posts, store)
        if gripes:
            self._list_complaints(gripes, window)
            self._list_grievances(gripes, window)
        if far:
            self._list_reach(far, window)
        scores = {post.key: score for post, score in gripes.items()}

        def commit(review: Review) -> None:
            review.add(window.items, window.held, scores, job.end)
            if scores and not job.partial:
                review.forget_gripes(job.end - MEMORY)

        return commit

    def _candidates(
        self, job: Job, posts: AsOf, store: Review
    ) -> tuple[dict[NewPost, float], list[NewPost]]:
        """Give the most serious gripes and the posts of most reach, each from the first."""
        gripes: list[tuple[float, NewPost]] = []
        far: list[NewPost] = []
        for chunk in _outside_bursts(job, posts, store):
            gripes = nlargest(_GRIPES, [*gripes, *self._gripes(chunk)], key=lambda pair: pair[0])
            far += [post for post in chunk if post.reach >= self._settings.least_reach]
            far = nlargest(_FAR_REACHING, far, key=lambda post: post.reach)
        return {post: score for score, post in gripes}, far

    def _gripes(self, chunk: Sequence[NewPost]) -> list[tuple[float, NewPost]]:
        wronged = [
            post
            for post in chunk
            if post.voice != "news"
            and ((post.negative or 0) >= _NEGATIVE or self._wrongs.is_aggrieved(post.text))
        ]
        # A post that an earlier release stored has no voice.
        unknown = [post for post in wronged if post.voice is None]
        voices = dict(zip(unknown, self._voices.read([p.text for p in unknown]), strict=True))
        own = [post for post in wronged if voices.get(post, "own") == "own"]
        scores = self._wrongs.seriousness([p.text for p in own], [p.negative for p in own])
        return [pair for pair in zip(scores.tolist(), own, strict=True) if pair[0]]

    def _list_complaints(self, gripes: dict[NewPost, float], window: _Window) -> None:
        places = window.places("complaint", self._settings.complaints)
        for post, score in gripes.items():
            if score >= SERIOUS and window.is_open_to(post, score, places):
                window.add("complaint", post, score, [post.key])

    def _list_grievances(self, gripes: dict[NewPost, float], window: _Window) -> None:
        new = {post.key: post for post in gripes}
        joined, found = self._grievances.gather(
            window.job, {post.key: score for post, score in gripes.items()}, window.store
        )
        window.held += joined
        places = window.places("grievance", self._settings.grievances)
        taken = {key for _, key in joined}
        for score, key, keys in found:
            if not taken & keys and window.is_open_to(new[key], score, places):
                window.add("grievance", new[key], score, sorted(keys))
                taken |= keys

    def _list_reach(self, far: Sequence[NewPost], window: _Window) -> None:
        places, job = window.places("reach", self._settings.reach), window.job
        if far[0].reach <= places.bar:
            return
        others = window.store.reaches(Period(job.end - MEMORY, job.end), job.cutoff, _USUAL_POSTS)
        usual = np.percentile(others, _USUAL_PERCENTILE, method="lower")
        for post in far:
            if post.reach >= _UNUSUAL * usual and window.is_open_to(post, post.reach, places):
                window.add("reach", post, post.reach, [post.key])


class _Window:
    """What one job puts on the list."""

    def __init__(self, job: Job, posts: AsOf, store: Review) -> None:
        self.job, self.store, self._posts = job, store, posts
        self.items: list[ItemRow] = []
        self.held: list[tuple[int, bytes]] = []

    def places(self, kind: Kind, count: int) -> Places:
        recent = self.store.items(Period(self.job.end - DAY, self.job.end))
        return Places(count, [item.score for item in recent if item.kind == kind])

    def is_open_to(self, post: NewPost, score: float, places: Places) -> bool:
        """Take a place for a post, unless it has an item or its event is in the summaries."""
        if score <= places.bar or any(item.id == post.sequence for item in self.items):
            return False
        return not self._is_in_a_story(post) and places.admit(score)

    def add(self, kind: Kind, post: NewPost, score: float, keys: Sequence[bytes]) -> None:
        self.items.append(ItemRow(post.sequence, kind, self.job.end, score, self.job.partial))
        self.held += [(post.sequence, key) for key in keys]

    def _is_in_a_story(self, post: NewPost) -> bool:
        if post.event is None:
            return False
        family = self._posts.families(self._posts.roots([post.event]).values())
        times = self.store.latest_in(family, self.job.cutoff, _STORY)
        return sum(time >= self.job.end - _STORY_WITHIN for time in times) >= _STORY


def _outside_bursts(job: Job, posts: AsOf, store: Review) -> Iterator[list[NewPost]]:
    """Give a window's new posts in chunks, without those of its larger events."""
    joined = store.event_sizes(job.period, job.cutoff)
    roots, sizes = posts.roots(joined), Counter[int]()
    for event, size in joined.items():
        sizes[roots[event]] += size
    small = {event for event, root in roots.items() if sizes[root] < _BURST}
    after = b""
    while chunk := store.new_posts(job.period, job.cutoff, after, _CHUNK):
        yield [post for post in chunk if post.event is None or post.event in small]
        if len(chunk) < _CHUNK:
            return
        after = chunk[-1].key
