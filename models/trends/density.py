"""Where posts gather: a Gaussian kernel density on the sphere, kept only near posts.

>>> surface = estimate([31.230, 31.231, 39.9], [121.47, 121.47, 116.4], bandwidth=500)
>>> [(round(spot.latitude, 4), spot.posts, round(spot.density, 2)) for spot in surface.hot_spots]
[(31.2305, 2, 1.27)]
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from math import ceil, exp, isqrt, pi, sin

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree

from models.errors import ModelError

EARTH_RADIUS = 6_371_008.8
MAX_CELLS = 100_000
MAX_HOT_SPOTS = 100
REACH = 2.0
"""A hot spot's posts lie within this many bandwidths of it."""

_BANDWIDTHS = (10, 1_000_000)  # metres
_DEFAULT_BANDWIDTHS = (200, 50_000)
_SAMPLE = 2000
# In bandwidths:
_CELL_SIDES = (0.5, 1.0)
_BIN_SIDE = 1 / 3  # moving posts to their bin's centre of mass narrows the kernel by 0.5%
_DRAWN = 3.0  # holds 98.9% of a post
_SUMMED = 4.0
_SETTLED = 1e-3

_CHUNK = 4096
_MOST_STEPS = 100

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Properties = Mapping[str, object]


@dataclass(frozen=True, eq=False)
class Cells:
    """Parallel arrays, in degrees. No cell crosses the antimeridian."""

    latitude: Floats
    longitude: Floats
    bounds: Floats
    """A row for each cell: west, south, east, north."""
    area: Floats
    """In square kilometres."""
    density: Floats
    """Posts per square kilometre, at the centre."""

    def __len__(self) -> int:
        return len(self.density)


@dataclass(frozen=True, eq=False)
class HotSpot:
    """A local maximum. A post between two hot spots can be within reach of both."""

    latitude: float
    longitude: float
    density: float
    indices: Integers
    """The positions, in the input, of the posts within reach."""

    @property
    def posts(self) -> int:
        return len(self.indices)


@dataclass(frozen=True, eq=False)
class Surface:
    """The hot spots come densest first."""

    bandwidth: float
    cells: Cells
    hot_spots: tuple[HotSpot, ...]
    complete: bool
    """False if the limit on cells left the sparsest places out."""


def estimate(
    latitude: ArrayLike,
    longitude: ArrayLike,
    bandwidth: float | None = None,
    max_cells: int = MAX_CELLS,
) -> Surface:
    """Give the density of posts. `bandwidth` is the kernel's standard deviation in metres.

    Cells are half a bandwidth wide, or a whole one if there would be over `max_cells`. If that is
    still too many, the busiest places are kept, and every post still counts towards their density.
    Raises ModelError for a position off the globe or a bandwidth outside 10 m to 1,000 km.
    """
    positions = _positions(latitude, longitude)
    points = _to_points(*positions)
    bandwidth = _default_bandwidth(points) if bandwidth is None else float(bandwidth)
    _check_limits(bandwidth, max_cells)
    kernels = _Kernels(positions, points, bandwidth / EARTH_RADIUS)
    grid, keys, complete = _choose_cells(kernels, max_cells)
    centres = _to_points(*grid.centres(keys))
    density = kernels.density(centres)
    drawn = density >= kernels.peak * exp(-(_DRAWN**2) / 2)
    summits = _summits(centres[drawn], density[drawn], grid.side)
    spots = _hot_spots(kernels.climb(summits), kernels, points)
    return Surface(bandwidth, grid.cells(keys[drawn], density[drawn]), spots, complete)


def geojson_features(
    surface: Surface,
    properties: Properties | None = None,
    describe: Callable[[HotSpot], Properties] | None = None,
) -> Iterator[dict[str, object]]:
    """Give an RFC 7946 Polygon for each cell, then a Point for each hot spot.

    Every feature gets `properties`, and a hot spot also what `describe` says of it.
    """
    shared = {"bandwidth_m": round(surface.bandwidth, 1), **(properties or {})}
    cells = zip(surface.cells.bounds.round(6).tolist(), surface.cells.density.tolist(), strict=True)
    for (west, south, east, north), density in cells:
        ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
        yield _feature("Polygon", [ring], density, {"kind": "cell", **shared})
    for rank, spot in enumerate(surface.hot_spots, 1):
        own = {"kind": "hot_spot", "rank": rank, "posts": spot.posts, **shared}
        position = [round(spot.longitude, 6), round(spot.latitude, 6)]
        yield _feature(
            "Point", position, spot.density, own | dict(describe(spot) if describe else {})
        )


def _feature(
    shape: str, coordinates: object, density: float, properties: Properties
) -> dict[str, object]:
    return {
        "type": "Feature",
        "geometry": {"type": shape, "coordinates": coordinates},
        "properties": {"density": float(f"{density:.4g}"), **properties},
    }


