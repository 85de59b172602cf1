"""The public form of an alert, which exports and webhooks share."""

from typing import Any
from urllib.parse import quote

from stream_app.alerts.record import Alert
from stream_app.names import development_name, event_name
from stream_app.pipeline.windows import Calendar
from stream_app.store.alerts import StoredAlert

FIELDS = (
    *("id", "watch", "rule", "subject", "severity", "status", "fired_at", "critical_at"),
    *(
        "resolved_at",
        "event_id",
        "event_ids",
        "title",
        "keywords",
        "reason",
        "evidence",
        "link",
        "history",
    ),
    *("acknowledged_at", "muted_until"),
)
FOR_EVER = 253_402_128_000_000
"""The last days of the year 9999, as the end of a mute."""

_SEARCH = "https://s.weibo.com/weibo?q="


def public(
    stored: StoredAlert, watch: str, calendar: Calendar, language: str, template: str | None
) -> dict[str, Any]:
    def time(stamp: int | None) -> str | None:
        return None if stamp is None else calendar.local(stamp).isoformat(timespec="seconds")

    alert, events = stored.alert, [event_name(watch, event) for event in stored.alert.events]
    evidence = [
        {"role": cited.role, "text": cited.text, "post_id": cited.post_id}
        | {"source": cited.source, "created_at": time(cited.created_at), "url": cited.url}
        for cited in alert.account.evidence
    ]
    history = [
        {"at": time(update.at), "status": update.status, "severity": update.severity}
        | {"title": update.title.get(language), "reason": update.reason[language]}
        | {"authors": update.authors}
        | {"developments": [development_name(watch, number) for number in update.developments]}
        for update in alert.history
    ]
    moments = alert.fired_at, alert.critical_at, alert.resolved_at
    values = (
        *(alert.id, watch, alert.rule, alert.subject or None, alert.latest.severity),
        *(alert.history[-1].status, *map(time, moments)),
        *(events[0] if events else None, events, alert.account.title[language]),
        *(alert.account.keywords, alert.latest.reason[language], evidence),
        *(_link(alert, template), history, time(stored.acknowledged_at), time(stored.muted_until)),
    )
    return dict(zip(FIELDS, values, strict=True))


def _link(alert: Alert, template: str | None) -> str | None:
    """Lead to the user's own page, or else to a cited post, or else to a search for the story."""
    if template:
        return template.replace("{id}", quote(alert.id))
    urls = (cited.url or "" for cited in alert.account.evidence)
    found = next((url for url in urls if url.startswith(("http://", "https://"))), None)
    # A search needs all of its words, so a chance keyword would hide most of the story.
    keywords, title = alert.account.keywords, alert.account.title["zh"].lower()
    words = " ".join(([word for word in keywords if word in title] or keywords)[:3])
    return found or (_SEARCH + quote(words, safe="") if words else None)
