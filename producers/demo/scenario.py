"""Compose the demo's posts from the storylines in the TOML files beside this module.

The text is synthetic and model-written. `feed.toml` describes the data format and who posts;
each file in `storylines/` says what is said, when and where.
"""

import json
import math
import random
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib.resources import files
from typing import Any

from producers.lines import Record

_SLICES = 96  # steps in which a phase's time curve is sampled
_KM_PER_DEGREE = 111.2
_GEOTAG_SHARE = 1 / 3
_EMOTICON_SHARE = 0.4
_REPOST_SHARE = 0.07
_BARE_REPOST = "转发微博"


@dataclass(frozen=True)
class _Voice:
    """A kind of account: its (author, region) pairs and how much attention they draw."""

    accounts: list[tuple[str, str]]
    local: bool
    reach: float


@dataclass(frozen=True)
class _Phase:
    """One stretch of a storyline in one voice and mood. `feed.toml` explains the fields."""

    start: datetime
    end: datetime
    posts: int
    voice: str
    leads: str
    tails: str = ""
    curve: Sequence[float] = (1, 1)
    days: int = 1
    hashtags: Sequence[str] = ()
    hashtag_share: float = 0.5
    emoticons: Sequence[str] = ()
    replies: Sequence[str] = ()
    place: Sequence[float] = ()


def records() -> list[Record]:
    """Give the scenario as the lines of a file."""
    lines = (json.dumps(post).encode() for post in scenario())
    return [Record(f"demo:{number}", line) for number, line in enumerate(lines, 1)]


def scenario(seed: int = 0) -> list[dict[str, object]]:
    """Return about 3,500 posts in time order; the same seed gives the same posts.

    The seed varies wording, authors and exact times, never the plot. A post's id starts with
    its storyline's name, so a test can check what the pipeline made of each story.
    """
    rng = random.Random(seed)
    folder = files("producers.demo")
    feed = tomllib.loads((folder / "feed.toml").read_text(encoding="utf-8"))
    voices = _voices(feed["voices"], rng)
    posts: list[dict[str, object]] = []
    for file in sorted((folder / "storylines").iterdir(), key=lambda file: file.name):
        if not file.name.endswith(".toml"):
            continue
        story = tomllib.loads(file.read_text(encoding="utf-8"))
        for number, table in enumerate(story["phase"], start=1):
            phase = _Phase(**(story["defaults"] | table))
            prefix = f"{file.name.removesuffix('.toml')}-{number:02d}"
            posts += _posts(prefix, phase, voices[phase.voice], feed["rhythm"], rng)
    # The sort is stable, so a repost never overtakes a parent from the same second.
    return sorted(posts, key=lambda post: str(post["created_at"]))


def _voices(tables: dict[str, Any], rng: random.Random) -> dict[str, _Voice]:
    """Give each voice its own accounts, and each account one region for good."""
    total = sum(table["accounts"] for table in tables.values())
    numbers = rng.sample(range(1, total + 1), total)
    voices = {}
    for name, table in tables.items():
        weights = table["regions"]
        regions = rng.choices(list(weights), list(weights.values()), k=table["accounts"])
        accounts = [(f"demo-user-{numbers.pop():04d}", region) for region in regions]
        voices[name] = _Voice(accounts, table.get("local", False), table.get("reach", 1))
    return voices


def _posts(
    prefix: str, phase: _Phase, voice: _Voice, rhythm: list[float], rng: random.Random
) -> list[dict[str, object]]:
    posts: list[dict[str, object]] = []
    originals: list[dict[str, object]] = []
    bodies = _bodies(phase, rng)
    authors = rng.sample(voice.accounts, phase.posts)
    for time, (author, region) in zip(_times(phase, rhythm, rng), authors, strict=True):
        post: dict[str, object] = {
            "id": f"{prefix}-{len(posts) + 1:03d}",
            "source": "demo",
            "created_at": time.isoformat(timespec="seconds"),
            "author": author,
            "region": region,
        }
        if originals and phase.replies and rng.random() < _REPOST_SHARE:
            post |= _repost(rng.choice(originals), phase, rng) | _engagement(1, rng)
        else:
            post |= {"text": _decorate(next(bodies), phase, rng)} | _engagement(voice.reach, rng)
            originals.append(post)
        if voice.local and phase.place and rng.random() < _GEOTAG_SHARE:
            post |= _point(phase.place, rng)
        posts.append(post)
    return posts


def _times(phase: _Phase, rhythm: list[float], rng: random.Random) -> list[datetime]:
    """Draw sorted times from the phase's curve, damped at the hours when people sleep."""
    step = (phase.end - phase.start) / _SLICES
    weights = []
    for index in range(_SLICES):
        knot, fraction = divmod((index + 0.5) / _SLICES * (len(phase.curve) - 1), 1)
        height = phase.curve[int(knot)] * (1 - fraction) + phase.curve[int(knot) + 1] * fraction
        weights.append(height * rhythm[(phase.start + step * index).hour])
    return sorted(
        phase.start + step * (index + rng.random()) + timedelta(days=rng.randrange(phase.days))
        for index in rng.choices(range(_SLICES), weights, k=phase.posts)
    )


def _bodies(phase: _Phase, rng: random.Random) -> Iterator[str]:
    """Deal lead-and-tail pairs like cards, so none repeats until the deck runs out."""
    deck = phase.leads.splitlines()
    deck += [
        lead + ("" if lead[-1] in "。！？…" else "。") + tail
        for lead in deck
        for tail in phase.tails.splitlines()
    ]
    while True:
        rng.shuffle(deck)
        yield from deck


def _decorate(body: str, phase: _Phase, rng: random.Random) -> str:
    if phase.emoticons and rng.random() < _EMOTICON_SHARE:
        body += rng.choice(phase.emoticons) * rng.choice((1, 1, 1, 2, 3))
    if not phase.hashtags or rng.random() >= phase.hashtag_share:
        return body
    count = min(rng.choice((1, 1, 1, 2)), len(phase.hashtags))
    tags = " ".join(f"#{tag}#" for tag in rng.sample(phase.hashtags, count))
    return f"{tags} {body}" if rng.random() < 0.5 else f"{body} {tags}"


def _repost(parent: dict[str, object], phase: _Phase, rng: random.Random) -> dict[str, object]:
    reply = rng.choice((_BARE_REPOST, *phase.replies))
    text = reply if reply == _BARE_REPOST else f"{reply}//@{parent['author']}:{parent['text']}"
    return {"text": text, "parent_id": parent["id"]}


def _engagement(reach: float, rng: random.Random) -> dict[str, object]:
    """Draw heavy-tailed counts: most posts get a like or two, and a few get thousands."""
    attention = reach * rng.lognormvariate(0.3, 1.7)
    return {
        "likes": int(attention),
        "reposts": int(attention * rng.uniform(0, 0.3)),
        "comments": int(attention * rng.uniform(0.05, 0.5)),
    }


def _point(place: Sequence[float], rng: random.Random) -> dict[str, object]:
    """Scatter around a centre, never beyond the radius, which keeps the point on land."""
    lat, lon, radius_km = place
    distance = rng.triangular(0, radius_km, radius_km / 3) / _KM_PER_DEGREE
    bearing = rng.uniform(0, math.tau)
    return {
        "lat": round(lat + distance * math.cos(bearing), 4),
        "lon": round(lon + distance * math.sin(bearing) / math.cos(math.radians(lat)), 4),
    }
