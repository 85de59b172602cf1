"""Density surfaces and hot spots as GeoJSON: a layer for all posts, and one for each topic."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from msgspec import json

from models.text.speech import word_class
from models.trends.density import HotSpot, estimate, geojson_features
from stream_app.jobs.fitting import DMMOT
from stream_app.names import topic_name
from stream_app.store.queries import Queries

if TYPE_CHECKING:
    from stream_app.studies.topics import TopicStudy

MOST_TOPICS = 30
_LEAST_POSTS = 3
_TOPIC_CELLS = 20_000
_DESCRIBED = 500  # posts of a hot spot that its words are drawn from


class Place(NamedTuple):
    """A post with coordinates."""

    lat: float
    lon: float
    words: Sequence[str]


@dataclass(frozen=True)
class Layer:
    """`properties` go on each of its features. Their `topic` is None for all of a watch's posts."""

    properties: dict[str, object]
    places: Sequence[Place]


def store_layers(queries: Queries, only: str | None) -> Iterator[Layer]:
    for watch, number in queries.watches(only).items():
        words = queries.findings(number).topic_words(DMMOT)
        located = (post for post in queries.features(number) if post.lat is not None)
        places = ((p.dmmot_topic, Place(p.lat, p.lon, p.words.split()[:20])) for p in located)
        for topic, own in _by_topic(places):
            name = topic and topic_name(watch, topic, DMMOT)
            yield Layer(
                {"watch": watch, "topic": name, "topic_words": words.get(topic or 0, [])[:5]}, own
            )


def study_layers(study: TopicStudy) -> Iterator[Layer]:
    places = (
        (topic.number if topic else None, Place(document.lat, document.lon, document.words))
        for document, topic, _ in study.assignments()
        if document.lat is not None and document.lon is not None
    )
    for topic, own in _by_topic(places):
        words = study.topics[topic - 1].words[:5] if topic else ()
        yield Layer({"topic": topic, "topic_words": words}, own)


def _by_topic(
    places: Iterable[tuple[int | None, Place]],
) -> Iterator[tuple[int | None, list[Place]]]:
    groups = defaultdict(list)
    for topic, place in places:
        groups[topic].append(place)
    if groups:
        yield None, [*chain.from_iterable(groups.values())]
    large = [topic for topic in groups if topic and len(groups[topic]) >= _LEAST_POSTS]
    for topic in sorted(large, key=lambda topic: -len(groups[topic]))[:MOST_TOPICS]:
        yield topic, groups[topic]


def write_map(
    file: BinaryIO, layers: Iterable[Layer], bandwidth: float | None, note: Callable[[str], None]
) -> None:
    file.write(b'{"type":"FeatureCollection","features":[')
    separator = b"\n"
    for feature in features(layers, bandwidth, note):
        file.write(separator + json.encode(feature))
        separator = b",\n"
    file.write(b"\n]}\n")
    if separator == b"\n":
        note("No post has `lat` and `lon`, so the map is empty.")


def features(
    layers: Iterable[Layer], bandwidth: float | None, note: Callable[[str], None]
) -> Iterator[dict[str, object]]:
    """Topics take the bandwidth of the layer of all posts, so that their surfaces compare."""
    shared = bandwidth
    for layer in layers:
        lats, lons, _ = zip(*layer.places, strict=True)
        if layer.properties["topic"] is None:
            surface = estimate(lats, lons, bandwidth)
            shared = surface.bandwidth
        else:
            surface = estimate(lats, lons, shared, _TOPIC_CELLS)
        if not surface.complete:
            name = layer.properties["topic"] or "all posts"
            note(f"The surface of {name} leaves out its sparsest places; raise --bandwidth.")
        yield from geojson_features(surface, layer.properties, partial(_describe, layer.places))


def spot_words(places: Sequence[Place], spot: HotSpot) -> list[str]:
    """Give the words that most of a hot spot's posts share."""
    sample = spot.indices[:: spot.posts // _DESCRIBED + 1]
    held = Counter(word for at in sample for word in dict.fromkeys(places[at].words))
    telling = (w for w, posts in held.most_common(40) if posts > 1 and len(w) > 1)
    return [word for word in telling if word_class(word) != "other"][:5]


def _describe(places: Sequence[Place], spot: HotSpot) -> dict[str, object]:
    return {"words": spot_words(places, spot)}
