"""The few things that a kind of channel must say for itself."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from producers.web import retry_seconds
from stream_app.delivery.channel import Channel
from stream_app.delivery.message import Parcel

_LONGEST_WAIT = 3600.0

Verdict = Literal["delivered", "failed", "unknown", "refused", "gone"]
"""`unknown` may have arrived. `refused` faults the content, and `failed` the channel."""


@dataclass(frozen=True, repr=False)
class Request:
    url: str
    body: bytes
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Reply:
    status: int
    body: bytes
    retry_after: str | None

    def code(self, key: str) -> int | None:
        """Give a number from a JSON body."""
        try:
            code = json.loads(self.body)[key]
        except ValueError, LookupError, TypeError, RecursionError:
            return None
        return code if type(code) is int and abs(code) < 10**9 else None

    def wait(self) -> float:
        """Give the seconds that Retry-After asks for, as a number or as a date."""
        return retry_seconds(self.retry_after, _LONGEST_WAIT)


@dataclass(frozen=True)
class Outcome:
    """`error` is in our own words, since an endpoint's may echo the URL or a secret."""

    verdict: Verdict
    error: str | None = None
    wait: float = 0
    """The least seconds before the next attempt."""

    @property
    def delivered(self) -> bool:
        return self.verdict == "delivered"


class Service(ABC):
    gap: ClassVar[float] = 0
    """The seconds between two requests that keep under the rate limit."""
    backlog: ClassVar[int] = 5
    """With more messages waiting than this, they are folded."""
    forgets: ClassVar[bool] = False
    """Whether firing alerts lapse there unless they are sent again."""
    refusals: ClassVar[tuple[int, ...]] = (400, 413)

    def __init__(self, channel: Channel) -> None:
        self.url, self._secret = channel.credentials()
        self._lang = channel.lang

    @abstractmethod
    def request(self, parcel: Parcel) -> Request:
        """Build and sign one attempt."""

    @abstractmethod
    def holds(self, digest: Parcel) -> bool:
        """Say whether one request can carry all of a digest that must not be lost."""

    def judge(self, reply: Reply) -> Outcome:
        error = f"HTTP {reply.status}"
        if 200 <= reply.status < 300:
            return Outcome("delivered")
        if 300 <= reply.status < 400:
            return Outcome("failed", f"{error}, a redirect, which is not followed")
        if reply.status == 410:
            return Outcome("gone", f"{error}, so the channel is stopped until its URL changes")
        return Outcome(
            "refused" if reply.status in self.refusals else "failed", error, reply.wait()
        )
