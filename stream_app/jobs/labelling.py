"""A window's first job: refit if enough has changed, then label and count its posts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from models.topics.lineage import Horizon
from stream_app.jobs.fitting import DMMOT, KTF_BTM, Fitted, Fitter, Topics
from stream_app.jobs.naming import NamedFoci
from stream_app.pipeline.windows import HOUR, Job, Period
from stream_app.settings import Settings
from stream_app.store.as_of import AsOf, WindowPost
from stream_app.store.findings import Findings, FitRow, Label, TopicRow
from stream_app.store.rollups import measures

Commit = Callable[[Findings], None]
"""Stores a job's results."""

LEAST_FIT = 30
_TURNOVER = 1 / 3  # the new posts, against the last fit's, that call for a refit
_STORY_POSTS, _STORY_SHARE = 10, 0.1  # and so does a new event with this much of a window

_NUMBERED = ("event", KTF_BTM, DMMOT, "focus")

_Subject = tuple[str, str, int]
"""A kind, a name and an hour."""


class Labeller:
    """One watch's. Its results depend on the store and the job alone; it keeps only caches."""

    def __init__(self, settings: Settings, named: NamedFoci, refits: bool = True) -> None:
        self._refits = refits
        self._settings, self._calendar = settings.topics, settings.calendar()
        self._fitter, self._named = Fitter(settings.topics), named
        self._decoded: tuple[FitRow, Topics] | None = None
        self._read: dict[bytes, Fitted] = {}

    def work(self, job: Job, posts: AsOf, findings: Findings) -> Commit:
        """Label the posts that have no labels yet, so that a revision keeps the earlier ones."""
        last = findings.fit_for(job.period)
        topics = last and self._topics(last, findings)
        horizon = Period(job.end - self._settings.horizon_hours * HOUR, job.end)
        sample = self._sample(job, posts)
        fit, state, rows = None, b"", list[TopicRow]()
        if self._refits and self._has_changed(last, horizon, sample, posts):
            keys = [*sample, *posts.sampled(horizon, self._settings.most_posts - len(sample))]
            # A refit counts the window before anew, which it cannot do without those words.
            earlier = self._calendar.window(job.start - 1)
            if len(keys) >= LEAST_FIT and not posts.is_mostly_dropped(earlier):
                self._read = self._fitted(sorted(keys), posts)
                fit, topics, rows = self._refit(job, last, topics, posts, findings)
                self._decoded, state = (fit, topics), topics.encode()
        if not fit and last and last.end <= horizon.start:
            topics = None
        labels, hours = self._label(job, posts, topics, sample)

        def commit(findings: Findings) -> None:
            if fit:
                findings.save_fit(fit, state, None if job.partial else last)
                findings.add_topics(rows)
            findings.add_labels(labels)
            findings.replace_hours(job.period, hours)

        return commit

    def _topics(self, fit: FitRow, findings: Findings) -> Topics:
        if not self._decoded or self._decoded[0] != fit:
            self._decoded = fit, Topics.decode(findings.fit_state(fit))
        return self._decoded[1]

    def _fitted(self, keys: Sequence[bytes], posts: AsOf) -> dict[bytes, Fitted]:
        unread = posts.words([key for key in keys if key not in self._read])
        read = {key: Fitted.of(*fields) for key, *fields in unread}
        return {key: read.get(key) or self._read[key] for key in keys}

    def _sample(self, job: Job, posts: AsOf) -> dict[bytes, int | None]:
        """Give the keys and events of the new posts that refits will draw on.

        Copies are left out, and one window never fills more than half a refit.
        """
        members = chain.from_iterable(posts.members(job.period))
        new = [(key, e) for key, _, e, copy, *_, named in members if named is None and not copy]
        most = min(len(new), self._settings.most_posts // 2)
        return dict(new[at * len(new) // most] for at in range(most))

    def _has_changed(
        self, last: FitRow | None, horizon: Period, sample: dict[bytes, int | None], posts: AsOf
    ) -> bool:
        if not sample or (last and last.end >= horizon.end):  # topics only move forward
            return False
        if last is None or last.end <= horizon.start:
            return True
        enough = max(_STORY_POSTS, round(_TURNOVER * last.posts))
        if len(sample) + len(posts.sampled(Period(last.end, horizon.end), enough)) >= enough:
            return True
        roots = posts.roots({event for event in sample.values() if event})
        # An event's id is the number of its first post.
        stories = Counter(roots[e] for e in sample.values() if e and roots[e] > last.cutoff)
        return max(stories.values(), default=0) >= max(_STORY_POSTS, _STORY_SHARE * len(sample))

    def _refit(
        self, job: Job, last: FitRow | None, topics: Topics | None, posts: AsOf, findings: Findings
    ) -> tuple[FitRow, Topics, list[TopicRow]]:
        fitted = list(self._read.values())
        numbers = np.array([post.number for post in fitted])
        roots = posts.roots({post.event for post in fitted if post.event})
        horizon = Horizon(
            self._fitter.corpus(fitted).pruned(2),
            numbers,
            np.array([roots.get(post.event or 0, 0) for post in fitted]),
            np.array([post.time for post in fitted]) >= (last.end if last else 0),
        )
        taken = findings.topic_ids(int(numbers.min()))
        topics, rows = self._fitter.refit(horizon, topics, taken, job.end, int(numbers.max()))
        # A change between windows must not be a mere change between fits.
        before: Counter[int] = Counter()
        for chunk in posts.members(self._calendar.window(job.start - 1)):
            earlier = list(self._fitted([post[0] for post in chunk], posts).values())
            before.update(topics.label(KTF_BTM, self._fitter.corpus(earlier)).tolist())
        rows = [r._replace(before=before[r.id]) if r.model == KTF_BTM else r for r in rows]
        return FitRow(job.end, fitted[0].time, job.cutoff, len(fitted)), topics, rows

    def _label(
        self, job: Job, posts: AsOf, topics: Topics | None, sample: dict[bytes, int | None]
    ) -> tuple[list[Label], list[tuple[Any, ...]]]:
        """Give the new labels, and the whole window's rows of `subject_hours`."""
        labels: list[Label] = []
        hours: dict[_Subject, tuple[int, ...]] = {}
        for chunk in posts.posts(job.period):
            fresh = self._new_labels([post for post in chunk if post.named is None], topics, sample)
            labels += fresh.values()
            groups = defaultdict(list)
            for post in chunk:
                time = post.created_at
                sums = measures(post.sentiment, post.negative, post.positive, post.copy, post.voice)
                added = time, time, *sums
                for subject in subjects_of(
                    post, fresh.get(post.key, post), self._calendar.hour(time)
                ):
                    groups[subject].append(added)
            for subject, rows in groups.items():
                first, last, *columns = zip(*rows, *filter(None, [hours.get(subject)]), strict=True)
                hours[subject] = min(first), max(last), *map(sum, columns)
        return labels, [(*subject, *sums) for subject, sums in hours.items()]

    def _new_labels(
        self, new: Sequence[WindowPost], topics: Topics | None, sample: dict[bytes, int | None]
    ) -> dict[bytes, Label]:
        found, foci = [[0] * len(new)] * 2, topics.foci if topics else {}
        if topics:
            corpus = self._fitter.corpus(
                [
                    self._read.get(p.key) or Fitted.of(p.sequence, p.event, p.created_at, p.words)
                    for p in new
                ]
            )
            found = [topics.label(model, corpus).tolist() for model in (KTF_BTM, DMMOT)]
        return {
            post.key: Label(
                post.key, topic or None, curve or None, foci.get(topic), named, post.key in sample
            )
            for post, topic, curve, named in zip(new, *found, self._named.judge(new), strict=True)
        }


def subjects_of(post: WindowPost, label: Label | WindowPost, hour: int) -> list[_Subject]:
    numbers = post.event, label.topic, label.dmmot_topic, label.focus
    subjects = [(kind, str(n), hour) for kind, n in zip(_NUMBERED, numbers, strict=True) if n]
    subjects.append(("all", "", hour))
    if post.precision == "day":
        subjects.append(("untimed", "", hour))
    if label.named:
        subjects += [("named", name, hour) for name in label.named.split(",")]
    return subjects
