"""Store what the rules have to say, and put it in the outbox in the same transaction."""

import time
from collections.abc import Callable

from msgspec import to_builtins
from msgspec.structs import replace

from producers.lines import Mode
from stream_app.alerts.public import public
from stream_app.alerts.reasons import verbatim
from stream_app.alerts.record import Alert, Notice, Update
from stream_app.delivery.message import Message, Quote
from stream_app.delivery.routing import enqueue
from stream_app.jobs.briefing import briefing
from stream_app.jobs.summary import Summary
from stream_app.results.reporter import Reporter
from stream_app.settings import Settings
from stream_app.store.alerts import Alerts, StoredAlert
from stream_app.store.corrections import given_title
from stream_app.store.outbox import Transaction, let_lapse


class Announcer:
    """One watch's. What a replay causes is stored, and never sent."""

    def __init__(self, connection: Transaction, settings: Settings, name: str, watch: int) -> None:
        self._connection, self._settings, self._name = connection, settings, name
        self._watch, self._alerts = watch, Alerts(connection, watch)
        self.results = Reporter(connection, settings, name, watch)

    def announce(self, notice: Notice, mode: Mode) -> None:
        before = self._alerts.get(notice.id, lock=True)
        notice = self._titled(notice, before)
        update = notice.update
        stored = StoredAlert(Alert.of(notice))
        if before:
            stored = before._replace(alert=before.alert.after(notice))
        self._alerts.save(stored.alert)
        self.results.alerted(stored, before, mode)
        if not update or (before and _is_unwanted(update, before)):
            return
        if mode != Mode.REPLAY:
            self._send(lambda language: self._message(stored, update, language, mode))
        elif update.status == "resolved":
            let_lapse(self._connection, notice.id)

    def push(self, summary: Summary, mode: Mode) -> None:
        if mode == Mode.REPLAY or not summary.volume.posts:
            return

        def message(language: str) -> Message:
            heading, _, page = briefing(summary, language).partition("\n")
            return Message(
                id=f"{self._name}-{summary.kind}-{summary.start:%Y%m%dT%H%z}",
                kind="summary",
                watch=self._name,
                rule=summary.kind,
                at=summary.end,
                started_at=summary.start,
                title=heading,
                body={language: page},
                data=to_builtins(summary),
                live=mode == Mode.LIVE,
            )

        self._send(message)

    def _titled(self, notice: Notice, before: StoredAlert | None) -> Notice:
        """A title that a user gave the event stands, and an empty one replaces none."""
        if not (notice.account and notice.update and notice.events):
            return notice
        events = (*before.alert.events, *notice.events) if before else notice.events
        title = notice.account.title
        if given := given_title(self._connection, self._watch, events):
            title = verbatim(given)
        elif before and not any(title.values()):
            title = before.alert.account.title
        account, update = replace(notice.account, title=title), replace(notice.update, title=title)
        return replace(notice, account=account, update=update)

    def _send(self, message: Callable[[str], Message]) -> None:
        channels = self._settings.channels
        for language in sorted({channel.lang for channel in channels}):
            readers = [channel for channel in channels if channel.lang == language]
            enqueue(self._connection, readers, [message(language)], self._settings.timezone)

    def _message(self, stored: StoredAlert, update: Update, language: str, mode: Mode) -> Message:
        alert, calendar = stored.alert, self._settings.calendar()
        record = public(stored, self._name, calendar, language, self._settings.alerts.link)
        cited = () if update.status == "resolved" else alert.account.evidence
        return Message(
            id=f"{alert.id}:{len(alert.history)}",
            kind="alert",
            status=update.status,
            watch=self._name,
            rule=alert.rule,
            severity=update.severity,
            alert_id=alert.id,
            at=calendar.local(update.at),
            started_at=calendar.local(alert.fired_at),
            title=record["title"],
            body={language: f"{update.reason[language]} ({alert.id})"},
            quotes=tuple(Quote(c.text, calendar.local(c.created_at), c.url) for c in cited),
            link=record["link"],
            data=record,
            news=update.is_news,
            live=mode == Mode.LIVE,
        )


def _is_unwanted(update: Update, before: StoredAlert) -> bool:
    """Whatever a user has said, a turn to critical is sent, and so is the end."""
    graver = update.severity != before.alert.latest.severity
    if update.status == "resolved" or (graver and update.severity == "critical"):
        return False
    muted = (before.muted_until or 0) > time.time() * 1000
    growth = update.status == "escalated" and not graver and not update.developments
    return muted or bool(before.acknowledged_at and growth)
