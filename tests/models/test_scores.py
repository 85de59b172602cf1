import pytest

from models.scores import score_events, score_sentiment


def test_event_scores_follow_a_worked_example():
    # Of 15 pairs: 2 rightly together, 1 wrongly together, 4 wrongly apart, 8 rightly apart.
    scores = score_events(list("aaabbb"), [1, 1, 2, 2, 3, 3])
    assert scores.ri == pytest.approx(10 / 15)
    assert scores.ari == pytest.approx(2 * (2 * 8 - 4 * 1) / (6 * 12 + 3 * 9))
    assert scores.pair_f == pytest.approx(4 / 9)
    assert scores.accuracy == pytest.approx(4 / 6)
    assert scores.nmi == pytest.approx(0.5158, abs=1e-4)


def test_unscored_counts_as_wrong_and_absent_labels_do_not_count():
    truth = ["negative", "negative", "positive", "positive"]
    scores = score_sentiment(truth, ["negative", "unscored", "positive", "negative"])
    assert scores.macro_f1 == pytest.approx((1 / 2 + 2 / 3) / 2)
    assert scores.confusion["negative"] == {
        "negative": 1,
        "neutral": 0,
        "positive": 0,
        "unscored": 1,
    }
