"""Prometheus Alertmanager, which is told each alert's present state and does its own grouping."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from msgspec.json import encode

from stream_app.delivery.inert import inert_link
from stream_app.delivery.message import Detail, Message, Parcel
from stream_app.delivery.services.contract import Request, Service
from stream_app.delivery.wording import message_text, title

_PATH = "/api/v2/alerts"
_LIFETIME = timedelta(minutes=5)
_MOST_MESSAGES = 200
_DESCRIPTION_BYTES = 2000


class Alertmanager(Service):
    forgets = True

    def request(self, parcel: Parcel) -> Request:
        url = urlsplit(self.url)
        url = url._replace(path=url.path.rstrip("/").removesuffix(_PATH) + _PATH)
        headers = {"authorization": f"Bearer {self._secret}"} if self._secret else {}
        return Request(url.geturl(), encode(list(self._alerts(parcel))), headers)

    def holds(self, digest: Parcel) -> bool:
        return len(digest.messages) <= _MOST_MESSAGES

    def _alerts(self, parcel: Parcel) -> Iterator[dict[str, Any]]:
        """Labels are identity there, so a new severity is a new alert and the old one must end."""
        now = datetime.now(UTC)
        for subject, message in {message.subject: message for message in parcel.messages}.items():
            shared = self._description(message, parcel.detail)
            shared["startsAt"] = min(message.started_at, now)
            for severity in sorted({message.severity, *parcel.severities.get(subject, ())}):
                firing = severity == message.severity and message.status != "resolved"
                ends = now + _LIFETIME if firing else now
                yield shared | {"labels": _labels(message, severity), "endsAt": ends}

    def _description(self, message: Message, detail: Detail) -> dict[str, Any]:
        text = message_text(
            message, detail, self._lang, lambda text: len(text.encode()) <= _DESCRIPTION_BYTES
        )
        if detail == Detail.NONE:
            return {"annotations": {"description": text}}
        link = inert_link(message.link) if detail == Detail.FULL else None
        annotations = {"summary": title(message), "description": text}
        return {"annotations": annotations} | ({"generatorURL": link} if link else {})


def _labels(message: Message, severity: str) -> dict[str, str]:
    return {
        "alertname": "Windvane" + message.rule.title().replace("-", ""),
        "alert_id": message.subject,
        "watch": message.watch,
        "rule": message.rule,
        "severity": severity,
    }
