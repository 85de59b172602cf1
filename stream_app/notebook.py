"""The Python API: the monitor's own models, on texts in memory, storing nothing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from models.encoder.folder import LABELS
from models.encoder.vectors import unit
from models.text.cleaning import clean
from models.text.copies import fingerprint
from producers.errors import RejectError
from producers.post import MAX_TEXT_CHARACTERS
from producers.times import parse_time
from stream_app.pipeline.analysis import Analyser, Analysis, segmenter
from stream_app.pipeline.offline import analyse_all, final_events
from stream_app.pipeline.windows import milliseconds
from stream_app.settings import Settings, TextSettings, load_settings

Post = str | Mapping[str, object]
"""A text, or a mapping with `text` and perhaps `created_at`."""
Config = str | PathLike[str] | None

_DESCRIBED = 200


@dataclass(frozen=True)
class Sentence:
    text: str
    sentiment: str
    score: float


@dataclass(frozen=True)
class Reading:
    """An `unscored` text has no score, no probabilities and a vector of zeros."""

    text: str
    sentiment: str
    score: float | None
    probabilities: dict[str, float]
    sentences: tuple[Sentence, ...]
    words: tuple[str, ...]
    vector: NDArray[np.float32] = field(repr=False, compare=False)


@dataclass(frozen=True)
class Event:
    """`posts` are positions in the input."""

    title: str
    keywords: tuple[str, ...]
    posts: tuple[int, ...]


@dataclass(frozen=True)
class Topic:
    """`posts` are positions in the input."""

    words: tuple[str, ...]
    posts: tuple[int, ...]


def analyse(posts: Iterable[Post], config: Config = None) -> list[Reading]:
    """Give each post's sentiment, sentences, content words and vector."""
    settings = _settings(config)
    texts = [_text(at, post) for at, post in enumerate(_listed(posts))]
    found, dimensions = _run(texts, settings)
    return [_reading(*pair, dimensions) for pair in zip(texts, found, strict=True)]


def cluster(posts: Iterable[Post], config: Config = None) -> list[Event]:
    """Group posts into events, in time order, and give the largest first."""
    from models.events.description import Member, describe
    from models.events.single_pass import PostFeatures, SinglePass

    settings = _settings(config)
    texts, times = _texts_and_times(posts, settings)
    (found, dimensions), moments = _run(texts, settings), times or [0] * len(texts)
    order = sorted(range(len(texts)), key=moments.__getitem__)
    features = [
        PostFeatures(moment, a.words, a.hashtags, a.verdict.vector, a.fingerprint)
        for moment, a in zip(moments, found, strict=True)
    ]
    clusterer, groups = SinglePass(dimensions, settings.events.parameters()), defaultdict(list)
    for at, event in zip(order, final_events(clusterer, [features[n] for n in order]), strict=True):
        if event > 0:
            groups[event].append(at)
    events = []
    for members in sorted(groups.values(), key=len, reverse=True):
        sample = members[:: len(members) // _DESCRIBED + 1]
        told = describe([Member(texts[at], *features[at][1:4]) for at in sample])
        events.append(Event(told.title, told.keywords, tuple(members)))
    return events


def fit_topics(
    posts: Iterable[Post], model: str = "ktf-btm", k: int | None = None, config: Config = None
) -> list[Topic]:
    """Fit a topic model, and give the largest topic first. With no `k`, it is chosen."""
    from models.topics.interface import MAX_TOPICS
    from stream_app.studies.documents import Document
    from stream_app.studies.topics import MODELS, TopicStudy

    if model not in MODELS:
        raise ValueError(f"`model` must be one of {', '.join(MODELS)}.")
    if k is not None and not 1 <= k <= MAX_TOPICS:
        raise ValueError(f"`k` must be from 1 to {MAX_TOPICS}.")
    settings = _settings(config)
    texts, times = _texts_and_times(posts, settings)
    words = segmenter(settings).post_words
    documents = [
        Document(str(at), "", times[at] if times else None, words(p), fingerprint(p), None, None)
        for at, p in enumerate(map(clean, texts))
    ]
    if not any(document.words for document in documents):
        return []
    sampler = replace(MODELS[model], k=k or MODELS[model].k)
    study = TopicStudy.run(documents, sampler, k is None, settings.topics.folded_synonyms())
    return [
        Topic(topic.words, tuple(np.flatnonzero(study.numbers == topic.number).tolist()))
        for topic in study.topics
    ]


def _settings(config: Config) -> Settings:
    return load_settings(None if config is None else Path(config))


def _run(texts: list[str], settings: Settings) -> tuple[list[Analysis], int]:
    """Give the analyses, and the length of a vector. The user's own files are read each time."""
    bundled = settings.model is None and settings.text == TextSettings()
    analyser = _bundled(settings.device) if bundled else Analyser(settings)
    found = list(analyse_all(analyser, texts, settings.thread_count()))
    return found, analyser.manifest.shape.dimensions


@cache
def _bundled(device: str) -> Analyser:
    return Analyser(Settings.model_construct(device=device))


def _listed(posts: Iterable[Post]) -> list[Post]:
    if isinstance(posts, str | Mapping) or hasattr(posts, "columns"):
        raise TypeError('Give a list of posts; for a data frame, give `frame.to_dict("records")`.')
    return list(posts)


def _text(at: int, post: Post) -> str:
    if isinstance(post, Mapping) and "text" not in post:
        raise ValueError(f"Post {at} has no `text`.")
    text = post["text"] if isinstance(post, Mapping) else post
    if text is None or text != text:  # a data frame's empty cell is NaN
        return ""
    if len(str(text)) > MAX_TEXT_CHARACTERS:
        raise ValueError(f"Post {at} is over {MAX_TEXT_CHARACTERS:,} characters.")
    return str(text)


def _texts_and_times(posts: Iterable[Post], settings: Settings) -> tuple[list[str], list[int]]:
    """Give a time in epoch milliseconds for every post, or for none."""
    listed, times = _listed(posts), []
    written = [post.get("created_at") if isinstance(post, Mapping) else None for post in listed]
    for at, time in enumerate(written if any(written) else ()):
        try:
            moment, _ = parse_time(time and str(time), settings.timezone)
        except RejectError as error:
            raise ValueError(f"Post {at}: {error}.") from None
        times.append(milliseconds(moment))
    return [_text(at, post) for at, post in enumerate(listed)], times


def _reading(text: str, analysis: Analysis, dimensions: int) -> Reading:
    verdict = analysis.verdict
    shares = verdict.per_mille
    return Reading(
        text,
        verdict.label,
        (shares[2] - shares[0]) / 1000 if shares else None,
        {label: share / 1000 for label, share in zip(LABELS, shares, strict=False)},
        tuple(
            Sentence(text[start:end], LABELS[tag], (positive - negative) / 1000)
            for start, end, tag, negative, _, positive in verdict.sentences
        ),
        tuple(analysis.words.split()),
        unit(np.frombuffer(verdict.vector or bytes(dimensions), np.int8)),
    )
