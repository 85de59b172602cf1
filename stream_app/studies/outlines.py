"""The lines of a user's GeoJSON file: coasts, borders, districts or roads."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import DecodeError, Meta, Struct, json
from numpy.typing import NDArray

from stream_app.errors import ServiceError

MAX_BYTES = 32 << 20

Outline = NDArray[np.float64]
"""Rows of a longitude and a latitude."""

_Line = list[Annotated[tuple[float, ...], Meta(min_length=2)]]


class Point(Struct, tag=True):
    """It has no line to draw."""


class MultiPoint(Point):
    pass


class LineString(Struct, tag=True):
    coordinates: _Line


class Polygon(Struct, tag=True):
    coordinates: list[_Line]


class MultiLineString(Polygon):
    pass


class MultiPolygon(Struct, tag=True):
    coordinates: list[list[_Line]]


class GeometryCollection(Struct, tag=True):
    geometries: list[_Geometry]


class Feature(Struct, tag=True):
    geometry: _Geometry | None = None


class FeatureCollection(Struct, tag=True):
    features: list[Feature]


_Geometry = (
    Point | MultiPoint | LineString | MultiLineString | Polygon | MultiPolygon | GeometryCollection
)
_Object = _Geometry | Feature | FeatureCollection


def outlines(file: Path) -> list[Outline]:
    """Read the file, or recall it if it has not changed. Raises ServiceError."""
    try:
        status = file.stat()
        if status.st_size > MAX_BYTES:
            raise ServiceError(f"{file} is over {MAX_BYTES >> 20} MB; simplify its lines.")
        return _read(file, status.st_mtime_ns)
    except OSError as error:
        raise ServiceError(f"{file} cannot be read: {error.strerror}.") from None


@lru_cache(maxsize=1)
def _read(file: Path, _version: int) -> list[Outline]:
    try:
        # Only numbers are read, so names in any encoding do no harm.
        found = json.decode(file.read_text("utf-8-sig", "replace"), type=_Object)
    except (DecodeError, RecursionError) as error:
        raise ServiceError(f"{file} is not GeoJSON: {error}.") from None
    lines = [np.array([point[:2] for point in line]) for line in _lines(found) if line[1:]]
    if not lines:
        raise ServiceError(f"{file} has no line or polygon to draw.")
    if any((abs(line) > (360, 90)).any() for line in lines):
        raise ServiceError(f"{file} is not in degrees; save it with longitude, then latitude.")
    return lines


def _lines(shape: _Object | None) -> Iterator[_Line]:
    match shape:
        case LineString(line):
            yield line
        case Polygon(lines):
            yield from lines
        case MultiPolygon(polygons):
            yield from (ring for rings in polygons for ring in rings)
        case Feature(geometry):
            yield from _lines(geometry)
        case GeometryCollection(parts) | FeatureCollection(parts):
            yield from (line for part in parts for line in _lines(part))
