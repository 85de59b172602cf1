"""The single pass itself, compiled.

No result depends on which slot an event holds or on where a batch ends, so a state that was saved
and restored goes on exactly as the original would have.
"""

from collections.abc import Callable
from math import log, log2, sqrt
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from models.compiled import compiled
from models.events.parameters import Parameters
from models.events.state import (
    EVENT_TERMS,
    GENERATION,
    POST_HASHTAGS,
    POST_TERMS,
    Background,
    Live,
    Posts,
    Query,
)
from models.events.terms import BUCKETS, HASHTAG

_SWEEP_EVERY = 256  # posts between looks for idle events
_GRACE = 1024  # posts for which an event outlives its time, so that an old file still clusters
_LEAST_OVERLAP = 0.03  # the word cosine below which a tiny event's vector is not trusted

# numba would compile a function once more for each constant that is passed to it bare.
_whole = cast(Callable[[int], int], np.int64)


@compiled
def single_pass(
    live: Live,
    background: Background,
    posts: Posts,
    query: Query,
    parameters: Parameters,
    joined: NDArray[np.int64],
    ended: NDArray[np.int64],
) -> int:
    """Fill `joined` with each post's event id, or 0, and give the number of rows put in `ended`.

    Such a row has the fields of an `Ending`.
    """
    events, rows, used = live.events, _whole(0), _whole(0)
    for slot in range(len(events)):
        if events[slot].id:
            used = slot + 1
    for index in range(len(joined)):
        sequence, time = posts.first + index, posts.times[index]
        if sequence % _SWEEP_EVERY == 0:
            for slot in range(used):
                event = events[slot]
                idle = posts.watermarks[index] - event.last_seen > _lifetime(event, parameters)
                if event.id and idle and sequence - event.touched > _GRACE:
                    rows = _end(live, slot, _whole(0), sequence, ended, rows)
        count = _weigh(background, posts, index, query, parameters)
        _learn(background, posts, index, query)
        slot = _best(live, used, query, count, time, _whole(-1), parameters)
        if slot < 0:
            if count == 0:
                continue  # a post without words may join an event, but cannot found one
            slot = _vacancy(live)
            if events[slot].id:
                rows = _end(live, slot, _whole(0), sequence, ended, rows)
            used = max(used, slot + 1)
            events[slot].id, events[slot].merge_at = sequence, 2.0
            events[slot].first_seen = events[slot].last_seen = time
        event = events[slot]
        joined[index] = event.id
        _note(event, 1.0, time, time, sequence, parameters)
        if event.size == 0 or not posts.copies[index]:
            _absorb(live, slot, query, count, 1.0)
        while event.size >= event.merge_at:
            event.merge_at = event.size + min(32.0, event.size / 4)
            count = _centroid(live, slot, query, event.word_norm, event.size, event.vector_norm)
            twin = _best(live, used, query, count, time, slot, parameters)
            if twin >= 0:
                size = events[twin].size
                if size > event.size or (size == event.size and events[twin].id < event.id):
                    slot, twin = twin, slot  # the larger, and then the older, keeps its id
                event, other, one = events[slot], events[twin], np.float32(1)
                _note(
                    event, other.activity, other.first_seen, other.last_seen, sequence, parameters
                )
                _absorb(live, slot, query, _centroid(live, twin, query, one, 1.0, one), other.size)
                rows = _end(live, twin, event.id, sequence, ended, rows)
                event.merge_at = 0.0
    return int(rows)


@compiled
def learn_all(background: Background, posts: Posts, query: Query) -> None:
    """Count posts into the background without clustering them."""
    for index in range(len(posts.times)):
        _learn(background, posts, index, query)


@compiled
def _learn(background: Background, posts: Posts, index: int, query: Query) -> None:
    """Count a post into the background, forgetting the older generation when a new one starts."""
    generation, place = divmod(posts.first + index - 1, GENERATION)
    row, words = generation % 2, posts.words
    if place == 0:
        background.posts[row] = 0
        background.vector_sums[row].fill(0)
        background.word_posts[row].fill(0)
    if posts.copies[index]:
        return
    background.posts[row] += 1
    vector = posts.vectors[index]
    scale = _inverse_norm(vector)
    for axis in range(len(vector)):
        background.vector_sums[row, axis] += vector[axis] * scale
    for at in range(words.starts[index], words.starts[index + 1]):
        query.places[words.terms[at] % BUCKETS] = 1
    for at in range(words.starts[index], words.starts[index + 1]):
        bucket = words.terms[at] % BUCKETS
        background.word_posts[row, bucket] += query.places[bucket]
        query.places[bucket] = 0


@compiled
def link(live: Live, slot: int) -> None:
    """Enter an event's terms in the inverted index."""
    for cell in range(slot * EVENT_TERMS + 1, slot * EVENT_TERMS + 1 + live.events[slot].terms):
        bucket = live.terms[cell] % BUCKETS
        live.onward[cell], live.back[cell] = live.heads[bucket], 0
        live.back[live.heads[bucket]] = cell
        live.heads[bucket] = cell