class _Grid:
    """Rows of latitude, each cut into as many columns as keeps its cells square. All in radians."""

    def __init__(self, side: float) -> None:
        self._rows = ceil(pi / side)
        self._stride = 2 * self._rows + 1  # a cell's key is row × stride + column
        self.side = pi / self._rows

    def keys(self, latitude: Floats, longitude: Floats) -> Integers:
        row = np.minimum(((latitude + pi / 2) / self.side).astype(np.int64), self._rows - 1)
        columns = self._columns(row)
        column = ((longitude + pi) / (2 * pi) * columns).astype(np.int64) % columns
        keys: Integers = row * self._stride + column
        return keys

    def centres(self, keys: Integers) -> tuple[Floats, Floats]:
        row, column = np.divmod(keys, self._stride)
        return self._latitude(row), (column + 0.5) / self._columns(row) * 2 * pi - pi

    def around(self, keys: Integers, radius: float) -> Integers:
        """Give, for each cell in turn, the cells whose centres lie within `radius` of its own."""
        steps = int(radius / self.side)
        rows = (keys // self._stride)[:, None] + np.arange(-steps, steps + 1)
        on_globe = (rows >= 0) & (rows < self._rows)
        latitude, longitude = self.centres(keys[on_globe.nonzero()[0]])
        row = rows[on_globe]
        columns, other = self._columns(row), self._latitude(row)
        # The haversine formula, solved for the difference in longitude.
        spare = sin(radius / 2) ** 2 - np.sin((other - latitude) / 2) ** 2
        turns = np.arcsin(np.sqrt((spare / np.cos(latitude) / np.cos(other)).clip(0, 1))) / pi
        middle = (longitude + pi) / (2 * pi) * columns - 0.5
        first = np.ceil(middle - turns * columns).astype(np.int64)
        counts = (np.floor(middle + turns * columns).astype(np.int64) - first + 1).clip(0, columns)
        column = np.arange(counts.sum()) + (first + counts - counts.cumsum()).repeat(counts)
        near: Integers = row.repeat(counts) * self._stride + column % columns.repeat(counts)
        return near

    def cells(self, keys: Integers, density: Floats) -> Cells:
        row, column = np.divmod(keys, self._stride)
        columns = self._columns(row)
        west, east = ((column + edge) / columns * 360 - 180 for edge in (0, 1))
        south, north = ((row + edge) / self._rows * 180 - 90 for edge in (0, 1))
        band = 2 * np.cos(self._latitude(row)) * sin(self.side / 2)
        area = 2 * pi * (EARTH_RADIUS / 1000) ** 2 * band / columns
        bounds = np.column_stack([west, south, east, north])
        return Cells((south + north) / 2, (west + east) / 2, bounds, area, density)

    def _latitude(self, row: Integers) -> Floats:
        return (row + 0.5) * self.side - pi / 2

    def _columns(self, row: Integers) -> Integers:
        columns: Integers = np.rint(2 * self._rows * np.cos(self._latitude(row))).astype(np.int64)
        return columns


class _Kernels:
    """Posts gathered into small bins, so that the work at one place is bounded however busy."""

    def __init__(self, positions: tuple[Floats, Floats], points: Floats, width: float) -> None:
        _, bins = np.unique(_Grid(_BIN_SIDE * width).keys(*positions), return_inverse=True)
        self.width = width
        """The bandwidth in radians."""
        self.peak = 1 / (2 * pi * (width * EARTH_RADIUS / 1000) ** 2)
        """The density at a lone post."""
        self.counts = np.bincount(bins)
        self.centres = _unit(np.column_stack([np.bincount(bins, axis) for axis in points.T]))
        self._tree = _tree(self.centres)

    def density(self, places: Floats) -> Floats:
        density = np.zeros(len(places))
        for start in range(0, len(places), _CHUNK):
            chunk = places[start : start + _CHUNK]
            place, _, weight = self._weights(chunk)
            density[start : start + _CHUNK] = np.bincount(place, weight, len(chunk))
        return density * self.peak

    def climb(self, places: Floats) -> Floats:
        """Move each place to the local maximum above it, by mean shift."""
        places, moving = places.copy(), np.arange(len(places))
        for _ in range(_MOST_STEPS):
            if not len(moving):
                break
            place, bins, weight = self._weights(places[moving])
            sums = [np.bincount(place, weight * axis[bins]) for axis in self.centres.T]
            shifted = _unit(np.column_stack(sums))
            steps = np.linalg.norm(shifted - places[moving], axis=1)
            places[moving] = shifted
            moving = moving[steps > _SETTLED * self.width]
        return places

    def _weights(self, places: Floats) -> tuple[Integers, Integers, Floats]:
        """Give each pair of a place and a bin near it, and what the bin adds there."""
        limit = _chord(_SUMMED * self.width)
        pairs = _tree(places).sparse_distance_matrix(self._tree, limit, output_type="ndarray")
        distance = 2 * np.arcsin(pairs["v"] / 2) / self.width
        return pairs["i"], pairs["j"], self.counts[pairs["j"]] * np.exp(-(distance**2) / 2)


def _choose_cells(kernels: _Kernels, limit: int) -> tuple[_Grid, Integers, bool]:
    """Give the finest grid on which the cells near posts are few enough, and whether all fit."""
    positions = _to_positions(kernels.centres)
    _, blocks = np.unique(_Grid(_DRAWN * kernels.width).keys(*positions), return_inverse=True)
    busiest_first = np.lexsort((blocks, -np.bincount(blocks, kernels.counts)[blocks]))
    for side in _CELL_SIDES:
        grid = _Grid(side * kernels.width)
        occupied = _distinct(grid.keys(*positions)[busiest_first])
        keys = _spread(grid, occupied, _DRAWN * kernels.width + grid.side * 0.75, limit)
        if len(keys) <= limit:
            break
    return grid, np.sort(keys[:limit]), len(keys) <= limit


def _spread(grid: _Grid, occupied: Integers, radius: float, limit: int) -> Integers:
    """Give the cells around the occupied ones, in their order, stopping once past `limit`."""
    keys = occupied[:0]
    for start in range(0, len(occupied), _CHUNK):
        keys = _distinct(np.append(keys, grid.around(occupied[start : start + _CHUNK], radius)))
        if len(keys) > limit:
            break
    return keys


def _summits(centres: Floats, density: Floats, side: float) -> Floats:
    """Give the highest of the cells that have no higher neighbour."""
    first, second = _tree(centres).query_pairs(1.6 * side, output_type="ndarray").T
    lower = np.where(density[first] < density[second], first, second)
    summits = np.setdiff1d(np.arange(len(centres)), lower)
    # Some will prove to be lone posts, or to lie on one hill.
    highest: Floats = centres[summits[np.argsort(-density[summits])[: 4 * MAX_HOT_SPOTS]]]
    return highest


def _hot_spots(maxima: Floats, kernels: _Kernels, points: Floats) -> tuple[HotSpot, ...]:
    """Keep the maxima with company in reach, and no higher one within a bandwidth."""
    density, tree = kernels.density(maxima), _tree(points)
    latitude, longitude = np.degrees(_to_positions(maxima)).tolist()
    spots: dict[int, HotSpot] = {}
    for at in np.argsort(-density, kind="stable").tolist():
        if (np.linalg.norm(maxima[list(spots)] - maxima[at], axis=1) < kernels.width).any():
            continue
        near = tree.query_ball_point(maxima[at], _chord(REACH * kernels.width))
        if len(near) > 1:
            spots[at] = HotSpot(latitude[at], longitude[at], float(density[at]), np.sort(near))
        if len(spots) == MAX_HOT_SPOTS:
            break
    return tuple(spots.values())


def _default_bandwidth(points: Floats) -> float:
    """Apply Scott's rule to a spread read from near neighbours, which far posts do not move."""
    least, most = _DEFAULT_BANDWIDTHS
    if len(points) < 2:
        return float(least)
    size = min(len(points), _SAMPLE)
    sample = np.random.default_rng(0).choice(points, size, replace=False)
    neighbours = isqrt(size)
    distances, _ = _tree(sample).query(sample, [neighbours + 1])
    # In a normal cloud, the median post has k of n others within 2σ√(k/n).
    spread = np.median(distances) * EARTH_RADIUS * (size / neighbours) ** 0.5 / 2
    return float(np.clip(spread * len(points) ** (-1 / 6), least, most))


def _positions(latitude: ArrayLike, longitude: ArrayLike) -> tuple[Floats, Floats]:
    north, east = np.asarray(latitude, float), np.asarray(longitude, float)
    if north.ndim != 1 or north.shape != east.shape:
        raise ModelError("The latitudes and longitudes do not pair up; give one of each a post.")
    if len(bad := np.flatnonzero(~((abs(north) <= 90) & (abs(east) <= 180)))):
        raise ModelError(
            f"Latitude {north[bad[0]]} and longitude {east[bad[0]]} are not on the globe; "
            "check their order, and leave out posts without a position."
        )
    return np.radians(north), np.radians(east)


def _check_limits(bandwidth: float, max_cells: int) -> None:
    least, most = _BANDWIDTHS
    if not least <= bandwidth <= most:
        raise ModelError(
            f"A bandwidth of {bandwidth:g} m is out of range; give {least} to {most:,} metres."
        )
    if max_cells < 100:
        raise ModelError(f"{max_cells} cells cannot hold even one post; allow at least 100.")


def _to_points(latitude: Floats, longitude: Floats) -> Floats:
    """Give unit vectors, among which the antimeridian and the poles are nothing special."""
    radius = np.cos(latitude)
    return np.column_stack(
        [radius * np.cos(longitude), radius * np.sin(longitude), np.sin(latitude)]
    )


def _to_positions(points: Floats) -> tuple[Floats, Floats]:
    x, y, z = points.T
    return np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)


def _unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return scaled


def _chord(angle: float) -> float:
    return 2 * sin(angle / 2)


def _tree(points: Floats) -> KDTree:
    return KDTree(points, balanced_tree=False)  # splitting at medians is slow on repeated points


def _distinct(keys: Integers) -> Integers:
    """Drop repeats, keeping the order."""
    return keys[np.sort(np.unique(keys, return_index=True)[1])]
