"""Charts as SVG, for pages and reports alike.

Positions across are percentages, so a chart fills any width while its text keeps its size.
Colours come from classes, so a chart follows the theme and needs no inline style.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil, floor, isnan, log10
from operator import itemgetter
from typing import NamedTuple

from markupsafe import Markup, escape

from stream_app.console.ui import Ui
from stream_app.pipeline.windows import DAY, HOUR, Period

_TOP, _AXIS = 18, 22  # pixels above and below the plot
_TICK_HOURS = (1, 2, 4, 6, 12)
_MOST_TICKS = 8
_LEAST_SHARE = 0.2  # at the top of an axis, lest one post look like a surge
_HEADROOM = 1.25  # a wider interval is cut off, lest it flatten what was observed
_MARK_ROWS, _MARK_TOP, _MARK_GAP = 4, 8, 2.5  # the top in pixels, the gap in percent


class Column(NamedTuple):
    """A period's stacked amounts by tone, from the bottom. With none, it is only a tip and link."""

    start: int
    end: int
    parts: Mapping[str, float] = {}
    tip: str = ""
    href: str | None = None


class Line(NamedTuple):
    """None breaks the line."""

    points: Sequence[tuple[float, float | None]]
    tone: str = "accent"
    dashed: bool = False


class Band(NamedTuple):
    """Points of a time, a low and a high."""

    points: Sequence[tuple[float, float, float]]
    tone: str = "accent"


class Mark(NamedTuple):
    """A moment. Its `label`, of a character or two, is drawn above the plot."""

    at: int
    text: str
    href: str | None = None
    tone: str = "accent"
    label: str = ""

    @property
    def radius(self) -> float:
        return 7.5 if self.label else 4


def number(value: float | None) -> str:
    return "–" if value is None or isnan(value) else f"{value:,.0f}"


