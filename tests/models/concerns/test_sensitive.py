"""The sample posts are synthetic."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.concerns.features import GRAMS, class_column, features, word_classes
from models.concerns.sensitive import SENSITIVE_FOCI, sensitive_scores


def foci(text, negative=900):
    scores = sensitive_scores([text], [negative])[0]
    return [focus for focus, score in zip(SENSITIVE_FOCI, scores, strict=True) if score > 0]


@pytest.mark.parametrize(
    ("text", "focus"),
    [
        ("热搜怎么被撤了，大家继续顶上去", "keeping-attention"),
        ("恳请有关部门彻查此事，给家属一个交代", "appealing-to-authorities"),
        ("这让我想起去年那起火灾事件，又是同样的原因", "recalling-incidents"),
        ("监管部门是干什么吃的？出了事只会推卸责任", "questioning-institutions"),
    ],
)
def test_each_focus_is_found_in_a_clear_case_but_not_in_a_reposted_one(text, focus):
    assert focus in foci(text)
    assert foci(f"收到//@小风:{text}") == []


@pytest.mark.parametrize("text", ["请大家出门记得带伞", "今天去学校领了成绩单", "新歌上热搜啦", ""])
def test_everyday_posts_with_cue_words_are_in_none(text):
    assert foci(text, 100) == []


def test_every_cue_word_is_seen_as_its_class():
    classes = {word: number for number, words in enumerate(word_classes()) for word in words}
    assert len(classes) == sum(map(len, word_classes())), "a word is in two classes"
    for word, number in classes.items():
        assert class_column(number) in features([word], [0]).columns, word


@given(st.lists(st.text(st.sampled_from("请严查政府?热搜😀ﷺ a"), max_size=400), max_size=4))
def test_a_post_s_features_do_not_depend_on_its_neighbours(texts):
    together = features(texts, [500] * len(texts))
    for at, text in enumerate(texts):
        own = together.columns[together.starts[at] : together.starts[at + 1]]
        assert own.tolist() == features([text], [500]).columns.tolist()
        assert GRAMS in own
