"""Choose what a channel is sent next. Nothing here reads the store or the clock."""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from stream_app.delivery.message import Parcel
from stream_app.delivery.services.contract import Service
from stream_app.pipeline.windows import milliseconds
from stream_app.store.outbox import Entry, History

_LATE = 3_600_000  # milliseconds, like all times here
_LULL, _LONGEST_GATHERING = 10_000, 60_000
_SUSPECT_AFTER = 3  # attempts


@dataclass(frozen=True)
class Backlog:
    """A channel's waiting entries, oldest first."""

    entries: Sequence[Entry]
    history: History
    service: Service
    now: int
    quiet: bool
    hurried: bool
    """No more input is coming, so late messages need not wait for others to join them."""

    def needless(self) -> list[Entry]:
        """Give resolutions of alerts never announced, and held news that a critical overtook."""
        needless, told = [], set(self.history.told)
        overtaking = {
            entry.subject: entry.number
            for entry in self.entries
            if self.quiet and entry.critical and entry.message.status != "resolved"
        }
        for entry in self.entries:
            unheard_of = entry.message.status == "resolved" and entry.subject not in told
            if unheard_of or (
                not entry.critical and entry.number < overtaking.get(entry.subject, 0)
            ):
                needless.append(entry)
            else:
                told.add(entry.subject)
        return needless

    def next(self) -> tuple[Parcel, list[Entry]] | None:
        """A parcel that may have arrived is repeated as it was. Only a critical one passes it."""
        sealed = self._sealed()
        if sealed and _any_critical(sealed):
            return self._parcel(sealed), sealed
        fresh = self._fresh()
        chosen = fresh if _any_critical(fresh) or not sealed else sealed
        return (self._parcel(chosen), chosen) if chosen else None

    def _sealed(self) -> list[Entry]:
        parcels: dict[str, list[Entry]] = {}
        for entry in self.entries:
            if entry.parcel:
                parcels.setdefault(entry.parcel, []).append(entry)
        allowed = [group for group in parcels.values() if not self.quiet or _any_critical(group)]
        return min(allowed, key=lambda group: not _any_critical(group), default=[])

    def _fresh(self) -> list[Entry]:
        """Give a digest's entries, or a single one, or none."""
        ready = self._ready()
        foldable = _without_newest_summaries(ready)
        late = [entry for entry in foldable if self._is_late(entry)]
        if late and self._gathering(late):
            waiting = {entry.subject for entry in late}
            ready = [entry for entry in ready if entry.subject not in waiting]
            foldable, late = _without_newest_summaries(ready), []
        folded = foldable if len(foldable) - len(late) > self.service.backlog else late
        if len(folded) < 2:
            return _least_suspect(ready)
        subjects = {entry.subject for entry in folded}
        if ready[0].subject not in subjects and ready[0].critical:
            return ready[:1]
        return self._as_many_as_fit([entry for entry in ready if entry.subject in subjects])

    def _ready(self) -> list[Entry]:
        """Give those that may go, the most urgent alert first and each alert's news in order."""
        behind = {entry.subject for entry in self.entries if entry.parcel}
        stories: dict[str, list[Entry]] = {}
        for entry in self.entries:
            if entry.subject not in behind:
                stories.setdefault(entry.subject, []).append(entry)
        ranked = sorted(stories.values(), key=_rank)
        return [entry for story in ranked for entry in self._unheld(story)]

    def _unheld(self, story: list[Entry]) -> list[Entry]:
        if not self.quiet:
            return story
        return story[: max((at for at, e in enumerate(story, 1) if e.critical), default=0)]

    def _is_late(self, entry: Entry) -> bool:
        return entry.message.live and self.now - milliseconds(entry.message.at) > _LATE

    def _gathering(self, late: list[Entry]) -> bool:
        """Catching up after an outage raises late alerts one by one, so wait for the rest."""
        ages = [self.now - entry.queued_at for entry in late]
        return not self.hurried and min(ages) < _LULL and max(ages) < _LONGEST_GATHERING

    def _as_many_as_fit(self, entries: list[Entry]) -> list[Entry]:
        def overflows(count: int) -> bool:
            return not self.service.holds(self._parcel(entries[:count]))

        if not overflows(len(entries)):
            return entries
        return entries[: 1 + bisect_left(range(2, len(entries)), True, key=overflows)]

    def _parcel(self, entries: list[Entry]) -> Parcel:
        entries = sorted(entries, key=lambda entry: entry.number)
        messages, told = [], set(self.history.told)
        for entry in entries:
            is_new = entry.message.status == "escalated" and entry.subject not in told
            messages.append(replace(entry.message, status="firing") if is_new else entry.message)
            told.add(entry.subject)
        name = entries[0].parcel or _name([message.id for message in messages])
        detail = min(entry.detail for entry in entries)
        return Parcel(name, tuple(messages), detail, self.history.severities)


def _rank(story: list[Entry]) -> tuple[bool, bool]:
    return not _any_critical(story), story[0].message.kind == "summary"


def _least_suspect(ready: list[Entry]) -> list[Entry]:
    """A message that keeps failing may itself be the cause, so it takes turns with the others."""
    heads: dict[str, Entry] = {}
    for entry in ready:
        heads.setdefault(entry.subject, entry)
    return sorted(heads.values(), key=lambda entry: entry.attempts // _SUSPECT_AFTER)[:1]


def _any_critical(entries: Iterable[Entry]) -> bool:
    return any(entry.critical for entry in entries)


def _without_newest_summaries(entries: list[Entry]) -> list[Entry]:
    """A digest would cut a summary down to its title, so the newest of each kind goes whole."""
    summaries = sorted((e for e in entries if e.message.kind == "summary"), key=lambda e: e.number)
    newest = {(entry.message.watch, entry.message.rule): entry.number for entry in summaries}
    return [entry for entry in entries if entry.number not in newest.values()]


def _name(ids: list[str]) -> str:
    if len(ids) == 1:
        return ids[0]
    return "digest-" + hashlib.sha256("\n".join(ids).encode()).hexdigest()[:24]
