"""An alert, as stored. A field may be added, with a default, but not changed."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from stream_app.delivery.channel import SEVERITIES, Rule, Severity
from stream_app.delivery.message import Status

Words = dict[str, str]
"""One text in each language."""


class Citation(Struct, frozen=True):
    """`text` is an unbroken piece of the post as written."""

    role: Literal["earliest", "typical"]
    text: str
    post_id: str
    source: str
    created_at: int
    url: str | None


class Account(Struct, frozen=True):
    """What an alert is about, and the posts that show it."""

    title: Words
    keywords: tuple[str, ...] = ()
    evidence: tuple[Citation, ...] = ()


class Update(Struct, frozen=True):
    """One step in an alert's life. `authors` is the count that its reason gives."""

    at: int
    status: Status
    severity: Severity
    reason: Words
    title: Words = {}
    authors: int | None = None
    developments: tuple[int, ...] = ()
    """Those that its reason tells."""
    number: int = 0
    """That of the post that caused it, if one did."""

    @property
    def is_news(self) -> bool:
        """Whether it is sent for its developments alone."""
        return self.status == "escalated" and bool(self.developments) and self.authors is None


class Notice(Struct, frozen=True):
    """What a rule has to say of an alert. With no `update`, it only attaches `events`."""

    id: str
    rule: Rule
    update: Update | None
    account: Account | None = None
    events: tuple[int, ...] = ()
    subject: str = ""
    """The term, focus or series."""
    number: int = 0
    """That of the post that caused it, if one did."""


class Alert(Struct, frozen=True, kw_only=True):
    """`account` is the latest one. `events` starts with the one that it fired for."""

    id: str
    rule: Rule
    subject: str
    account: Account
    events: tuple[int, ...]
    history: tuple[Update, ...]
    attached: dict[int, int] = {}
    """The number of the post at which each event became the alert's, where that is known."""

    @property
    def latest(self) -> Update:
        """The last firing or escalation."""
        return next(update for update in reversed(self.history) if update.status != "resolved")

    @property
    def gravest(self) -> Severity:
        return max((update.severity for update in self.history), key=SEVERITIES.index)

    @property
    def fired_at(self) -> int:
        return self.history[0].at

    @property
    def critical_at(self) -> int | None:
        return next((update.at for update in self.history if update.severity == "critical"), None)

    @property
    def resolved_at(self) -> int | None:
        return self.history[-1].at if self.history[-1].status == "resolved" else None

    def after(self, notice: Notice) -> Alert:
        steps = [replace(notice.update, number=notice.number)] if notice.update else []
        new = [event for event in notice.events if event not in self.events]
        return Alert(
            id=self.id,
            rule=self.rule,
            subject=self.subject,
            account=notice.account or self.account,
            events=tuple(dict.fromkeys(self.events + notice.events)),
            history=(*self.history, *steps),
            attached=self.attached | dict.fromkeys(new, notice.number),
        )

    def as_of(self, cutoff: int, time: int) -> Alert:
        """Give its history and events as they stood at a post's number, and before a time."""
        return replace(
            self,
            events=tuple(event for event in self.events if self.attached.get(event, 0) <= cutoff),
            history=tuple(u for u in self.history if u.number <= cutoff and u.at < time),
        )

    @classmethod
    def of(cls, notice: Notice) -> Alert:
        blank = cls(
            id=notice.id,
            rule=notice.rule,
            subject=notice.subject,
            account=Account({}),
            events=(),
            history=(),
        )
        return blank.after(notice)
