"""The rules that are tested as a window closes: sensitive foci, and forecasts."""

from collections.abc import Iterator, Sequence
from math import log

from msgspec.structs import replace

from models.bursts.scan import surprise
from models.bursts.voices import Chorus, Voice
from models.text.sketches import sketches
from stream_app.alerts.accounts import account
from stream_app.alerts.reasons import amount, say
from stream_app.alerts.record import Account, Alert, Notice, Update
from stream_app.delivery.channel import Rule, Severity
from stream_app.jobs.briefing import term
from stream_app.jobs.naming import NamedFoci
from stream_app.names import alert_name
from stream_app.pipeline.windows import DAY, HOUR, Job, Period
from stream_app.settings import Settings
from stream_app.store.alerts import Alerts
from stream_app.store.as_of import AsOf, CitedPost
from stream_app.store.findings import Findings
from stream_app.store.trends import ForecastRow
from stream_app.trends.series import NEGATIVE_SHARE, VOLUME

_PAST, _HELD_STILL = 7 * DAY, 3 * DAY
_LEAST_PAST = 50  # distinct posts
_UNSEEN_SHARE = 0.002
_MOST_READ, _SHOWN = 2000, 30  # of a focus's posts


class WindowRules:
    """One job's work."""

    def __init__(
        self, watch: str, job: Job, findings: Findings, alerts: Alerts, settings: Settings
    ) -> None:
        self._watch, self._job, self._findings, self._alerts = watch, job, findings, alerts
        self._rules, self._calendar = settings.alerts, settings.calendar()

    def foci(self, posts: AsOf, named: NamedFoci) -> Iterator[Notice]:
        """Set each focus's voices against its share of the week before."""
        job, rules, standing = self._job, self._rules, self._alerts.open("sensitive-focus")
        counts = self._findings.posts_by_subject("named", job.period)
        tests = len(named.names) * self._calendar.per_day("window")
        for place, name in enumerate(dict.fromkeys([*named.names, *standing]), 1):
            alert, most = standing.get(name), counts.get(name, 0)
            if "sensitive-focus" in rules.off or name not in named.names:
                most = 0
            if most < rules.least_authors and not alert:
                continue
            expected, seen = self._expected(name, alert)
            authors, voices = most, list[CitedPost]()
            if stands := self._stands(most, expected, seen, alert, tests):
                authors, voices = self._voices(name, posts)
                stands = self._stands(authors, expected, seen, alert, tests)
            hours = round((job.end - job.start) / HOUR)
            reason = say("sensitive-focus", authors=authors, hours=hours, expected=amount(expected))
            if alert and not stands:
                yield self._resolution(alert, reason)
            elif stands and authors >= rules.escalate_by * _told(alert):
                cues = [word for post in voices for word in named.cues(name, post)]
                told = account(voices, cues)
                title = {key: f"{term(name, key)}: {about}" for key, about in told.title.items()}
                told = replace(told, title=title)
                yield self._notice(
                    "sensitive-focus", name, place, alert, "warning", told, reason, authors
                )

    def forecasts(self, rows: Sequence[ForecastRow]) -> Iterator[Notice]:
        """A forecast crosses a limit only if the last day stayed under it."""
        rules, standing = self._rules, self._alerts.open("forecast")
        limits = {NEGATIVE_SHARE: rules.forecast_negative_share, VOLUME: rules.forecast_volume}
        for place, (series, limit) in enumerate(limits.items(), 1):
            own = [r for r in rows if (r.step, r.topic, r.series) == ("window", 0, series)]
            limit = None if "forecast" in rules.off else limit
            over = [row for row in own if limit and row.value >= limit]
            alert = standing.get(series)
            if not limit or not over:
                if alert and (own or not limit):
                    yield self._resolution(alert, say("under"))
                continue
            row = next((row for row in over if row.low >= limit), over[0])
            severity: Severity = "warning" if row.low >= limit else "info"
            if (
                (alert.latest.severity == "info" != severity)
                if alert
                else self._was_under(row, limit)
            ):
                form = ",.0f" if series == VOLUME else ".0%"
                figures = {"value": row.value, "low": row.low, "high": row.high, "limit": limit}
                reason = say(
                    "forecast",
                    time=self._calendar.local(row.start),
                    **{name: format(value, form) for name, value in figures.items()},
                )
                told = Account(say(series))
                yield self._notice("forecast", series, place, alert, severity, told, reason, None)

    def _stands(
        self, count: int, expected: float, seen: float, alert: Alert | None, tests: int
    ) -> bool:
        """An open alert needs only to stay high; a new one must also be unlikely."""
        needed = log(tests / self._rules.false_alarms_per_day)
        return count >= max(self._rules.least_authors, 2 * expected) and (
            bool(alert) or (seen > 0 and surprise(count, expected, seen) >= needed)
        )

    def _was_under(self, row: ForecastRow, limit: float) -> bool:
        hours = self._findings.counts("all", "", Period(self._job.end - DAY, self._job.end))
        if row.series == VOLUME:
            return sum(hour.posts for hour in hours) < limit * self._calendar.per_day("window")
        scored = sum(hour.negative + hour.neutral + hour.positive for hour in hours)
        return bool(sum(hour.negative for hour in hours) < limit * scored)

    def _expected(self, name: str, alert: Alert | None) -> tuple[float, float]:
        """Give the voices to expect, and those they rest on: none, if the past is too short."""
        job = self._job
        end = job.start
        if alert:
            end = max(self._calendar.window(alert.fired_at - 1).start, end - _HELD_STILL)
        past = Period(end - _PAST, end)
        own, whole, now = (
            sum(hour.posts - hour.copies for hour in self._findings.counts(*subject, period))
            for subject, period in (
                (("named", name), past),
                (("all", ""), past),
                (("all", ""), job.period),
            )
        )
        return now * ((own + 1) / (whole + 1) + _UNSEEN_SHARE), (own + 1) * (whole >= _LEAST_PAST)

    def _voices(self, name: str, posts: AsOf) -> tuple[int, list[CitedPost]]:
        """Give the number of a focus's voices, and the first of them."""
        keys = [
            row.key
            for chunk in posts.members(self._job.period)
            for row in chunk
            if row.named and not row.copy and row.voice != "promotion"
            if name in row.named.split(",")
        ]
        read = sorted(posts.chosen(keys[:_MOST_READ]).values(), key=lambda post: post.key)
        chorus, drawn = Chorus(), sketches([post.text for post in read])
        voices = [
            post
            for post, sketch in zip(read, drawn, strict=True)
            if chorus.hear(Voice(0, self._job.start, post.author, sketch))
        ]
        return round(len(voices) * len(keys) / max(len(read), 1)), voices[:_SHOWN]

    def _notice(
        self,
        rule: Rule,
        subject: str,
        place: int,
        alert: Alert | None,
        severity: Severity,
        told: Account,
        reason: dict[str, str],
        authors: int | None,
    ) -> Notice:
        at = self._job.end
        name = alert.id if alert else alert_name(self._watch, rule, at // HOUR, place)
        update = Update(
            at, "escalated" if alert else "firing", severity, reason, told.title, authors
        )
        return Notice(name, rule, update, told, subject=subject)

    def _resolution(self, alert: Alert, reason: dict[str, str]) -> Notice:
        update = Update(self._job.end, "resolved", alert.latest.severity, reason)
        return Notice(alert.id, alert.rule, update)


def _told(alert: Alert | None) -> int:
    return (alert.latest.authors or 0) if alert else 0
