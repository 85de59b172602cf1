import random
from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from models.events.parameters import Parameters
from models.events.single_pass import PostFeatures, SinglePass
from models.events.state import EVENT, GENERATION

HOUR = 3_600_000


def posts(*texts, hours=0):
    return [PostFeatures(hours * HOUR, text, fingerprint=hash((text, hours))) for text in texts]


def planted(count, subjects, seed=0):
    """Posts drawn from subjects that come and go, with copies and strays among them."""
    rng, truth, stream = random.Random(seed), [], []
    directions = np.random.default_rng(seed).normal(0, 25, (subjects + 8, 16))
    for at in range(count):
        subject = at * subjects // count + rng.randrange(8)
        words = [f"s{subject}w{int(rng.paretovariate(0.6)) % 900}" for _ in range(8)]
        vector = (directions[subject] + [rng.gauss(0, 8) for _ in range(16)]).astype(np.int8)
        tag = f"subject number {subject}" if at % 3 == 0 else ""
        post = PostFeatures(at * 20_000, " ".join([*words, "common"]), tag, vector.tobytes(), at)
        if at % 50 == 49:
            post, subject = stream[-1]._replace(created_at=post.created_at), truth[-1]
        elif at % 20 == 0:
            post, subject = PostFeatures(post.created_at, f"stray{at} odd{at}", fingerprint=at), -at
        stream.append(post)
        truth.append(subject)
    return stream, truth


def test_planted_subjects_are_recovered():
    stream, truth = planted(2000, 10)
    assert adjusted_rand_score(truth, SinglePass(16).add(stream).events_after_merges()) > 0.95


def test_the_centroid_is_the_mean_of_its_posts_with_copies_counted_once():
    rows = np.array([[100, 20], [100, -40], [90, 10]], np.int8)
    batch = [PostFeatures(0, "flood", "", row.tobytes(), at) for at, row in enumerate(rows)]
    changes = SinglePass(2, Parameters(prior_posts=1e12)).add([*batch, batch[1], batch[1]])
    [centroid] = changes.changed
    size = np.frombuffer(centroid.state, EVENT, 1)["size"][0]
    mean = np.frombuffer(centroid.state, np.float32, 2, EVENT.itemsize) / size
    assert changes.copies == [False, False, False, True, True]
    assert mean == pytest.approx((rows / np.linalg.norm(rows, axis=1)[:, None]).mean(0), abs=1e-6)


def test_two_events_that_grow_together_merge_and_the_larger_keeps_its_id():
    bridge = [f"garage trapped basement pumps n{n}" for n in range(6)]
    texts = [
        "basement pumps",
        "garage trapped",
        "garage trapped cars",
        "garage trapped night",
        *bridge,
    ]
    changes = SinglePass(1).add(posts(*texts))
    assert changes.events[:2] == [1, 2]
    [ending] = changes.ended
    sizes = Counter(changes.events[: ending.sequence])
    assert sizes[ending.into] > sizes[ending.id]
    assert set(changes.events_after_merges()) == {ending.into}


def test_the_same_words_long_after_or_long_before_are_a_new_event():
    stream = [*posts("flood garage", hours=100), *posts("flood garage", hours=200)]
    assert SinglePass(1).add([*stream, *posts("flood garage", hours=0)]).events == [1, 2, 3]


def test_idle_events_retire_as_the_stream_goes_on():
    later = posts(*(f"match goal n{n}" for n in range(1500)), hours=30)
    changes = SinglePass(1).add([*posts("flood garage"), *later])
    assert (1, 0) in [(ending.id, ending.into) for ending in changes.ended]


def test_a_flood_of_unrelated_posts_evicts_strays_and_spares_an_event():
    story = posts(*(f"flood garage n{n}" for n in range(5)))
    strays = posts(*(f"a{n} b{n}" for n in range(300)))
    changes = SinglePass(1, slots=16).add([*story, *strays, *posts("flood garage again")])
    assert len(changes.changed) == 16
    assert changes.events[-1] == 1


def test_a_post_without_words_founds_no_event():
    assert SinglePass(1).add(posts("", "flood")).events == [0, 2]


def test_a_very_long_post_is_clustered():
    words = " ".join(f"w{n}" for n in range(10_000))
    tags = "#".join(f"tag{n}" for n in range(3000))
    batch = [PostFeatures(0, f"{words} n{n}", tags, fingerprint=n) for n in range(4)]
    assert SinglePass(1).add(batch).events == [1, 1, 1, 1]


@pytest.mark.parametrize("seed", range(2))
def test_neither_batch_sizes_nor_restarts_change_anything(seed):
    stream, _ = planted(2 * GENERATION + 1500, 60, seed)
    whole = SinglePass(16, slots=64).add(stream)
    rng, clusterer = random.Random(seed), SinglePass(16, slots=64)
    events, copies, ended, states = [], [], [], {}
    cuts = {*rng.sample(range(1, len(stream)), 12), GENERATION, 2 * GENERATION + 1, len(stream)}
    for done in sorted(cuts):
        changes = clusterer.add(stream[len(events) : done])
        events += changes.events
        copies += changes.copies
        ended += changes.ended
        states |= {centroid.id: centroid.state for centroid in changes.changed}
        for ending in changes.ended:
            states.pop(ending.id, None)
        clusterer, since = SinglePass(16, sequence=done, slots=64), SinglePass.horizon(done)
        shuffled = rng.sample(list(states.values()), len(states))
        clusterer.restore(shuffled, stream[since:done], copies[since:])
    assert (events, copies, sorted(ended)) == (whole.events, whole.copies, sorted(whole.ended))
    assert states == {centroid.id: centroid.state for centroid in whole.changed}


def test_a_similar_story_under_another_hashtag_is_not_swallowed():
    def story(place, tag):
        words = f"school student death {place} {place}2 {place}3 {place}4 {place}5"
        return [
            PostFeatures(0, f"{words} {place}n{n}", tag, b"", hash((place, n))) for n in range(20)
        ]

    untagged = SinglePass(1).add(story("north", "") + story("south", ""))
    tagged = SinglePass(1).add(
        story("north", "north school crash") + story("south", "south school fight")
    )
    assert len(set(untagged.events_after_merges())) == 1
    assert tagged.events_after_merges() == [1] * 20 + [21] * 20
