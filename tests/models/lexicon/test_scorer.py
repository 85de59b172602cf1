import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.lexicon.entries import Lexicon
from models.lexicon.scorer import Scorer
from models.text.cleaning import clean, fold

WORDS = {"高兴": 1, "好": 1, "满意": 1, "不满": -1, "难过": -1, "气": -1, "天气": 0}
WORDS |= {"[泪]": -1, "happy": 1, "well done": 1}
TOY = Scorer(Lexicon(WORDS, {"不": -1, "不是": -1, "not": -1, "非常": 1.5, "好": 1.25}))
BUNDLED = Scorer(Lexicon.bundled())

PIECES = [*WORDS, "不", "不是", "非常", "了", "，", "。", "！", " ", "😭", "//@甲:"]
posts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=15).map("".join)


def counted(scorer, text):
    return [(*word.modifiers, word.text) for word in scorer.score(clean(text)).words]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("开会", 0),
        ("高兴", 1 + 1),
        ("不高兴", -1 - 1),
        ("不是不好", 1 + 1),
        ("不是不是不好", -1 - 1),
        ("非常好", 1.5 + 1),
        ("非常好！", 2 * 1.5 + 1),
        ("非常不高興!!!", -2 * 1.5 - 1),
        ("好！[泪]", 2 - 1 + 1),
        ("高兴。开会。开会。", 1 + 1),
        ("开会。高兴。开会。", 1),
        ("开会。开会。难过。", -1 - 0.5),
        ("高兴！难过。", 2 + 1 - 1 - 0.5),
        ("高兴又难过", 0),
        ("今天ＨＡＰＰＹ", 1 + 1),
        ("今天not happy", -1 - 1),
    ],
)
def test_worked_examples_of_equations_10_and_11(text, value):
    assert TOY.score(clean(text)).value == value


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("不觉得高兴", [("不", "高兴")]),
        ("不下雨我就高兴", [("高兴",)]),
        ("不，高兴", [("高兴",)]),
        ("不[泪]", [("[泪]",)]),
        ("不高兴难过", [("不", "高兴"), ("难过",)]),
        ("not that happy", [("not", "happy")]),
    ],
)
def test_a_modifier_reaches_one_nearby_word_in_its_clause(text, words):
    assert counted(TOY, text) == words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("天气", []),
        ("不满", [("不满",)]),
        ("不满意", [("不", "满意")]),
        ("好难过", [("好", "难过")]),
        ("好不高兴", [("好", "不", "高兴")]),
        ("好[泪]", [("好",), ("[泪]",)]),
        ("好，难过", [("好",), ("难过",)]),
        ("unhappy happyish knot well done", [("well done",)]),
    ],
)
def test_overlapping_entries_are_read_as_a_reader_would(text, words):
    assert counted(TOY, text) == words


@pytest.mark.parametrize(
    ("label", "texts"),
    [
        ("positive", "高兴 很好 非常好！ 不是不好 没有不开心 不错 非常满意 [哈哈] 今天很nice"),
        ("negative", "不高兴 不好 不是很好 不太开心 不满意 好难过 服务太差了 [泪] 😭"),
        ("neutral", "今天开会 好不好 地铁三号线今日恢复运营"),
        ("unscored", "สวัสดีครับ"),
    ],
)
def test_the_bundled_lexicon_labels_plain_cases(label, texts):
    found = {text: BUNDLED.score(clean(text)).label for text in texts.split()}
    assert found == dict.fromkeys(found, label)


@pytest.mark.parametrize(
    ("text", "plain", "factor"),
    [
        ("不高兴", "高兴", -1),
        ("不是不好", "不好", -1),
        ("不是不高兴", "高兴", 1),
        ("非常好！", "好", 3),
    ],
)
def test_the_rules_hold_with_the_bundled_lexicon(text, plain, factor):
    [word], [alone] = BUNDLED.score(clean(text)).words, BUNDLED.score(clean(plain)).words
    assert word.contribution == pytest.approx(factor * alone.weight)


def test_every_bundled_entry_is_spelt_as_cleaned_text_is():
    lexicon = Lexicon.bundled()
    assert [entry for entry in (*lexicon.words, *lexicon.modifiers) if fold(entry) != entry] == []


def test_a_long_run_of_adverbs_counts_as_four():
    assert TOY.score(clean("非常" * 10_000 + "高兴")).value == 1.5**4 + 1


@given(posts)
def test_the_words_shown_account_for_the_value(text):
    post = clean(text)
    opinion = BUNDLED.score(post)
    total = sum(word.contribution for word in opinion.words)
    assert opinion.value == pytest.approx(total + opinion.position, abs=1e-6)
    assert all(word.text in post.sentences[word.sentence].text for word in opinion.words)


@given(posts)
def test_reversing_every_polarity_reverses_the_value(text):
    modifiers = Lexicon.blank().modifiers
    plain, opposite = (
        Scorer(Lexicon({word: sign * weight for word, weight in WORDS.items()}, modifiers))
        for sign in (1, -1)
    )
    assert plain.score(clean(text)).value == -opposite.score(clean(text)).value
