"""What is sent: news of an alert, a summary or a test, alone or in a digest."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from typing import Any, Literal

import msgspec

from stream_app.delivery.channel import Severity

Status = Literal["firing", "escalated", "resolved"]


class Quote(msgspec.Struct, frozen=True):
    text: str
    time: datetime
    url: str | None = None


class Message(msgspec.Struct, frozen=True, kw_only=True):
    """Times are aware event times. Title, body, quotes and links hold untrusted text."""

    id: str
    """Unique and deterministic, so that enqueuing twice is harmless."""
    kind: Literal["alert", "summary", "test"]
    status: Status = "firing"
    watch: str
    rule: str
    """An alert's rule. For a summary, `window` or `day`."""
    severity: Severity = "info"
    alert_id: str | None = None
    at: datetime
    started_at: datetime
    title: str
    body: dict[str, str]
    """By language: the reason in numbers, or a summary's page."""
    quotes: tuple[Quote, ...] = ()
    link: str | None = None
    data: dict[str, Any] = msgspec.field(default_factory=dict)
    """The public record, which only a webhook receives."""
    live: bool = True
    """False for a replay, whose old event time does not mean that it was delayed."""
    news: bool = False
    """Whether it is sent for developments alone, and not because the story has grown."""

    @property
    def subject(self) -> str:
        """Name what this is about. Messages on one subject must arrive in order."""
        return self.alert_id or self.id


class Detail(IntEnum):
    """How much post text goes out. Each refusal by a service takes it one step down."""

    NONE = 0
    UNQUOTED = 1
    FULL = 2


@dataclass(frozen=True)
class Parcel:
    """The content of one request, oldest first. Its id is the same on every attempt."""

    id: str
    messages: tuple[Message, ...]
    detail: Detail = Detail.FULL
    severities: dict[str, set[str]] = field(default_factory=dict)
    """For each alert, those that earlier requests may have announced."""

    @property
    def is_digest(self) -> bool:
        return self.id != self.messages[0].id