@compiled
def _unlink(live: Live, slot: int) -> None:
    for cell in range(slot * EVENT_TERMS + 1, slot * EVENT_TERMS + 1 + live.events[slot].terms):
        if live.back[cell]:
            live.onward[live.back[cell]] = live.onward[cell]
        else:
            live.heads[live.terms[cell] % BUCKETS] = live.onward[cell]
        live.back[live.onward[cell]] = live.back[cell]


@compiled
def _weigh(
    background: Background, posts: Posts, index: int, query: Query, parameters: Parameters
) -> int:
    """Put a post's centred unit vector, unit TF-IDF and hashtags in `query`; count the terms."""
    seen = background.posts[0] + background.posts[1] + parameters.prior_posts
    vector, sums = posts.vectors[index], background.vector_sums
    scale = _inverse_norm(vector)
    centring = 1 / seen if scale else 0.0
    for axis in range(len(vector)):
        query.vector[axis] = vector[axis] * scale - (sums[0, axis] + sums[1, axis]) * centring
    scale = _inverse_norm(query.vector)
    for axis in range(len(vector)):
        query.vector[axis] *= scale

    count, words, hashtags = _whole(0), posts.words, posts.hashtags
    for at in range(words.starts[index], words.starts[index + 1]):
        count = _add_term(query, count, words.terms[at], np.float32(1))
    for place in range(count):
        bucket = query.terms[place] % BUCKETS
        query.places[bucket] = 0
        holding = background.word_posts[0, bucket] + background.word_posts[1, bucket]
        share = (holding + parameters.prior_posts * background.prior[bucket]) / (seen + 1)
        query.weights[place] = sqrt(query.weights[place]) * -log(share)
    count = _keep_heaviest(query, count, _whole(POST_TERMS))
    scale = _inverse_norm(query.weights[:count])
    for place in range(count):
        query.weights[place] *= scale
    start = hashtags.starts[index]
    for at in range(start, min(hashtags.starts[index + 1], start + POST_HASHTAGS)):
        query.terms[count] = hashtags.terms[at] | HASHTAG
        query.weights[count] = posts.specificities[at]
        count += 1
    return int(count)


@compiled
def _best(
    live: Live, used: int, query: Query, count: int, time: int, own: int, parameters: Parameters
) -> int:
    """Give the slot that best matches `query`, or -1. `own` is -1 for a post, else a slot."""
    query.word_overlap[:used].fill(0)
    query.hashtag_overlap[:used].fill(0)
    top_hashtag = 0.0
    for place in range(count):
        term = query.terms[place]
        if term & HASHTAG:
            top_hashtag = max(top_hashtag, query.weights[place])
        cell = live.heads[term % BUCKETS]
        while cell:
            if live.terms[cell] == term:
                slot, shared = (cell - 1) // EVENT_TERMS, query.weights[place] * live.weights[cell]
                if term & HASHTAG:
                    query.hashtag_overlap[slot] = max(query.hashtag_overlap[slot], shared)
                else:
                    query.word_overlap[slot] += shared
            cell = live.onward[cell]

    best, best_score = -1, parameters.join_above if own < 0 else parameters.merge_above
    for slot in range(used):
        event = live.events[slot]
        if not event.id or slot == own:
            continue
        words = query.word_overlap[slot] / event.word_norm
        if event.size < 3 and words < _LEAST_OVERLAP:
            continue
        apart = max(time - event.last_seen, event.first_seen - time, 0)
        if apart > _lifetime(event, parameters):
            continue
        product = np.float32(0)
        for axis in range(len(query.vector)):
            product += query.vector[axis] * live.vectors[slot, axis]
        cosine = product / event.vector_norm if product and parameters.vector_weight else words
        blend = words + parameters.vector_weight * (cosine - words)
        score = (blend + sqrt(max(0.0, cosine * words))) / 2
        agreed = sqrt(query.hashtag_overlap[slot] / event.size)
        score += parameters.hashtag_weight * agreed
        if own < 0:
            # A new hashtag gets an event of its own, which merges if it proves the same story.
            unmet = sqrt(top_hashtag * event.top_hashtag / event.size) - agreed
            score -= parameters.conflict_weight * unmet
            recent = event.activity * _decay(apart, parameters)
            score += parameters.activity_weight * log(0.1 + recent)
            score -= parameters.smallness_weight / event.size
        tied = best >= 0 and score == best_score
        if score > best_score or (tied and event.id < live.events[best].id):
            best, best_score = slot, score
    return best


