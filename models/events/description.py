"""An event's title, keywords and representative post, all drawn from its own posts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log, sqrt
from typing import Any, NamedTuple

import numpy as np

from models.encoder.vectors import unit
from models.events.terms import specificity, word_shares
from models.events.titles import without_tolls
from models.text.cleaning import fold, strip_markup, without_hashtags, written_hashtags

_KEYWORDS = 8
_HASHTAG_ONLY = 0.4  # how much a word counts in a post whose prose lacks it
_LEAST_TITLE, _TITLE_LENGTH = 4, 32
_READ = 300  # characters of a post
_WORDS = 40
_CLAUSE = re.compile(r"[^，,。！!？?；;【】|｜]+[，,]?")


class Member(NamedTuple):
    """A post of the event, with its features as the clusterer reads them."""

    text: str
    words: str
    hashtags: str
    vector: bytes


def members_of(posts: Sequence[Any]) -> list[Member]:
    """Read stored posts, keeping only the commonest `model`'s vectors: others' do not compare."""
    model = Counter(post.model for post in posts).most_common(1)[0][0]
    return [
        Member(p.text, p.words, p.hashtags, p.vector if p.model == model else b"") for p in posts
    ]


@dataclass(frozen=True)
class Description:
    """`representative` is a position among the members."""

    title: str
    keywords: tuple[str, ...]
    representative: int


def describe(members: Sequence[Member]) -> Description:
    """Describe an event from a sample of its posts, preferably without copies."""
    vocabularies, bodies = _read(members)
    order = _by_centrality(members, vocabularies, bodies)
    weights = _word_weights([vocabularies[at] for at in order[: max(10, len(order) // 2)]])
    keywords = _keywords(weights)
    key_weights = {word: weights[word] for word in keywords}
    title = _hashtag_title(members, bodies, key_weights) or _extract(
        [members[at].text for at in order[:8]], key_weights
    )
    return Description(without_tolls(title) or " ".join(keywords[:3]), keywords, order[0])


def rank(members: Sequence[Member]) -> list[int]:
    """Order posts from the most central."""
    return _by_centrality(members, *_read(members))


def _read(members: Sequence[Member]) -> tuple[list[dict[str, float]], list[str]]:
    """Give each post's weighted words, and its prose."""
    bodies = [fold(without_hashtags(member.text[:_READ])).strip() for member in members]
    vocabularies = [
        {word: 1.0 if word in body else _HASHTAG_ONLY for word in member.words.split()[:_WORDS]}
        for member, body in zip(members, bodies, strict=True)
    ]
    return vocabularies, bodies


def _word_weights(vocabularies: Sequence[dict[str, float]]) -> dict[str, float]:
    shares, unlisted = word_shares()
    counts: dict[str, float] = defaultdict(float)
    for words in vocabularies:
        for word, count in words.items():
            counts[word] += count
    return {word: count * -log(shares.get(word, unlisted)) for word, count in counts.items()}


def _by_centrality(
    members: Sequence[Member], vocabularies: Sequence[dict[str, float]], bodies: Sequence[str]
) -> list[int]:
    """Order the posts by mean similarity to the rest, which is the paper's second rule."""
    if len(members) == 1:  # as most events are
        return [0]
    weights = _word_weights(vocabularies)
    scores = np.array([sum(map(weights.__getitem__, v)) / sqrt(len(v) or 1) for v in vocabularies])
    scores /= max(scores.max(), 1e-9)
    if dimensions := max(len(member.vector) for member in members):
        packed = b"".join(member.vector or bytes(dimensions) for member in members)
        vectors = unit(np.frombuffer(packed, np.int8).reshape(-1, dimensions))
        scores += vectors @ unit(vectors.sum(0))
    # A bare hashtag lies very near the centre, and tells a reader nothing more.
    return sorted(range(len(members)), key=lambda at: (len(bodies[at]) < 8, -scores[at]))


def _keywords(weights: dict[str, float]) -> tuple[str, ...]:
    chosen: list[str] = []
    for word in sorted(weights, key=lambda word: -weights[word]):
        if (
            len(word) > 1
            and not word[0].isdigit()
            and not any(word in k or k in word for k in chosen)
        ):
            chosen.append(word)
            if len(chosen) == _KEYWORDS:
                break
    return tuple(chosen)


def _hashtag_title(
    members: Sequence[Member], bodies: Sequence[str], weights: dict[str, float]
) -> str:
    """Give the hashtag that best names the event, among those that the posts' prose bears out."""
    counts = Counter(tag for member in members for tag in member.hashtags.split("#") if tag)
    scores = {}
    for written, count in counts.most_common(12):
        tag = without_tolls(written)
        named = _covered(tag, weights)
        common = count >= 0.05 * len(members) and count >= min(2, len(members))
        if common and named >= 0.1 and 4 <= len(tag) <= 40 and _borne_out(tag, bodies):
            scores[written] = sqrt(count) * named * sqrt(specificity(tag))
    if not scores:
        return ""
    best = max(scores, key=scores.__getitem__)
    example = next(member for member in members if best in member.hashtags.split("#"))
    return written_hashtags(example.text).get(best, best)


def _borne_out(tag: str, bodies: Sequence[str]) -> bool:
    """Say whether the prose repeats half of a hashtag's characters, and each of its figures."""
    needed = max(1, len(bodies) // 50)

    def repeated(part: str) -> bool:
        return sum(part in body for body in bodies) >= needed

    pairs = [at for at in range(len(tag) - 1) if repeated(tag[at : at + 2])]
    characters = {*pairs, *(at + 1 for at in pairs)}
    return 2 * len(characters) >= len(tag) and all(
        map(repeated, re.findall(r"(?<![a-z\d])\d+.?", tag))
    )


def _extract(texts: Sequence[str], weights: dict[str, float]) -> str:
    """Give the run of clauses that holds the most keywords in the fewest characters."""
    runs = [run for text in texts for run in _runs(strip_markup(text[: 2 * _READ])[: _READ // 2])]
    runs = [bare for run in runs if len(bare := without_tolls(run)) >= min(len(run), _LEAST_TITLE)]
    if not runs:  # nothing but hashtags
        return (
            " ".join(written_hashtags(texts[0]).values())[:_TITLE_LENGTH]
            or texts[0][:_TITLE_LENGTH]
        )
    return max(
        runs, key=lambda run: (_covered(run.lower(), weights) + 0.01) / (60 + abs(len(run) - 16))
    )


def _runs(text: str) -> Iterator[str]:
    clauses = list(_CLAUSE.finditer(text))
    for at, first in enumerate(clauses):
        for last in clauses[at : at + 3]:
            run = text[first.start() : last.end()].strip(" ，,：:、~～…—-")
            if len(run) > _TITLE_LENGTH:
                if last is first:
                    yield run[: _TITLE_LENGTH - 1].rstrip() + "…"
                break
            if re.search(r"\w", run):
                yield run
            if last[0][-1] not in "，,":
                break


def _covered(text: str, weights: dict[str, float]) -> float:
    return sum(weight for word, weight in weights.items() if word in text) / (
        sum(weights.values()) or 1
    )
