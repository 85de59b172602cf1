"""The monitor's analysis and clustering over a whole collection, with no store."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from models.text.cleaning import clean
from stream_app.pipeline.analysis import Analyser, Analysis
from stream_app.pipeline.clock import Clock
from stream_app.pipeline.enrich import BATCH

if TYPE_CHECKING:
    from models.events.single_pass import PostFeatures, SinglePass


def analyse_all(analyser: Analyser, texts: Sequence[str], threads: int) -> Iterator[Analysis]:
    def analyse(start: int) -> list[Analysis]:
        return analyser.analyse([clean(text) for text in texts[start : start + BATCH]])

    with ThreadPoolExecutor(threads) as pool:
        for analyses in pool.map(analyse, range(0, len(texts), BATCH)):
            yield from analyses


def final_events(clusterer: SinglePass, posts: Sequence[PostFeatures]) -> list[int]:
    """Cluster a whole stream, and give each post's last event. A post in none stands alone."""
    clock = Clock()
    watermarks = [clock.advance(post.created_at, 0, at) for at, post in enumerate(posts, 1)]
    events = clusterer.add(posts, watermarks).events_after_merges()
    return [event or -at for at, event in enumerate(events, 1)]
