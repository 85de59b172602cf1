"""Provinces and coordinates."""

import re
from typing import Annotated

from fastapi import APIRouter, Query

from producers.regions import PROVINCES
from stream_app.console.map_figures import Measure
from stream_app.console.places import Density, Region, density
from stream_app.console.problems import Problem
from stream_app.console.routing import view
from stream_app.console.scope import Scope
from stream_app.console.shapes import Counts, View
from stream_app.store.search_filter import Box
from stream_app.store.subjects import Subjects

router = APIRouter(tags=["map"])

_DEGREES = r"-?[0-9]{1,3}(\.[0-9]{1,20})?"
_REGIONS = 300


class MapView(View):
    measure: Measure
    regions: list[Region]
    """The largest first, and at most 300."""
    no_region: Counts
    density: Density | None
    """None if no post of the period has coordinates."""


def regions(scope: Scope, measure: Measure = "posts") -> MapView:
    sums = Subjects(scope.connection, scope.watch_id).regions(scope.period)
    unknown = Counts.of(sums.pop("", ()))
    found = [
        Region(name=name, province=name in PROVINCES, **dict(Counts.of(own)))
        for name, own in [*sums.items()][:_REGIONS]
    ]
    return MapView(measure=measure, regions=found, no_region=unknown, density=None)


@view(router, "/map", "map.html", period="7d", hourly=True)
def places(
    scope: Scope,
    measure: Annotated[Measure, Query(description="What shades the page's tiles.")] = "posts",
    topic: Annotated[str, Query(max_length=128, description="Draw this DMMOT topic.")] = "",
    box: Annotated[
        str,
        Query(
            pattern=rf"^({_DEGREES}(,{_DEGREES}){{3}})?$", description="West, south, east, north."
        ),
    ] = "",
) -> MapView:
    """Posts by region, and the density of those that have coordinates.

    `topic` and `box` apply to the density alone.
    """
    named = re.fullmatch(rf"{re.escape(scope.watch)}-d([1-9][0-9]{{0,17}})", topic)
    if topic and not named:
        raise Problem(404, "topics.unknown", id=topic)
    frame = Box(*map(float, box.split(","))) if box else None
    if frame and not (
        -360 <= frame.west < frame.east <= 360 and -180 <= frame.south < frame.north <= 180
    ):
        raise Problem(400, "map.bad_box")
    surface = density(scope, int(named[1]) if named else None, frame)
    return regions(scope, measure).model_copy(update={"density": surface})
