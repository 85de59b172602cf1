"""Compose the summary of a window or a day, from its counts and its own posts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from msgspec.structs import replace

from models.events.stages import stage
from models.events.titles import without_tolls
from stream_app.alerts.periodic import WindowRules
from stream_app.alerts.record import Alert
from stream_app.jobs.evidence import Evidence, Name
from stream_app.jobs.naming import NamedFoci
from stream_app.jobs.situation import Digest, Standby, stale_tag, standing_alerts
from stream_app.jobs.summary import THIN, Subject, Summary, Volume
from stream_app.jobs.tally import LEAST_SUBJECT, Counted, Tally, leading
from stream_app.names import event_name, focus_name, topic_name
from stream_app.pipeline.windows import DAY, Job, Period
from stream_app.reading.chronicle import Chronicle
from stream_app.review.listing import ReviewList
from stream_app.settings import Settings
from stream_app.store.alerts import Alerts
from stream_app.store.as_of import AsOf
from stream_app.store.corrections import given_title
from stream_app.store.findings import Findings
from stream_app.store.outbox import Transaction
from stream_app.store.readings import Readings

_LEADING, _CHANGES, _TOPICS, _KEYWORDS = 5, 4, 4, 6
_FOLDED = 3
_NOTABLE = 0.01  # of a period's distinct posts, for a change to be worth a line
_LEAST_NEW = 5  # distinct posts; small talk often runs to three or four
_SAME_WORDS = 0.5


class _Lists(NamedTuple):
    """Events, by id."""

    leading: list[int]
    new: list[int]
    rising: list[int]
    fading: list[int]


class Summariser:
    """One job's work."""

    def __init__(
        self,
        name: str,
        watch: int,
        job: Job,
        connection: Transaction,
        settings: Settings,
        named: NamedFoci,
    ) -> None:
        self._watch, self._job, self._named = name, job, named
        self._connection, self._number, self._settings = connection, watch, settings
        calendar = self._calendar = settings.calendar()
        self._posts, self._findings = (
            AsOf(connection, watch, job.cutoff),
            Findings(connection, watch),
        )
        self._earlier = (calendar.day if job.kind == "day" else calendar.window)(job.start - 1)
        self._tally = Tally.read(
            job.period, self._earlier, job.partial, self._posts, self._findings
        )
        self._thin = self._tally.now.whole.spoken < THIN
        self._topics_before = self._count_topics_before()
        chronicle = Chronicle(Readings(connection, watch, job.cutoff), name, calendar)
        self._digest = Digest(chronicle, job.period, self._earlier, calendar)

    def summary(self) -> Summary:
        job, now, before = self._job, self._tally.now, self._tally.before
        foci = [] if self._thin else leading(now.foci)[: _LEADING + 2]
        candidates, alerts = self._candidates(), self._alerts()
        told = {root for _, roots in alerts for root in roots}
        adverts = self._adverts(told)
        leads = {root for _, roots in alerts for root in roots[:1] if root in now.events}
        wanted = self._wanted({*chain(*candidates[:3]), *leads}, foci)
        wanted |= {("own", event): now.events[event].own for event in (*leads, *candidates.leading)}
        wanted |= {("promotion", event): now.events[event].promotion for event in adverts}
        evidence = self._evidence(job.period, wanted)
        shown, events = self._events(candidates, evidence)

        stories = tuple(self._story(alert, roots, evidence) for alert, roots in alerts)
        few = (
            sorted(evidence.posts(("all", "")), key=lambda p: p.voice != "own")
            if self._thin
            else ()
        )
        whole = evidence.quotes(few, lambda _: (), 5) if now.whole.spoken else ()
        sensitive = tuple(self._named_focus(name, evidence) for name in self._named.names)
        led = self._foci(foci, evidence, events)
        quoted = tuple(
            replace(
                events[e] if e in told else self._with_news(events[e], [e], evidence),
                quotes=evidence.typical(("event", e), events[e].keywords, 2),
            )
            for e in shown.leading
        )
        growing = [t for focus in led for t in focus.topics[1:] if t.trend == "rising"]
        review = ReviewList(self._connection, self._watch, self._number, self._calendar)
        return Summary(
            watch=self._watch,
            kind=job.kind,
            start=self._calendar.local(job.start),
            end=self._calendar.local(job.end),
            partial=job.partial,
            revised=self._findings.is_summarised(job),
            latest=None if now.latest is None else self._calendar.local(now.latest),
            volume=now.whole,
            before=before.whole if before.whole.posts else None,
            foci=led,
            events=quoted,
            new=tuple(events[event] for event in shown.new),
            rising=(*(events[event] for event in shown.rising), *growing)[:_CHANGES],
            fading=tuple(events[event] for event in shown.fading),
            sensitive=sensitive,
            quotes=tuple(sorted(whole, key=lambda quote: quote.created_at)),
            untimed=now.untimed,
            alerts=stories,
            folded=tuple(self._advert(event, evidence) for event in adverts),
            review=tuple(review.listed(job.period)),
        )

    def _alerts(self) -> list[tuple[Standby, list[int]]]:
        """Give each with its events, from the period's largest."""
        job, now = self._job, self._tally.now.events
        stored = Alerts(self._connection, self._number)
        alerts = {alert.id: alert for alert in stored.open_during(job.period)}
        if job.kind == "window" and not job.partial and not self._findings.is_summarised(job):
            # The next job raises these, and this summary must not say that all is well.
            rules = WindowRules(self._watch, job, self._findings, stored, self._settings)
            for notice in rules.foci(self._posts, self._named):
                known = alerts.get(notice.id)
                alerts[notice.id] = known.after(notice) if known else Alert.of(notice)
        found = []
        for standby in standing_alerts([*alerts.values()], job.period, job.cutoff):
            roots = self._posts.roots(standby.alert.events)
            own = [*dict.fromkeys(roots[event] for event in standby.alert.events)]
            # An event with only copies in the period still leads one with no post at all.
            own = sorted(own, key=lambda root: (root not in now, -now.get(root, Volume()).spoken))
            found.append((standby, own))
        return found

    def _story(self, standby: Standby, roots: Sequence[int], evidence: Evidence) -> Subject:
        """Tell an alert by all of its events, under the title of the largest."""
        (alert, severity, state), tally = standby, self._tally
        now, before = (
            sum((side.events.get(root, Volume()) for root in roots), Volume())
            for side in (tally.now, tally.before)
        )
        titles = {key: without_tolls(title) for key, title in alert.latest.title.items()}
        subject = self._subject(
            now,
            before.posts,
            id=alert.id,
            title=titles.get("zh", ""),
            severity=severity,
            state=state,
        )
        if not roots:
            notice = {
                key: f"{titles.get(key, '')} · {why}" for key, why in alert.latest.reason.items()
            }
            return replace(subject, before=None, trend=None, notice=notice)
        first = self._findings.first_seen(self._posts.families(roots), self._job.end)
        subject = replace(
            subject,
            event_id=event_name(self._watch, roots[0]),
            first_seen=None if first is None else self._calendar.local(first),
        )
        if now.posts:
            title, keywords = self._title(roots[0], evidence)
            quotes = evidence.typical(("event", roots[0]), keywords, 3)
            subject = replace(
                subject, title=title or subject.title, keywords=keywords, quotes=quotes
            )
        return self._with_news(subject, roots, evidence) if now.posts else subject

    def _with_news(self, subject: Subject, roots: Sequence[int], evidence: Evidence) -> Subject:
        developments, figures = self._digest.read(roots)
        stale = stale_tag(evidence.posts(("event", roots[0])), figures)
        return replace(subject, developments=developments, figures=figures, stale_tag=stale)

    def _adverts(self, told: Collection[int]) -> list[int]:
        """Give the events with most promotion, but for an alert's: that must not seem folded."""
        sizes = {event: volume.promotion for event, volume in self._tally.now.events.items()}
        large = (event for event, size in sizes.items() if size >= _LEAST_NEW and event not in told)
        return sorted(large, key=lambda event: (-sizes[event], event))[:_FOLDED]

    def _advert(self, event: int, evidence: Evidence) -> Subject:
        whole = self._tally.now.events[event]
        # An advert that rides on a story's hashtag must not go by that story's name.
        title, keywords = evidence.title(("promotion", event), 2 * whole.promotion > whole.posts)
        now, before = (
            side.events.get(event, Volume()).promotion
            for side in (self._tally.now, self._tally.before)
        )
        name = event_name(self._watch, event)
        return self._subject(Volume(now), before, id=name, title=title, keywords=keywords)

    def _title(self, event: int, evidence: Evidence) -> tuple[str, tuple[str, ...]]:
        title, keywords = evidence.title(("event", event))
        return given_title(self._connection, self._number, [event]) or title, keywords

    def _candidates(self) -> _Lists:
        """Choose by counts alone, and more than can be shown."""
        now, before = self._tally.now, self._tally.before
        week = Period(self._job.start - 7 * DAY, self._job.start)
        # With nothing before it, everything would be new.
        begun = before.whole.posts or self._findings.counts("all", "", week)
        lists = (
            leading(now.events),
            [e for e in self._notable(now) if e not in before.events and begun],
            [e for e in self._notable(now) if self._event_trend(e) == "rising"],
            [e for e in self._notable(before) if self._event_trend(e) == "fading"],
        )
        return _Lists(*(events[: 2 * _LEADING] for events in lists))

    def _events(self, candidates: _Lists, evidence: Evidence) -> tuple[_Lists, dict[int, Subject]]:
        """Keep the events that hang together, and as new only those with no earlier post."""
        now, before = self._tally.now.events, self._tally.before.events
        faded = self._evidence(
            self._earlier, {("event", event): before[event].spoken for event in candidates.fading}
        )
        largest, unseen, rising, fading = (
            [event for event in events if source.is_cohesive(("event", event))]
            for events, source in zip(candidates, (*[evidence] * 3, faded), strict=True)
        )
        largest, fading = largest[:_LEADING], fading[:_CHANGES]
        histories = self._histories({*largest, *unseen, *rising, *fading})
        born = [event for event in unseen if histories[event][0] >= self._job.start]
        new = [event for event in born if now[event].spoken >= _LEAST_NEW][:_CHANGES]
        rising = [event for event in rising if event not in new][:_CHANGES]
        sources = dict.fromkeys(fading, faded) | dict.fromkeys([*largest, *new, *rising], evidence)
        events = {
            e: self._event(e, source, histories[e], e in born) for e, source in sources.items()
        }
        return _Lists(largest, new, rising, fading), events

    def _notable(self, side: Counted) -> list[int]:
        least = _NOTABLE * side.whole.spoken
        return [event for event in leading(side.events) if side.events[event].spoken >= least]

    def _wanted(self, events: Collection[int], foci: Sequence[int]) -> dict[Name, int]:
        now = self._tally.now
        volumes: dict[Name, Volume] = {("all", ""): now.whole} if self._thin else {}
        volumes |= {("event", event): now.events[event] for event in events}
        volumes |= {("focus", focus): now.foci[focus] for focus in foci}
        volumes |= {("topic", t): now.topics[t] for focus in foci for t in self._topics_of(focus)}
        volumes |= {("named", name): volume for name, volume in now.named.items()}
        return {name: volume.spoken for name, volume in volumes.items()}

    def _evidence(self, period: Period, wanted: Mapping[Name, int]) -> Evidence:
        return Evidence(self._posts, period, self._tally, wanted, self._calendar)

    def _histories(self, events: set[int]) -> dict[int, tuple[int, Counter[int]]]:
        """Give each event's first post's time, and its posts by hour."""
        families: dict[int, list[int]] = defaultdict(list)
        for member, event in self._posts.families(events).items():
            families[event].append(member)
        return {
            event: (first, self._findings.history(family, self._job.end))
            for event, family in families.items()
            if (first := self._findings.first_seen(family, self._job.end)) is not None
        }

    def _event_trend(self, event: int) -> str | None:
        now, before = self._tally.now.events, self._tally.before.events
        return self._tally.trend(*(side.get(event, Volume()).spoken for side in (now, before)))

    def _event(
        self, event: int, evidence: Evidence, history: tuple[int, Counter[int]], new: bool
    ) -> Subject:
        tally, (title, keywords) = self._tally, self._title(event, evidence)
        now = (tally.now.latest or 0) + 1 if self._job.partial else self._job.end
        before = tally.before.events.get(event, Volume()).posts
        subject = self._subject(
            tally.now.events.get(event, Volume()),
            before,
            id=event_name(self._watch, event),
            title=title,
            keywords=keywords,
            first_seen=self._calendar.local(history[0]),
            stage=stage(history[1], now),
        )
        return replace(subject, trend="new" if new else self._event_trend(event))

    def _foci(
        self, foci: Sequence[int], evidence: Evidence, events: Mapping[int, Subject]
    ) -> tuple[Subject, ...]:
        """Leave out a focus that this period's posts do not bear out, or that repeats another."""
        led: list[Subject] = []
        for focus in foci:
            name, topics = ("focus", focus), self._topics_of(focus)
            columns = zip_longest(*(self._tally.topics[t].words.split() for t in topics))
            words = _distinct(evidence.borne_out(name, filter(None, chain.from_iterable(columns))))
            if len(words) < 3 or any(_overlap(words, other.keywords) for other in led):
                continue
            story, size = min(evidence.stories[name].items(), key=lambda item: (-item[1], item[0]))
            event = events.get(story) if 2 * size >= evidence.stories[name].total() else None
            if event and any(other.event_id == event.id for other in led):
                event = None
            rows = {row.id: row for row in self._tally.topics.values() if row.focus == focus}
            before = sum(self._topics_before.get(topic, 0) for topic in rows)
            subject = self._subject(
                self._tally.now.foci[focus],
                # Earlier posts can only share a new event's words, and a few always do.
                0 if event and event.trend == "new" and 20 * before < event.posts else before,
                id=focus_name(self._watch, focus),
                title=event.title if event else " ".join(words[:4]),
                keywords=words,
                quotes=evidence.typical(name, words, 2 if led else 3),
                topics=tuple(filter(None, (self._topic(topic, evidence) for topic in topics))),
                event_id=event and event.id,
            )
            led.append(subject)
            if len(led) == _LEADING:
                break
        return tuple(led)

    def _topics_of(self, focus: int) -> list[int]:
        tally = self._tally
        own = {
            t: volume for t, volume in tally.now.topics.items() if tally.topics[t].focus == focus
        }
        return leading(own)[:_TOPICS] or sorted(own)[:_TOPICS]

    def _topic(self, topic: int, evidence: Evidence) -> Subject | None:
        volume = self._tally.now.topics[topic]
        words = _distinct(
            evidence.borne_out(("topic", topic), self._tally.topics[topic].words.split())
        )
        least = max(LEAST_SUBJECT, _NOTABLE * self._tally.now.whole.spoken)
        if len(words) < 2 or volume.spoken < least:
            return None
        name, before = topic_name(self._watch, topic), self._topics_before.get(topic, 0)
        return self._subject(volume, before, id=name, title=" ".join(words[:4]), keywords=words)

    def _count_topics_before(self) -> dict[int, int]:
        """Count the window before under this window's own fit, if it had one."""
        rows = self._tally.topics.values()
        if self._job.kind == "window" and any(row.fitted == self._job.end for row in rows):
            return {row.id: row.before for row in rows if row.fitted == self._job.end}
        return {topic: volume.posts for topic, volume in self._tally.before.topics.items()}

    def _named_focus(self, name: str, evidence: Evidence) -> Subject:
        now, before = (
            side.named.get(name, Volume()) for side in (self._tally.now, self._tally.before)
        )
        posts = self._named.clearest(name, evidence.posts(("named", name))) if now.posts else []
        quotes = evidence.quotes(posts, lambda post: self._named.cues(name, post), 2)
        return self._subject(now, before.posts, id=name, title=name, quotes=quotes)

    def _subject(self, volume: Volume, before: int, **fields: Any) -> Subject:
        tally = self._tally
        return Subject(
            posts=volume.posts,
            copies=volume.copies,
            share=round(volume.posts / max(tally.now.whole.posts, 1), 4),
            before=before if tally.before.whole.posts else None,
            trend=tally.trend(volume.posts, before),
            negative_share=volume.negative_share,
            own_negative_share=volume.opinion.negative_share if volume.own >= THIN else None,
            **fields,
        )


def _distinct(words: Sequence[str]) -> tuple[str, ...]:
    """Keep the first few that are not part of one another."""
    kept: list[str] = []
    for word in words:
        if len(kept) < _KEYWORDS and not any(word in other or other in word for other in kept):
            kept.append(word)
    return tuple(kept)


def _overlap(words: Sequence[str], others: Sequence[str]) -> bool:
    return len({*words} & {*others}) > _SAME_WORDS * min(len(words), len(others))
