"""What the bundled model must get right, on synthetic posts made from templates."""

from itertools import product

import numpy as np
import pytest

from windvane import analyse

THINGS = ["这家店的服务", "这次的安排", "新开的食堂", "物业的态度", "今天的演出"]
GOOD, BAD = ["满意", "喜欢"], ["失望", "生气"]
NOTICE = "会议定于周三上午九点在三楼召开，请各部门派员参加。"


def scores(template, *fillers):
    return np.array([r.score for r in analyse(template.format(*f) for f in product(*fillers))])


def test_negation_turns_praise_into_complaint():
    assert (scores("{}我很{}", THINGS, GOOD) > 0.3).all()
    assert (scores("{}我{}{}", THINGS, ["不", "一点也不", "很不"], GOOD) < -0.3).mean() >= 0.9


@pytest.mark.xfail(reason="a known failure, which the model card lists", strict=True)
def test_negation_softens_a_complaint():
    plain, negated = (scores("{}让我{}", THINGS, BAD), scores("{}没有让我{}", THINGS, BAD))
    assert (negated > plain).mean() >= 0.9


def test_the_clause_after_a_contrast_decides():
    assert (scores("{}虽然还不错，但是结果太让人{}了", THINGS, BAD) < 0).mean() >= 0.9
    assert (scores("{}虽然有点慢，但是我真的很{}", THINGS, GOOD) > 0).mean() >= 0.9


@pytest.mark.parametrize(("signs", "side"), [(["[怒]", "😡"], -1), (["[哈哈]", "😄", "[爱你]"], 1)])
def test_an_emoticon_colours_a_plain_post(signs, side):
    assert (side * scores("刚看到{}{}", THINGS, signs) > 0.3).mean() >= 0.9


def test_traditional_script_and_full_width_read_as_simplified():
    plain, other = analyse(["这个app让我很失望，体验太差了", "這個ＡＰＰ讓我很失望，體驗太差了"])
    assert plain.sentiment == "negative"
    assert other.probabilities == plain.probabilities


def test_a_repost_takes_the_feeling_of_its_own_comment():
    assert (scores("{}太让人{}了//@某人:" + NOTICE, THINGS, BAD) < 0).all()
    assert (scores("{}我真的很{}//@某人:" + NOTICE, THINGS, GOOD) > 0).all()
    [mixed] = analyse(["太好了，终于抓到了！//@某人:气死我了，可恶的骗子，太让人愤怒了"])
    assert [sentence.sentiment for sentence in mixed.sentences] == ["positive", "negative"]


def test_a_bare_repost_takes_the_feeling_of_what_it_quotes():
    assert (scores("转发微博//@某人:{}太让人{}了", THINGS, BAD) < 0).all()


@pytest.mark.parametrize("notices", [3, 30, 300])
def test_a_long_post_is_read_to_its_end(notices):
    [post] = analyse([NOTICE * notices + "\n气死我了，一群骗子，太让人失望了！"])
    assert post.sentences[-1].score < post.sentences[0].score - 0.3
