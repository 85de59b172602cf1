"""Which developments are worth a notice of their own, so that each updates an alert once."""

from msgspec import Struct
from msgspec.structs import replace

from models.events.tolls import is_leap
from models.figures.figure import Kind
from stream_app.alerts.reasons import joined, say
from stream_app.alerts.record import Words
from stream_app.reading.dossier import News
from stream_app.reading.records import LIVES, Count, Finding
from stream_app.reading.wording import development_text

_KNOWN, _VALUES, _FIGURES, _WAITING = 256, 24, 64, 4
_STEP = 10  # people, by which a lesser figure must grow as it doubles


class Bulletin(Struct, array_like=True):
    """What a story's alert has been told, and what waits. Its events may repeat one another."""

    known: list[int] = []
    figures: dict[str, list[int]] = {}
    """Each figure's values, in the order in which they stood."""
    origins: dict[str, int] = {}
    """The event in which each figure last moved."""
    facts: list[str] = []
    waiting: list[News] = []
    sent_at: int = 0

    def admit(self, news: News) -> None:
        if news.finding.kind == "angle" or news.id in self.known:
            return
        self.known = [*self.known[1 - _KNOWN :], news.id]
        finding = news.finding
        # A change is told from what the alert last knew, whatever the event has heard since.
        counts = tuple(
            replace(count, before=self._last(count, finding)) for count in finding.figures
        )
        moved = [count for count in finding.figures if self._moves(count, news)]
        # Every fact is noted, even when the figures alone would do.
        if self._is_new_fact(finding) | bool(moved):
            self._wait(replace(news, finding=replace(finding, figures=counts)))

    def absorb(self, other: Bulletin) -> None:
        self.known = [*dict.fromkeys(other.known + self.known)][-_KNOWN:]
        self.facts = [*dict.fromkeys(self.facts + other.facts)]
        self.figures, self.origins = other.figures | self.figures, other.origins | self.origins
        self.waiting = (other.waiting + self.waiting)[-_WAITING:]

    def follow(self, event: int, into: int) -> None:
        self.origins = {name: into if e == event else e for name, e in self.origins.items()}

    def is_due(self, time: int, pause: int, critical: bool) -> bool:
        """News of a stake waits half as long after the last news.

        A first count of the injured adds little to a critical alert, and waits for greater news.
        """
        if any(news.finding.stake for news in self.waiting):
            pause //= 2
        elif critical and all(_is_minor(n) and time < n.at + 3 * pause for n in self.waiting):
            return False
        return bool(self.waiting) and time >= self.sent_at + pause

    def send(self, time: int) -> list[News]:
        """Give what waits, a stake's first."""
        sent, self.waiting = sorted(self.waiting, key=lambda news: not news.finding.stake), []
        if sent:
            self.sent_at = time
        return sent

    def _last(self, count: Count, finding: Finding) -> int | None:
        told = self.figures.get(_name(count, finding))
        return told[-1] if told else None if finding.cited else count.before

    def _moves(self, count: Count, news: News) -> bool:
        """Note a figure, and say whether it is news.

        A group's is if it is a stake's, or over the whole toll: 5名矿工遇难 may be the only count.
        """
        finding = news.finding
        creeps = count.before is not None and not is_leap(count.before, count.count)
        whole = self.figures.get(f"{count.kind} ", [0])[-1]
        aside = count.group and not finding.stake and count.count <= whole
        if aside or not (finding.cited or creeps):
            return False
        name = _name(count, finding)
        if not (told := self.figures.get(name)):
            if len(self.figures) < _FIGURES:
                self.figures[name], self.origins[name] = [count.count], news.event
            # That a stake is harmed has been told, and only an authority adds to it.
            adds = finding.official or f"harmed {finding.stake}" not in self.facts
            return count.count > 0 and adds and self._matters(count, finding, None)
        # A follow-up event starts with no figure, and may well take up a stale one.
        follows = self.origins[name] == news.event and count.before is not None
        rises = max(told) < count.count and not is_leap(max(told), count.count)
        if count.count == told[-1] or not (follows or rises):
            return False
        self.figures[name], self.origins[name] = [*told[1 - _VALUES :], count.count], news.event
        return self._matters(count, finding, told[-1])

    def _matters(self, count: Count, finding: Finding, before: int | None) -> bool:
        """Beside the dead and missing, the other figures change too often for a notice each."""
        if count.kind in LIVES or finding.stake:
            return True
        if not any(any(self.figures.get(f"{kind} ", ())) for kind in LIVES):
            return True
        return count.count >= 2 * (before or 0) + _STEP

    def _is_new_fact(self, finding: Finding) -> bool:
        whole = not any(count.group for count in finding.figures)
        steps = ["official"] * (finding.official and (whole or bool(finding.stake)))
        if finding.stake:
            harmed = finding.harmed or any(count.count for count in finding.figures)
            steps = ["named", *["harmed"] * harmed, *steps]
        facts = [f"{step} {finding.stake or ''}" for step in steps]
        new = [fact for fact in facts if fact not in self.facts]
        self.facts += new
        return bool(new)

    def _wait(self, news: News) -> None:
        """A figure that moves twice between notices is told once, from end to end."""
        kept, counts = [], {(count.kind, count.group): count for count in news.finding.figures}
        for other in self.waiting:
            left = []
            for old in other.finding.figures:
                if later := counts.get((old.kind, old.group)):
                    counts[old.kind, old.group] = replace(later, before=old.before)
                else:
                    left.append(old)
            repeated = not other.finding.figures and other.finding.stake == news.finding.stake
            if left or not (other.finding.figures or (repeated and news.finding.stake)):
                kept.append(replace(other, finding=replace(other.finding, figures=tuple(left))))
        whole = replace(news, finding=replace(news.finding, figures=tuple(counts.values())))
        self.waiting = sorted([*kept, whole], key=lambda n: bool(n.finding.stake))[-_WAITING:]


def _name(count: Count, finding: Finding) -> str:
    return f"{count.kind} {finding.stake or count.group}"


def _is_minor(news: News) -> bool:
    counts = news.finding.figures
    return bool(counts) and all(c.kind not in LIVES and c.before is None for c in counts)


def is_grave(news: News) -> bool:
    return news.finding.harmed or any(
        count.count and count.kind != Kind.EVACUATED for count in news.finding.figures
    )


def announcement(sent: list[News]) -> Words:
    def sentence(finding: Finding) -> Words:
        heading = "stake" if finding.stake else "changed" if finding.changes else "news"
        return {key: say(heading, text=development_text(finding, key))[key] for key in ("en", "zh")}

    return joined(*(sentence(news.finding) for news in sent))
