"""What the wall clock has to say of a live feed: that it is silent, or that a story has ended."""

from statistics import median

from models.concerns.harm import HarmReader
from producers.lines import Mode
from stream_app.alerts.announcer import Announcer
from stream_app.alerts.reasons import amount, say
from stream_app.alerts.record import Account, Notice, Update
from stream_app.alerts.stories import Stories
from stream_app.names import alert_name
from stream_app.pipeline.windows import DAY, HOUR, Period, wall_time
from stream_app.settings import Settings
from stream_app.store.alerts import Alerts
from stream_app.store.database import Store
from stream_app.store.ledger import Ledger
from stream_app.store.queries import Queries
from stream_app.store.trends import Trends

_MISSING_POSTS = 20  # that a silence must lack, or it may be a quiet night
_PAST_DAYS = 7
_NIGHT = 0.25  # of the rate so far, while there is no earlier day to go by


class Ticker:
    """A silence counts from this process's start at the earliest, as a backlog may be waiting."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings, self._harm = store, settings, HarmReader()
        self._started = wall_time()

    def tick(self, now: int | None = None) -> None:
        now = now or wall_time()
        with self._store.read() as connection:
            due = [
                name
                for name, watch in Queries(connection).watches().items()
                if name in self._settings.watch_names()
                and self._notices(name, Alerts(connection, watch), Trends(connection, watch), now)
            ]
        for name in due:
            with self._store.write() as connection:
                watch = Ledger(connection).lock_watch(name).id
                alerts, trends = Alerts(connection, watch), Trends(connection, watch)
                for notice in self._notices(name, alerts, trends, now, save=True):
                    Announcer(connection, self._settings, name, watch).announce(notice, Mode.LIVE)

    def _notices(
        self, name: str, alerts: Alerts, trends: Trends, now: int, save: bool = False
    ) -> list[Notice]:
        vigil, rules = alerts.vigil(), self._settings.alerts
        if vigil.arrived_at is None:
            return []
        if alert := alerts.open("silence").get(""):  # while the feed is blind, nothing resolves
            update = Update(vigil.arrived_at, "resolved", "warning", say("resumed"))
            return [Notice(alert.id, "silence", update)] * (vigil.arrived_at > alert.latest.at)
        silent = now - max(vigil.arrived_at, self._started)
        latest = max([vigil.clock.mark, *vigil.clock.ahead])
        if "silence" not in rules.off and silent >= rules.silence_minutes * 60_000:
            expected = _expected(trends, Period(latest, latest + min(silent, DAY)))
            if expected >= _MISSING_POSTS:
                reason = say("silence", minutes=silent // 60_000, expected=amount(expected))
                update = Update(now, "firing", "warning", reason, say("silent"))
                name = alert_name(name, "silence", vigil.arrived_at // 1000)
                return [Notice(name, "silence", update, Account(update.title))]
        stories = Stories(vigil.stories, rules, self._harm, alerts.posts)
        stories.expire(latest + silent)
        if save:
            alerts.save_vigil(vigil)
        return stories.notices


def _expected(trends: Trends, silence: Period) -> float:
    """Give the posts that these hours brought on the median earlier day."""
    hours = trends.volume(Period(silence.start - _PAST_DAYS * DAY - HOUR, silence.start + 1))
    if not hours:
        return 0.0
    days = [day for day in range(1, _PAST_DAYS + 1) if silence.start - day * DAY >= min(hours)]
    if not days:
        rate = sum(hours.values()) / max(silence.start - min(hours), HOUR)
        return _NIGHT * rate * (silence.end - silence.start)
    return median(
        sum(
            posts * max(0, min(hour + HOUR + back, silence.end) - max(hour + back, silence.start))
            for hour, posts in hours.items()
        )
        / HOUR
        for back in (day * DAY for day in days)
    )
