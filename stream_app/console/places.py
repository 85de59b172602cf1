"""Where a period's posts are: their density within a frame, for all of them or for one topic."""

from collections import Counter
from math import cos, radians

import numpy as np
from numpy.typing import NDArray

from stream_app.console.scope import Scope
from stream_app.console.shapes import Counts, View
from stream_app.console.themes import Themes
from stream_app.names import topic_name
from stream_app.store.search_filter import Box
from stream_app.store.subjects import Subjects

ASPECT = 1.5
METRES_A_DEGREE = 111_195

MOST_POSTS = 50_000
_KERNELS_ACROSS = 90
_LEAST_WIDTH = 0.03  # degrees
_STRAY = 0.02  # the share of posts, on each side, that may not widen the frame
_TOPICS, _SPOTS, _LEAST_TOPIC = 12, 9, 3


class Region(Counts):
    name: str
    province: bool


class Spot(View):
    """A peak of the density. `box` is a square round it, and `posts` are those inside."""

    lat: float
    lon: float
    density: float
    box: Box
    posts: int
    words: list[str]


class Layer(View):
    id: str
    title: str
    posts: int
    """Those in the frame."""


class Density(View):
    """Boxes are west, south, east and north. Densities are in posts a square kilometre."""

    frame: Box
    topic: str | None
    posts: int
    """Those of the topic in the frame."""
    outside: int
    capped: bool
    """Whether only the latest 50,000 posts with coordinates were read."""
    bandwidth_m: float
    cells: list[tuple[float, float, float, float, float]]
    """Each is a box, then its density."""
    spots: list[Spot]
    topics: list[Layer]
    """The leading DMMOT topics of the posts in the frame."""


def density(scope: Scope, topic: int | None, box: Box | None) -> Density | None:
    """The kernel follows the frame's size, so that all topics' surfaces compare."""
    rows = Subjects(scope.connection, scope.watch_id).located(scope.period, MOST_POSTS)
    if not rows:
        return None
    from models.trends.density import REACH, estimate  # SciPy is slow to load
    from stream_app.trends.maps import Place, spot_words

    points = np.array([(row.lon, row.lat) for row in rows])
    frame = _framed(box or _bulk(points))
    width = (frame.north - frame.south) * ASPECT * METRES_A_DEGREE
    bandwidth = float(f"{width / _KERNELS_ACROSS:.2g}")
    framed = [row for row, inside in zip(rows, _inside(points, frame), strict=True) if inside]
    places = [
        Place(row.lat, row.lon, row.words.split()[:20])
        for row in framed
        if topic in (None, row.dmmot_topic)
    ]
    cells, spots = [], []
    if places:
        own = np.array([(place.lon, place.lat) for place in places])
        surface = estimate(own[:, 1], own[:, 0], bandwidth)
        drawn = zip(surface.cells.bounds.round(5).tolist(), surface.cells.density, strict=True)
        cells = [(*bounds, float(f"{value:.3g}")) for bounds, value in drawn]
        for spot in surface.hot_spots[:_SPOTS]:
            near = around(spot.longitude, spot.latitude, REACH * bandwidth / METRES_A_DEGREE)
            place = {"lat": round(spot.latitude, 5), "lon": round(spot.longitude, 5), "box": near}
            posts, words = int(_inside(own, near).sum()), spot_words(places, spot)
            spots.append(Spot(**place, density=spot.density, posts=posts, words=words))
    sizes = Counter(row.dmmot_topic for row in framed if row.dmmot_topic)
    titles = Themes(scope).fitted("dmmot")
    return Density(
        frame=frame,
        topic=topic_name(scope.watch, topic, "dmmot") if topic else None,
        posts=len(places),
        outside=sum(topic in (None, row.dmmot_topic) for row in rows) - len(places),
        capped=len(rows) == MOST_POSTS,
        bandwidth_m=bandwidth,
        cells=cells,
        spots=spots,
        topics=[
            Layer(id=topic_name(scope.watch, n, "dmmot"), title=titles.title(n), posts=posts)
            for n, posts in sizes.most_common(_TOPICS)
            if posts >= _LEAST_TOPIC
        ],
    )


def around(lon: float, lat: float, reach: float, aspect: float = 1) -> Box:
    """Give a box that goes `reach` degrees north and south, and `aspect` times as far sideways."""
    across = aspect * reach / max(cos(radians(lat)), 0.2)
    return Box(*(round(edge, 5) for edge in (lon - across, lat - reach, lon + across, lat + reach)))


def _bulk(points: NDArray[np.float64]) -> Box:
    """Give a box with a margin round the posts, leaving out a few that lie far from the rest."""
    low, high = np.quantile(points, [_STRAY, 1 - _STRAY], axis=0, method="nearest")
    margin = (high - low).max() / 4
    near = points[_inside(points, Box(*low - margin, *high + margin))]
    low, high = near.min(0), near.max(0)
    return Box(*(low - (high - low) / 12).tolist(), *(high + (high - low) / 12).tolist())


def _framed(box: Box) -> Box:
    """Widen a box to the map's proportions, on the ground."""
    lon, lat = (box.west + box.east) / 2, (box.south + box.north) / 2
    width = max((box.east - box.west) * max(cos(radians(lat)), 0.2), _LEAST_WIDTH)
    return around(lon, lat, max(box.north - box.south, width / ASPECT) / 2, ASPECT)


def _inside(points: NDArray[np.float64], box: Box) -> NDArray[np.bool_]:
    return np.asarray(((points >= box[:2]) & (points <= box[2:])).all(1))
