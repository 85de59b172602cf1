"""Standard Webhooks: a signed JSON event for a program to read."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from msgspec.json import encode
from standardwebhooks import Webhook as Signer

from stream_app.delivery.message import Detail, Message, Parcel
from stream_app.delivery.services.contract import Request, Service
from stream_app.delivery.wording import message_text, title

_MOST_BYTES = 19_900
_RECORD_BYTES = 16_000  # which leaves room for the ids and some text

Json = dict[str, Any]


class Webhook(Service):
    backlog = 20
    refusals = (413,)  # receivers answer 400 to a wrong signature, which less text would not mend

    def request(self, parcel: Parcel) -> Request:
        body = encode(_digest(parcel) if parcel.is_digest else self._event(parcel))
        # A header is ASCII, and the signed string uses full stops to separate its parts.
        name, now = quote(parcel.id, safe=":/").replace(".", "%2E"), datetime.now(UTC)
        headers = {"webhook-id": name, "webhook-timestamp": str(int(now.timestamp()))}
        if self._secret:
            headers["webhook-signature"] = Signer(self._secret).sign(name, now, body.decode())
        return Request(self.url, body, headers)

    def holds(self, digest: Parcel) -> bool:
        return _fits(_listing(digest, [_envelope(message) for message in digest.messages]))

    def _event(self, parcel: Parcel) -> Json:
        [message] = parcel.messages
        record = _trimmed(message.data) if parcel.detail == Detail.FULL else {}
        event = _envelope(message) | {"data": record, "truncated": record != message.data}
        text = message_text(
            message, parcel.detail, self._lang, lambda t: _fits(event | {"text": t})
        )
        return event | {"text": text}


def _envelope(message: Message) -> Json:
    variety = {"alert": f".{message.status}", "summary": f".{message.rule}", "test": ""}
    return {
        "type": message.kind + variety[message.kind],
        "timestamp": message.at,
        "id": message.id,
        "alert_id": message.alert_id,
        "watch": message.watch,
        "rule": message.rule,
        "severity": message.severity,
    }


def _digest(parcel: Parcel) -> Json:
    """List every message's ids, with its title and record too if there is room for all of them."""
    criticals = {message.subject for message in parcel.messages if message.severity == "critical"}
    messages = sorted(parcel.messages, key=lambda message: message.subject not in criticals)
    bare = [_envelope(message) for message in messages]
    titled = [entry | {"title": title(m)} for entry, m in zip(bare, messages, strict=True)]
    whole = [entry | {"data": m.data} for entry, m in zip(titled, messages, strict=True)]
    for detail, entries in ((Detail.FULL, whole), (Detail.UNQUOTED, titled)):
        if parcel.detail >= detail and _fits(digest := _listing(parcel, entries)):
            return digest
    return _listing(parcel, bare)


def _listing(parcel: Parcel, entries: list[Json]) -> Json:
    latest = max(message.at for message in parcel.messages)
    return {"type": "digest", "timestamp": latest, "id": parcel.id, "data": {"messages": entries}}


def _trimmed(record: Json) -> Json:
    """Drop whole fields, the largest first, so that what is left can be trusted."""
    kept = dict(record)
    while len(encode(kept)) > _RECORD_BYTES:
        del kept[max(kept, key=lambda name: len(encode(kept[name])))]
    return kept


def _fits(body: Json) -> bool:
    return len(encode(body)) <= _MOST_BYTES
