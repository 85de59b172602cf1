"""The tile grid of provinces, and a density surface over the user's own lines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil, floor, log10, sqrt
from typing import Literal

import numpy as np
from markupsafe import Markup

from stream_app.console.figures import linked, number, percent, tag
from stream_app.console.places import ASPECT, METRES_A_DEGREE, Density, Region, around
from stream_app.console.shapes import Counts
from stream_app.console.theme_figures import SHADES
from stream_app.console.ui import Ui
from stream_app.errors import ServiceError
from stream_app.jobs.summary import THIN
from stream_app.store.search_filter import Box
from stream_app.studies.outlines import Outline, outlines

Measure = Literal["posts", "negative"]

# Each province with its ISO 3166-2 code, roughly where it lies.
_GRID = """
.      .      .      .        .      .      黑龙江HL
.      .      .      内蒙古NM  北京BJ  辽宁LN  吉林JL
新疆XJ  甘肃GS  宁夏NX  山西SX    河北HE  天津TJ  .
.      青海QH  陕西SN  河南HA    山东SD  江苏JS  .
西藏XZ  四川SC  重庆CQ  湖北HB    安徽AH  浙江ZJ  上海SH
.      云南YN  贵州GZ  湖南HN    江西JX  福建FJ  .
.      .      广西GX  广东GD    香港HK  .      台湾TW
.      .      海南HI  澳门MO    .      .      .
"""
TILES = {
    tile[:-2]: (column, row, tile[-2:])
    for row, line in enumerate(_GRID.strip().splitlines())
    for column, tile in enumerate(line.split())
    if tile != "."
}
_COLUMNS, _ROWS, _TILE = 7, 8, 56  # the last in pixels
_WIDTH = 1500  # of the surface's own coordinates
_HEIGHT = _WIDTH / ASPECT
_ZOOM = 8


def tile_grid(ui: Ui, regions: Sequence[Region], measure: Measure) -> Markup:
    """Shade each province by its posts or, where it has enough, by its negative share."""
    counts = dict.fromkeys(TILES, Counts()) | {own.name: own for own in regions if own.province}
    values = {
        name: own.posts
        if measure == "posts"
        else own.negative_share
        if own.scored >= THIN
        else None
        for name, own in counts.items()
    }
    known = [value for value in values.values() if value is not None]
    low, high, tiles = min(known, default=0), max(known, default=0), []
    for name, (column, row, code) in TILES.items():
        own, value = counts[name], values[name]
        if measure == "posts":
            level = ceil(SHADES * sqrt(own.posts / (high or 1)))
        else:
            level = (
                0 if value is None else 1 + round((SHADES - 1) * (value - low) / (high - low or 1))
            )
        left, top, middle = (
            100 * column / _COLUMNS,
            row * _TILE,
            f"{100 * (column + 0.5) / _COLUMNS:.2f}%",
        )
        short = name if ui.language == "zh" else code
        shapes = (
            tag(
                "rect", x=f"{left:.2f}%", y=top, width=f"{100 / _COLUMNS:.2f}%", height=_TILE, rx=7
            ),
            tag("text", ui.region(name), x=middle, y=top + 24, class_="long"),
            tag("text", short, x=middle, y=top + 24, class_="short"),
            tag(
                "text",
                (number if measure == "posts" else percent)(value),
                x=middle,
                y=top + 41,
                class_="n",
            ),
        )
        tip = ui.t("map.tip", name=ui.region(name), n=own.posts, share=percent(own.negative_share))
        href = ui.posts(region=name, sentiment=None if measure == "posts" else "negative")
        tiles.append(linked(href if own.posts else None, tip, *shapes, class_=f"shade{level}"))
    tone = "accent" if measure == "posts" else "negative"
    grid = tag("svg", *tiles, height=_ROWS * _TILE, role="group", aria_label=ui.t("map.provinces"))
    return tag("div", grid, class_=f"tiles {tone}")


def surface(ui: Ui, density: Density) -> Markup:
    """Draw the cells in shades against the highest, with a numbered ring on each hot spot."""
    frame, (lines, fault) = density.frame, _outlines(ui)
    peak, paths = max((cell[4] for cell in density.cells), default=1), defaultdict(list)
    for west, south, east, north, value in density.cells:
        (left, top), (right, bottom) = _point(frame, west, north), _point(frame, east, south)
        level = ceil(SHADES * (value / peak) ** 0.4)
        paths[level].append(f"M{left:.0f} {top:.0f}H{right:.0f}V{bottom:.0f}H{left:.0f}z")
    drawn = tag(
        "svg",
        *(
            tag("path", d="".join(paths[level]), class_=f"cells shade{level}")
            for level in sorted(paths)
        ),
        tag("path", d="".join(_lines(frame, lines)), class_="outline") if lines else "",
        viewBox=f"0 0 {_WIDTH} {_HEIGHT:g}",
    )
    rings = []
    for rank, spot in reversed([*enumerate(density.spots, 1)]):
        x, y = _place(frame, spot.lon, spot.lat)
        tip = "\n".join([ui.t("shell.n_posts", n=spot.posts), " ".join(spot.words)])
        shapes = tag("circle", cx=x, cy=y, r=12), tag("text", rank, x=x, y=y, dx=13, dy=-9)
        href = ui.posts(box=written(spot.box), topic=density.topic)
        rings.append(linked(href, tip.strip(), *shapes, class_="spot"))
    parts = drawn, *_graticule(frame), *rings
    label = ui.t("map.density")
    whole = tag("svg", *parts, class_="surface accent", role="group", aria_label=label)
    return whole + (tag("p", fault, class_="note") if fault else "")


def ramp(ui: Ui, density: Density) -> Markup:
    """Draw the surface's key."""
    peak = max((cell[4] for cell in density.cells), default=0)
    width = f"{100 / SHADES}%"
    steps = (
        tag("rect", x=f"{100 * at / SHADES}%", width=width, height="100%", class_=f"shade{at + 1}")
        for at in range(SHADES)
    )
    key = tag("svg", *steps, class_="heat", aria_hidden="true")
    top = ui.t("map.peak", n=np.format_float_positional(peak, 2, fractional=False, trim="-"))
    return tag("span", "0", key, top, class_="ramp accent")


