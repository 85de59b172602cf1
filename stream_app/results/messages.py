"""A result's form on Kafka, which docs/schemas describes. A field may be added, but not changed."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct, json

from stream_app.results.options import Kind

FORMAT = 1

_KEPT = ("format", "kind", "version", "replay", "id", "watch")
_encode = json.Encoder().encode


class Message(Struct, frozen=True, array_like=True, gc=False):
    key: bytes
    value: bytes


def message(
    kind: Kind, key: str, version: int, replay: bool | None, fields: Iterable[tuple[str, Any]]
) -> Message:
    """Of two messages with one key, the one with the higher `version` is the newer."""
    value = {"format": FORMAT, "kind": kind, "version": version, "replay": replay}
    value.update(fields)
    return Message(key.encode(), _encode(value))


def stub(whole: Message) -> Message:
    """Give what stands in for a message that is too large for Kafka."""
    fields = json.decode(whole.value)
    kept = {name: fields[name] for name in _KEPT if name in fields}
    return Message(whole.key, _encode(kept | {"too_large": True}))
