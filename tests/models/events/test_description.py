import pytest

from models.events.description import Member, describe
from models.text.cleaning import clean
from models.text.words import Segmenter

REPORTS = [
    "小区地下车库进水，有人被困，消防已经到了",
    "地下车库进水太快了，被困的人还没出来",
    "听说车库里有人被困，希望平安",
    "消防在地下车库抽水，2人被困",
]


@pytest.fixture(scope="module")
def described():
    segmenter = Segmenter()

    def run(texts):
        cleaned = zip(texts, map(clean, texts), strict=True)
        return describe(
            [
                Member(t, " ".join(segmenter.post_words(c)), "#".join(c.hashtags), b"")
                for t, c in cleaned
            ]
        )

    return run


def test_the_title_is_a_hashtag_that_the_prose_bears_out_as_it_was_written(described):
    texts = [f"#汐州# #明星同款好物推荐# #B2地下车库进水#B2层{text}" for text in REPORTS]
    assert described(texts).title == "B2地下车库进水"


def test_a_figure_that_only_the_hashtag_claims_is_no_title(described):
    assert "9" not in described([f"#地下车库进水9人被困#{text}" for text in REPORTS]).title


def test_without_hashtags_the_title_is_a_short_extract(described):
    title = described(REPORTS).title
    assert any(title in text for text in REPORTS)
    assert "车库" in title
    assert len(title) <= 32


def test_keywords_and_the_representative_come_from_the_centre(described):
    description = described(["今天路过那边，顺便买了杯奶茶", "#地下车库进水#", *REPORTS])
    assert {"车库", "被困"} <= set(description.keywords[:4])
    assert description.representative >= 2


@pytest.mark.parametrize("text", ["#只有话题#", "火" * 500, "typhoon"])
def test_any_lone_post_gets_a_title(described, text):
    assert described([text]).title.rstrip("…") in text
    assert 0 < len(described([text]).title) <= 32