@compiled
def _absorb(live: Live, slot: int, query: Query, count: int, size: float) -> None:
    """Add `query` to a centroid (equation 8)."""
    event, start = live.events[slot], slot * EVENT_TERMS + 1
    event.size += size
    for axis in range(len(query.vector)):
        live.vectors[slot, axis] += query.vector[axis]
    event.vector_norm = 1 / max(_inverse_norm(live.vectors[slot]), 1e-9)
    for place in range(count):
        query.places[query.terms[place] % BUCKETS] = place + 1
    for cell in range(start, start + event.terms):
        count = _add_term(query, count, live.terms[cell], live.weights[cell])
    for place in range(count):
        query.places[query.terms[place] % BUCKETS] = 0
    if count > EVENT_TERMS:  # leave room, so that a new word has time to prove itself
        count = _keep_heaviest(query, count, _whole(EVENT_TERMS * 3 // 4))
    _unlink(live, slot)
    squares, event.top_hashtag = 1e-12, 0.0
    for place in range(count):
        live.terms[start + place] = query.terms[place]
        live.weights[start + place] = query.weights[place]
        if query.terms[place] & HASHTAG:
            event.top_hashtag = max(event.top_hashtag, query.weights[place])
        else:
            squares += query.weights[place] ** 2
    event.terms, event.word_norm = count, sqrt(squares)
    link(live, slot)


@compiled
def _centroid(
    live: Live, slot: int, query: Query, per_word: np.float32, per_tag: float, per_axis: np.float32
) -> int:
    """Put an event's sums in `query`, each part over its own divisor; give the term count."""
    for axis in range(len(query.vector)):
        query.vector[axis] = live.vectors[slot, axis] / per_axis
    for place in range(live.events[slot].terms):
        cell = slot * EVENT_TERMS + 1 + place
        query.terms[place] = live.terms[cell]
        query.weights[place] = live.weights[cell] / (
            per_tag if live.terms[cell] & HASHTAG else per_word
        )
    return int(live.events[slot].terms)


@compiled
def _note(
    event: Any, activity: float, first: int, last: int, sequence: int, parameters: Parameters
) -> None:
    """Record posts, copies included, in an event's times and activity."""
    latest = max(event.last_seen, last)
    event.activity *= _decay(latest - event.last_seen, parameters)
    event.activity += activity * _decay(latest - last, parameters)
    event.first_seen, event.last_seen, event.touched = (
        min(event.first_seen, first),
        latest,
        sequence,
    )


@compiled
def _vacancy(live: Live) -> int:
    """Give a free slot, or else that of the event least worth keeping."""
    events, weakest, least = live.events, 0, 1e300
    for slot in range(len(events)):
        if not events[slot].id:
            return slot
    for slot in range(len(events)):
        event = events[slot]
        worth = event.touched + _GRACE * min(event.size - 1, 32.0)
        if worth < least or (worth == least and event.id < events[weakest].id):
            weakest, least = slot, worth
    return weakest


@compiled
def _end(
    live: Live, slot: int, into: int, sequence: int, ended: NDArray[np.int64], row: int
) -> int:
    event = live.events[slot]
    ended[row, 0], ended[row, 1], ended[row, 2] = event.id, into, sequence
    ended[row, 3], ended[row, 4] = event.first_seen, event.last_seen
    _unlink(live, slot)
    live.vectors[slot].fill(0)
    event.id = event.terms = event.size = event.activity = 0
    return row + 1


@compiled
def _add_term(query: Query, count: int, term: np.uint32, weight: np.float32) -> int:
    place = query.places[term % BUCKETS] - 1
    if place >= 0 and query.terms[place] == term:
        query.weights[place] += weight
        return count
    if place < 0:
        query.places[term % BUCKETS] = count + 1
    query.terms[count], query.weights[count] = term, weight
    return count + 1


@compiled
def _keep_heaviest(query: Query, count: int, keep: int) -> int:
    """Drop all but `keep` terms, finding the cut by bisection; ties go to the earlier term."""
    if count <= keep:
        return count
    low, high, spare, weights = 1e-6, 1e9, keep, query.weights
    for _ in range(14):
        middle, heavier = np.float32(sqrt(low * high)), 0
        for place in range(count):
            heavier += weights[place] > middle
        if heavier > keep:
            low = float(middle)
        else:
            high, spare = float(middle), keep - heavier
    kept = 0
    for place in range(count):
        borderline = low < weights[place] <= high and spare > 0
        spare -= borderline
        if borderline or weights[place] > high:
            query.terms[kept], weights[kept] = query.terms[place], weights[place]
            kept += 1
    return kept


@compiled
def _lifetime(event: Any, parameters: Parameters) -> float:
    return parameters.idle_hours * 3.6e6 * log2(1 + event.size)


@compiled
def _decay(milliseconds: int, parameters: Parameters) -> float:
    return float(2.0 ** -min(milliseconds / 1000 / parameters.activity_half_life, 64.0))


@compiled
def _inverse_norm(vector: NDArray[Any]) -> float:
    squares = np.float32(0)
    for axis in range(len(vector)):
        squares += np.float32(vector[axis]) * np.float32(vector[axis])
    return 1 / sqrt(squares) if squares else 0.0