def written(box: Box) -> str:
    return ",".join(f"{edge:.5f}".rstrip("0").rstrip(".") for edge in box)


def zoomed(density: Density, lon: float, lat: float) -> str:
    return written(around(lon, lat, (density.frame.north - density.frame.south) / 2 / _ZOOM))


def distance(ui: Ui, metres: float) -> str:
    return ui.t("map.km", n=metres / 1000) if metres >= 1000 else ui.t("map.m", n=metres)


def frame_width(density: Density) -> float:
    return float(f"{(density.frame.north - density.frame.south) * ASPECT * METRES_A_DEGREE:.2g}")


def _outlines(ui: Ui) -> tuple[Sequence[Outline], str]:
    """Give the user's lines or, so that the map is drawn all the same, what is wrong with them."""
    file = ui.scope.settings.console.geojson if ui.scope else None
    try:
        return outlines(file) if file else (), ""
    except ServiceError as error:
        return (), str(error)


def _point(frame: Box, lon: float, lat: float) -> tuple[float, float]:
    return (
        _WIDTH * (lon - frame.west) / (frame.east - frame.west),
        _HEIGHT * (frame.north - lat) / (frame.north - frame.south),
    )


def _place(frame: Box, lon: float, lat: float) -> tuple[str, str]:
    x, y = _point(frame, lon, lat)
    return f"{x / _WIDTH:.2%}", f"{y / _HEIGHT:.2%}"


def _graticule(frame: Box) -> Iterator[Markup]:
    rough = (frame.east - frame.west) / 7
    unit = 10.0 ** floor(log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    for at in range(ceil(frame.west / step), floor(frame.east / step) + 1):
        x, _ = _place(frame, lon := at * step, 0)
        if abs(lon) <= 180:
            yield tag("line", x1=x, x2=x, y2="100%")
        if abs(lon) <= 180 and frame.east - lon > step / 2:  # where the label has room
            yield tag("text", f"{abs(lon):g}°{'EW'[lon < 0]}", x=x, y="100%", dx=3, dy=-5)
    for at in range(ceil(frame.south / step), floor(frame.north / step) + 1):
        _, y = _place(frame, 0, lat := at * step)
        if abs(lat) <= 90:
            yield tag("line", y1=y, y2=y, x2="100%")
            yield tag("text", f"{abs(lat):g}°{'NS'[lat < 0]}", x=4, y=y, dy=-4)


def _lines(frame: Box, lines: Sequence[Outline]) -> Iterator[str]:
    """Give the stretches that cross the frame, without the points too close together to be seen."""
    size = np.array([_WIDTH, _HEIGHT])
    scale = size / (frame.east - frame.west, frame.south - frame.north)
    for line in lines:
        points = ((line - (frame.west, frame.north)) * scale / 2).round().astype(np.int64) * 2
        points = points[np.append(True, np.diff(points, axis=0).any(1))]
        low, high = np.minimum(points[:-1], points[1:]), np.maximum(points[:-1], points[1:])
        seen = np.flatnonzero(((high >= 0) & (low <= size)).all(1))
        for run in np.split(seen, np.flatnonzero(np.diff(seen) > 1) + 1) if len(seen) else ():
            yield "M" + " ".join(map(str, points[run[0] : run[-1] + 2].ravel().tolist()))
