from itertools import combinations_with_replacement

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from models.errors import ModelError
from models.lexicon.thresholds import Thresholds, choose_thresholds

LABELS = ("negative", "neutral", "positive")


def macro_f1(thresholds, rows):
    pairs = [(label, thresholds.label(value)) for value, label in rows]
    present = {label for _, label in rows}
    return sum(
        2 * pairs.count((label, label)) / sum(pair.count(label) for pair in pairs)
        for label in present
    ) / len(present)


def test_a_value_on_a_threshold_is_neutral():
    labels = [Thresholds(-1, 2).label(value) for value in (-1.1, -1, 2, 2.1)]
    assert labels == ["negative", "neutral", "neutral", "positive"]


@given(st.lists(st.tuples(st.integers(-4, 4), st.sampled_from(LABELS)), min_size=2, max_size=20))
def test_no_pair_of_thresholds_beats_the_chosen_one(rows):
    values, labels = zip(*rows, strict=True)
    assume(len(set(labels)) > 1)
    pairs = combinations_with_replacement([cut - 0.5 for cut in range(-4, 6)], 2)
    best = max(macro_f1(Thresholds(*pair), rows) for pair in pairs)
    assert macro_f1(choose_thresholds(values, labels), rows) == pytest.approx(best)


def test_many_distinct_values_are_cut_close_to_the_best_places():
    chosen = choose_thresholds(range(9000), [LABELS[value // 3000] for value in range(9000)])
    assert (chosen.negative, chosen.positive) == pytest.approx((3000, 6000), abs=9)


@pytest.mark.parametrize(
    ("values", "labels", "mend"),
    [
        ([], [], "add more labelled posts"),
        ([1, 2], ["positive"] * 2, "add more labelled posts"),
        ([1], LABELS, "one finite value a label"),
        ([1, 2, float("nan")], LABELS, "one finite value a label"),
        ([1, 2], ["happy", "negative"], "write negative, neutral or positive"),
    ],
)
def test_unusable_examples_name_their_mend(values, labels, mend):
    with pytest.raises(ModelError, match=mend):
        choose_thresholds(values, labels)


def test_crossed_thresholds_are_refused():
    with pytest.raises(ModelError, match="swap them"):
        Thresholds(1, -1)