def percent(share: float | None) -> str:
    if share is None or isnan(share):
        return "–"
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """Write an element. Values and children are escaped; `aria_label` gives aria-label."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_value(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{written}>{''.join(map(escape, children))}</{name}>")


def linked(href: str | None, tip: str, /, *children: object, class_: str | None = None) -> Markup:
    """Give shapes a tip and a link. The arrow keys reach it, so that Tab need not."""
    title = tag("title", tip) if tip else ""
    if href is None:
        return tag("g", title, *children, class_=class_)
    return tag("a", title, *children, href=href, tabindex=-1, class_=class_)


def time_chart(
    ui: Ui,
    span: Period,
    label: str,
    columns: Sequence[Column] = (),
    lines: Sequence[Line] = (),
    bands: Sequence[Band] = (),
    marks: Sequence[Mark] = (),
    share: bool = False,
    height: int = 180,
) -> Markup:
    """Draw amounts, or with `share` parts of one, over time. `label` is for screen readers."""
    values = [sum(column.parts.values()) for column in columns]
    observed = max(values, default=0)
    values += [value for line in lines for _, value in line.points if value is not None]
    highest = max((value for value in values if not isnan(value)), default=0)
    widest = max((high for band in bands for *_, high in band.points if not isnan(high)), default=0)
    if observed:
        widest = min(widest, _HEADROOM * observed)
    levels = _levels(max(highest, widest, _LEAST_SHARE * share), share, height)
    placed = [*_placed(span, marks)]
    room = max((round(y) for _, y in placed), default=_MARK_TOP) - _MARK_TOP
    height += room
    plot = _Plot(span, levels[-1], _TOP + room, height - _AXIS)
    stretched = {"viewBox": f"0 0 100 {height}", "preserveAspectRatio": "none", "height": height}
    chart = tag(
        "svg",
        *(plot.level(value, percent(value) if share else _short(value)) for value in levels),
        *(plot.tick(*tick) for tick in _ticks(ui, span)),
        tag("svg", *map(plot.band, bands), class_="drawn", **stretched),
        *map(plot.column, columns),
        tag("svg", *map(plot.line, lines), class_="drawn", **stretched),
        *(dot for line in lines for dot in plot.dots(line)),
        *(plot.mark(mark, y) for mark, y in placed),
        width="100%",
        height=height,
        role="group",
        aria_label=label,
    )
    return tag("div", chart, class_="chart")


def sparkline(values: Sequence[float], tone: str = "accent") -> Markup:
    top, width = max(values, default=0) or 1, max(len(values), 1)
    bars = "".join(
        f"M{at + 0.1:g} 20h.8v-{max(20 * value / top, 1):.1f}h-.8z"
        for at, value in enumerate(values)
        if value
    )
    return tag(
        "svg",
        tag("path", d=f"M0 19.5h{width}v.5H0z", class_="track"),
        tag("path", d=bars),
        viewBox=f"0 0 {width} 20",
        preserveAspectRatio="none",
        class_=f"spark {tone}",
        aria_hidden="true",
    )


def meter(share: float, tone: str = "accent") -> Markup:
    return split_bar([(tone, share, "", None)], 1)


def split_bar(parts: Iterable[tuple[str, float, str, str | None]], whole: float) -> Markup:
    """Draw parts of a whole side by side. Each is a tone, an amount, a tip and a link."""
    shapes, left = [], 0.0
    for tone, amount, tip, href in parts:
        if amount:
            width = 100 * amount / whole
            shape = tag("rect", x=f"{left:.1f}%", width=f"{width:.1f}%", height="100%", class_=tone)
            shapes.append(linked(href, tip, shape))
            left += width
    return tag("svg", *shapes, class_="meter")


def legend(entries: Iterable[tuple[str, str, str | None]]) -> Markup:
    """Name tones. Each entry is a tone, its words and a link."""
    items = (
        tag("li", tag("a", text, href=href) if href else text, class_=tone)
        for tone, text, href in entries
    )
    return tag("ul", *items, class_="legend")


@dataclass(frozen=True)
class _Plot:
    span: Period
    top: float
    ceiling: int
    floor: int

    def x(self, time: float) -> float:
        return min(max(100 * (time - self.span.start) / (self.span.end - self.span.start), 0), 100)

    def y(self, value: float) -> float:
        return self.floor - (self.floor - self.ceiling) * min(value / self.top, 1)

    def level(self, value: float, text: str) -> Markup:
        y = round(self.y(value)) + 0.5
        rule = tag("line", x2="100%", y1=y, y2=y, class_="rule")
        return rule + tag("text", text, x=-6, y=y + 4, text_anchor="end")

    def tick(self, time: int, text: str, minor: bool) -> Markup:
        x = f"{self.x(time):.2f}%"
        rule = tag("line", x1=x, x2=x, y1=self.floor, y2=self.floor + 4, class_="rule")
        name = tag("text", text, x=x, y=self.floor + 17, text_anchor="middle")
        return tag("g", rule, name, class_="minor" if minor else None)

    def column(self, column: Column) -> Markup:
        left = self.x(column.start)
        width, base = self.x(column.end) - left, 0.0
        # Written out, since a chart has hundreds of these.
        across = f'x="{left + 0.1 * width:.2f}%" width="{0.8 * width:.2f}%"'
        shapes = f'<rect class="hit" x="{left:.2f}%" width="{width:.2f}%" height="{self.floor}"/>'
        for tone, amount in column.parts.items():
            if amount > 0:
                high = self.y(base + amount)
                upright = f'y="{high:.1f}" height="{max(self.y(base) - high, 0.4):.1f}"'
                shapes += f'<rect class="bar {escape(tone)}" {across} {upright}/>'
                base += amount
        return linked(column.href, column.tip, Markup(shapes))

    def line(self, line: Line) -> Markup:
        path = "".join("M" + self._joined(run) for run in _runs(line))
        return tag("path", d=path, class_=f"line {line.tone}{' dashed' * line.dashed}")

    def dots(self, line: Line) -> Iterator[Markup]:
        """Draw the points that have no neighbour to be joined to."""
        for [(time, value), *others] in _runs(line):
            if not others:
                x = f"{self.x(time):.2f}%"
                yield tag("circle", cx=x, cy=self.y(value), r=2, class_=f"dot {line.tone}")

    def band(self, band: Band) -> Markup:
        highs = [(time, high) for time, _, high in band.points]
        lows = [(time, low) for time, low, _ in reversed(band.points)]
        path = f"M{self._joined(highs + lows)}z" if highs else ""
        return tag("path", d=path, class_=f"band {band.tone}")

    def mark(self, mark: Mark, y: float) -> Markup:
        x = f"{self.x(mark.at):.2f}%"
        stem = tag("line", x1=x, x2=x, y1=y, y2=self.floor)
        head = tag("circle", cx=x, cy=y, r=mark.radius)
        label = tag("text", mark.label, x=x, y=y + 3.5, text_anchor="middle")
        return linked(mark.href, mark.text, stem, head, label, class_=f"mark {mark.tone}")

    def _joined(self, points: Iterable[tuple[float, float]]) -> str:
        return "L".join(f"{self.x(time):.2f} {self.y(value):.1f}" for time, value in points)


def _placed(span: Period, marks: Iterable[Mark]) -> Iterator[tuple[Mark, float]]:
    """Give each mark its height. One that would cover another goes a row lower."""
    taken = [-100.0] * _MARK_ROWS
    for mark in sorted((m for m in marks if span.start <= m.at < span.end), key=itemgetter(0)):
        at, gap = 100 * (mark.at - span.start) / (span.end - span.start), mark.radius / 7.5
        free = (row for row, last in enumerate(taken) if at - last >= _MARK_GAP * gap)
        row = next(free, taken.index(min(taken)))
        taken[row] = at
        yield mark, _MARK_TOP + row * (2 * mark.radius + 1)


def _runs(line: Line) -> Iterator[list[tuple[float, float]]]:
    for missing, run in groupby(line.points, lambda point: point[1] is None or isnan(point[1])):
        if not missing:
            yield [(time, value or 0) for time, value in run]


def _levels(highest: float, share: bool, height: int) -> list[float]:
    """Give round values from zero to just above the highest."""
    most = 4 if height >= 150 else 2
    rough = max(highest / most, 0.01 if share else 1)
    unit = 10 ** floor(log10(rough))
    every = (1, 2, 2.5, 5, 10) if share else (1, 1.5, 2, 2.5, 3, 4, 5, 10)
    factors = [f for f in every if f % 1 == 0 or unit >= (0.1 if share else 10)]
    step = next(unit * factor for factor in factors if unit * factor >= rough)
    return [step * at for at in range(max(ceil(highest / step - 1e-9), 1) + 1)]


def _ticks(ui: Ui, span: Period) -> Iterator[tuple[int, str, bool]]:
    """Give round times, their names, and whether a narrow chart may drop them: every other one."""
    length = span.end - span.start
    if hours := next((h for h in _TICK_HOURS if length <= _MOST_TICKS * h * HOUR), None):
        starts = (period.start for period in ui.calendar.periods("hour", span))
        times = [time for time in starts if ui.local(time).hour % hours == 0]
    else:
        stride = ceil(length / DAY / _MOST_TICKS) * DAY
        noons = range(ui.calendar.day(span.start - 1).end + DAY // 2, span.end + DAY // 2, stride)
        times = [ui.calendar.day(noon).start for noon in noons]
    shown = [(time, ui.local(time)) for time in times if span.start <= time < span.end]
    midnight = next((at for at, (_, local) in enumerate(shown) if not local.hour), 0)
    for at, (time, local) in enumerate(shown):
        yield time, f"{local:%H:%M}" if local.hour else ui.day(time), (at - midnight) % 2 == 1


def _short(value: float) -> str:
    if value >= 1e6:
        return f"{value / 1e6:g}M"
    return f"{value / 1000:g}k" if value >= 10_000 else f"{value:,g}"


def _value(value: object) -> str:
    return f"{round(value, 2):g}" if isinstance(value, float) else escape(value)
