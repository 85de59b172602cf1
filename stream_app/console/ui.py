"""What templates and figures need of their reader: words, times and links."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import quote, urlencode

from stream_app.console.scope import Scope
from stream_app.console.words import say, wording
from stream_app.jobs.briefing import term
from stream_app.pipeline.windows import HOUR, Calendar, milliseconds
from stream_app.reading.wording import voice_name

Moment = datetime | int
"""A time, or its epoch milliseconds."""

_PERIOD = ("period", "start", "end")


@dataclass(frozen=True)
class Ui:
    """Links start with `base`. With None, as in a file that stands alone, there are no links."""

    language: str
    calendar: Calendar
    scope: Scope | None = None
    base: str | None = ""
    path: str = "/"
    pairs: Sequence[tuple[str, str]] = ()
    """The parameters of the page on show, some of which may repeat."""

    @classmethod
    def of(
        cls,
        scope: Scope,
        base: str | None = "",
        path: str = "/",
        pairs: Sequence[tuple[str, str]] = (),
    ) -> Ui:
        return cls(scope.language, scope.calendar, scope, base, path, pairs)

    @property
    def query(self) -> dict[str, str]:
        return dict(self.pairs)

    def t(self, key: str, /, **values: object) -> str:
        return say(self.language, key, **values)

    def term(self, name: str) -> str:
        return term(name, self.language)

    def voice(self, name: str) -> str:
        return voice_name(name, self.language)

    def region(self, name: str | None) -> str:
        if not name:
            return self.t("shell.no_region")
        return self.t(f"regions.{name}") if name in wording("regions") else name

    def local(self, moment: Moment) -> datetime:
        return self.calendar.local(stamp(moment))

    def day(self, moment: Moment, year: bool = False) -> str:
        """Write a date, with its year if asked or if it is not the data's."""
        local = self.local(moment)
        other = self.scope is None or self.local(self.scope.now).year != local.year
        return self.t("shell.date_year" if year or other else "shell.date", at=local)

    def time(self, moment: Moment, year: bool = False) -> str:
        return f"{self.day(moment, year)} {self.local(moment):%H:%M}"

    def span(self, start: Moment, end: Moment, year: bool = False) -> str:
        first, after = self.local(start), self.local(end)
        last, until = after - timedelta(milliseconds=1), f"{after:%H:%M}"
        if f"{first:%H:%M}" == until == "00:00" and first.date() != after.date():
            return " – ".join(dict.fromkeys(self.day(day, year) for day in (first, last)))
        if first.date() == last.date():
            return f"{self.time(first, year)}–{until.replace('00:00', '24:00')}"
        return f"{self.time(first, year)} – {self.time(after)}"

    def kept(self) -> dict[str, str]:
        """Give the watch and the period, as the parameters that other pages inherit."""
        scope = self.scope
        if scope is None:
            return {}
        kept = {"watch": scope.watch} if len(scope.watches) > 1 else {}
        if scope.preset is None:
            return kept | dict(zip(("start", "end"), map(self._written, scope.period), strict=True))
        return kept | ({"period": scope.preset} if scope.chosen else {})

    def link(self, path: str, /, **values: object) -> str | None:
        return self._url(path, self.kept(), values)

    def here(self, **values: object) -> str | None:
        """Link to the first page of what is shown, with some parameters changed."""
        given: dict[str, list[str]] = {}
        for name, value in self.pairs:
            if value and name not in ("cursor", "lang"):
                given.setdefault(name, []).append(value)
        return self._url(quote(self.path), given, values)

    def posts(self, **filters: object) -> str | None:
        """Link to the posts of the period on show, which may be this page's own default."""
        preset = self.scope.preset if self.scope else None
        return self._url("/posts", self.kept() | {"period": preset}, filters)

    def post(self, post_id: str, created_at: Moment) -> str | None:
        second = stamp(created_at) // 1000 * 1000
        return self.posts(id=post_id, start=second, end=second + 1000)

    def event(self, event_id: str) -> str | None:
        """Link to an event's whole life, whatever period is on show."""
        return self.link(f"/events/{quote(event_id)}", period=None)

    def alert(self, alert_id: str) -> str | None:
        return self.link(f"/alerts/{quote(alert_id)}", period=None)

    def section(self, path: str) -> str | None:
        """Link to a page in the menu. Now is never the past, and no page wants a mere moment."""
        scope = self.scope
        if path == "/review":  # a period that was chosen elsewhere must not hide open items
            return self.link(path, period=None)
        if scope and not scope.preset:
            start, end = scope.period
            if path == "/" or end - start < HOUR:
                return self.link(path, period=None)
        return self.link(path)

    def _url(
        self, path: str, inherited: Mapping[str, object], values: Mapping[str, object]
    ) -> str | None:
        if self.base is None:
            return None
        if any(name in values for name in _PERIOD):
            inherited = {name: value for name, value in inherited.items() if name not in _PERIOD}
        given = {
            name: self._written(value)
            if isinstance(value, datetime) or (name in _PERIOD and isinstance(value, int))
            else value
            for name, value in {**inherited, **values}.items()
            if value is not None and value != ""
        }
        query = urlencode(given, doseq=True, safe=":")
        return f"{self.base}{path}{'?' * bool(query)}{query}"

    def _written(self, moment: Moment) -> str:
        local = self.local(moment)
        unit = "milliseconds" if local.microsecond else "seconds" if local.second else "minutes"
        # The hour that comes twice when clocks go back needs its offset.
        return (local if local.fold else local.replace(tzinfo=None)).isoformat(timespec=unit)


def stamp(moment: Moment) -> int:
    return milliseconds(moment) if isinstance(moment, datetime) else moment


def web_link(url: str | None) -> str | None:
    """Give a post's URL only if it leads to the web."""

    return url if url and url.lower().startswith(("http://", "https://")) else None
