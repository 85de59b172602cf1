import random
from itertools import pairwise
from math import exp

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import nbinom

from models.bursts.scan import Traffic, surprise
from models.bursts.voices import HOUR, Chorus, Voice
from models.text.sketches import NEAR, sketches


@given(st.integers(1, 60), st.floats(0.01, 20), st.floats(1, 4))
def test_surprise_is_the_negative_binomials_tail(count, mean, shape):
    tail = nbinom.sf(count - 1, shape, shape / (shape + mean))
    assert exp(-surprise(count, mean, shape)) == pytest.approx(tail, rel=1e-6)


@given(st.lists(st.integers(1000, 1300), min_size=1), st.integers(1, HOUR))
def test_a_chorus_counts_its_last_minutes_in_any_order_of_arrival(minutes, span):
    chorus = Chorus()
    for minute in minutes:
        chorus.add(minute)
    assert chorus.last(span, chorus.end) == sum(m > max(minutes) - span for m in minutes)


def test_an_author_in_two_merged_events_is_one_voice():
    one, other = Chorus(), Chorus()
    for chorus, authors in ((one, "abc"), (other, "cde")):
        for minute, author in enumerate(authors, 100):
            chorus.hear(Voice(0, minute * 60_000, author, 0))
    one.absorb(other)
    assert one.last(HOUR, one.end) == 5


def surprises(own_rate, other_rate):
    """Give the surprise at each of a subject's voices, over two seeded days."""
    rng, traffic, subject = random.Random(0), Traffic(), Chorus()
    for minute in range(1, 2880):
        traffic.advance(minute)
        traffic.voices.add(minute, other_rate(minute))
        for _ in range(sum(rng.random() < own_rate(minute) / 20 for _ in range(20))):
            traffic.voices.add(minute)
            subject.add(minute)
            yield excess.surprise if (excess := traffic.burst(subject, 4)) else 0


def test_a_subject_bursts_only_if_the_rest_of_the_stream_does_not():
    def step(low):
        return lambda minute: low * (20 if minute > 2000 else 1)

    assert max(surprises(lambda _: 0.1, lambda _: 2)) < 8
    assert max(surprises(step(0.1), step(2))) < 8
    assert max(surprises(step(0.1), lambda _: 2)) > 16


def test_sketches_tell_near_copies_from_other_texts():
    rng = random.Random(0)
    texts = ["".join(chr(rng.randrange(0x4E00, 0x9000)) for _ in range(60)) for _ in range(200)]
    drawn, edited = sketches(texts), sketches([f"快看{text[:30]}啊{text[31:]}" for text in texts])
    assert all((a ^ b).bit_count() <= NEAR for a, b in zip(drawn, edited, strict=True))
    assert all((a ^ b).bit_count() > NEAR for a, b in pairwise(drawn))
