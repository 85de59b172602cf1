"""The figures of topics and foci. `edges` are the times between which a `series` counts."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from math import ceil, log
from urllib.parse import quote

from markupsafe import Markup

from stream_app.console.figures import Band, Column, Line, linked, number, tag, time_chart
from stream_app.console.themes import Cloud, Theme, TimedTopic
from stream_app.console.ui import Ui, stamp
from stream_app.pipeline.windows import Period

SHADES = 8

_LAYERS, _SIZES = 8, 7
_TIP_LAYERS = 4


def theme_link(ui: Ui, theme_id: str) -> str | None:
    return ui.link(f"/topics/{quote(theme_id)}")


def heat_row(ui: Ui, focus: Theme, edges: Sequence[datetime]) -> Markup:
    """Draw one focus's row of the heat map, shaded against its own peak."""
    span, cells, peak = _span(edges), [], max(focus.series)
    for column, posts in zip(_columns(ui, focus, edges, focus=focus.id), focus.series, strict=True):
        left, right = (100 * (t - span.start) / (span.end - span.start) for t in column[:2])
        place = {"x": f"{left:.2f}%", "width": f"{right - left:.2f}%", "height": "100%"}
        cell = tag("rect", class_=f"shade{ceil(SHADES * posts / (peak or 1))}", **place)
        cells.append(linked(column.href, column.tip, cell) if posts else "")
    return tag("svg", *cells, class_="heat", role="group", aria_label=focus.title)


def stream(ui: Ui, foci: Sequence[Theme], edges: Sequence[datetime]) -> Markup:
    """Stack the leading foci, the largest at the bottom."""
    layers, periods = foci[:_LAYERS], _periods(edges)
    span, floor, bands = _span(edges), [0] * len(periods), []
    for at, focus in enumerate(layers):
        top = [below + posts for below, posts in zip(floor, focus.series, strict=True)]
        points = [(sum(p) / 2, low, high) for p, low, high in zip(periods, floor, top, strict=True)]
        ends = (span.start, floor[0], top[0]), (span.end, floor[-1], top[-1])
        bands.append(Band([ends[0], *points, ends[1]], f"s{at} solid"))
        floor = top
    columns = []
    for at, (start, end) in enumerate(periods):
        held = sorted((f for f in layers if f.series[at]), key=lambda focus: -focus.series[at])
        lines = (f"{number(focus.series[at])} · {focus.title}" for focus in held[:_TIP_LAYERS])
        tip = "\n".join([ui.span(start, end), *lines])
        columns += [Column(start, end, {}, tip, ui.posts(start=start, end=end))] * bool(held)
    return time_chart(ui, span, ui.t("topics.stream"), columns, bands=bands, height=220)


def focus_line(ui: Ui, focus: Theme, edges: Sequence[datetime]) -> Markup:
    columns = [*_columns(ui, focus, edges, focus=focus.id)]
    points = [((c.start + c.end) / 2, n) for c, n in zip(columns, focus.series, strict=True)]
    held = [column for column in columns if column.href or column.tip]
    return time_chart(ui, _span(edges), focus.title, held, [Line(points, "warning")], height=96)


def curve_chart(ui: Ui, topic: TimedTopic, edges: Sequence[datetime], height: int = 110) -> Markup:
    """Draw a topic's distinct posts as bars, and each of its fits as a line."""
    columns = [*_columns(ui, topic, edges, topic=topic.id, copies="false")]
    lines = [
        Line([((columns[at].start + columns[at].end) / 2, n) for at, n in fit.expected.items()])
        for fit in topic.fits
    ]
    bars = [
        c._replace(parts={"neutral": n}) for c, n in zip(columns, topic.series, strict=True) if n
    ]
    return time_chart(ui, _span(edges), topic.title, bars, lines, height=height)


def word_cloud(ui: Ui, cloud: Cloud, **filters: object) -> Markup:
    """Set words in rows, the commonest in the middle. Most of a coloured word's posts agree."""
    items, sizes = [], [log(word.posts) for word in cloud.words]
    sizes = [min(size, sizes[:3][-1]) for size in sizes]  # a watch's own keyword dwarfs the rest
    least, spread = min(sizes), max(max(sizes) - min(sizes), log(3))
    for word, size in zip(cloud.words, sizes, strict=True):
        tone = next((t for t in ("negative", "positive") if 2 * getattr(word, t) > word.posts), "")
        link = tag(
            "span" if ui.base is None else "a",
            word.word,
            href=ui.posts(q=f'"{word.word}"', **filters),
            title=ui.t("topics.word_tip", n=word.posts, sample=cloud.sample),
            class_=f"size{1 + round((_SIZES - 1) * (size - least) / spread)} {tone}".strip(),
        )
        items.append(tag("li", link))
    return tag("ul", *items[1::2][::-1], *items[::2], class_="cloud", lang="zh-Hans")


def _columns(
    ui: Ui, theme: Theme, edges: Sequence[datetime], **filters: object
) -> Iterator[Column]:
    """Give a tip and a link to each column that has posts."""
    for (start, end), posts in zip(_periods(edges), theme.series, strict=True):
        if posts:
            tip = f"{ui.span(start, end)}\n{ui.t('shell.n_posts', n=posts)}"
            yield Column(start, end, {}, tip, ui.posts(start=start, end=end, **filters))
        else:
            yield Column(start, end)


def _periods(edges: Sequence[datetime]) -> list[Period]:
    return [Period(*pair) for pair in pairwise(map(stamp, edges))]


def _span(edges: Sequence[datetime]) -> Period:
    return Period(stamp(edges[0]), stamp(edges[-1]))
