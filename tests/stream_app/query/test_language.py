import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.errors import ServiceError
from stream_app.pipeline.watches import Matcher, find
from stream_app.query.parser import QueryError, parse
from stream_app.settings import load_settings


def matches(query, text):
    return bool(Matcher({"q": query}).matches(text))


@pytest.mark.parametrize(
    ("query", "taken", "left"),
    [
        ("mac", "买了Ｍａｃ电脑", "machine imac mac2"),
        ("臺灣 and 颱風", "台风逼近台湾", "台风"),
        ("台风 暴雨", "暴雨之后有台风", "暴雨"),
        ("台风 OR 暴雨 AND 深圳", "台风", "暴雨"),
        ("（台风｜暴雨）＋深圳－广告", "深圳暴雨", "深圳暴雨广告"),
        ("【台风|暴雨】-(广告|抽奖)", "台风", "台风抽奖"),
        ("+台风 -广告", "台风", "台风广告"),
        ("台风AND暴雨NOT广告", "台风暴雨", "台风暴雨广告"),
        ("买or不买", "买OR不买", "买"),
        ("NOT 广告", "台风", "广告"),
        ("苹果-iPhone", "苹果熟了", "苹果iPhone"),
        ("iPhone-广告", "iPhone", "iPhone广告"),
        ("COVID-19", "covid-19疫苗", "covid 19"),
        ("歼-20|X-射线", "歼-20和X-射线", "歼 x"),
        ("C++", "学C++11", "维生素C"),
        ("C+++编程", "C++编程", "C++"),
        ("mac+ipad", "ipad和mac", "mac"),
        ("“Model Y”", "特斯拉model\u3000 y降价", "Y model"),
        ('"Model Y"', "Model Y", "Model Yes"),
        ('"and" | "互联网+"', "互联网＋", "互联网"),
        ("#台风#", "＃台风＃来了", "台风来了"),
        ("u.s.", "the U.S. said", "u.s.a"),
        ("台\u200b风 ｏｒ 暴雨", "台\u200b风", "台"),
        ("台风 NEAR/2 深圳", "深圳迎来台风", "深圳迎来了台风"),
        ("台风 NEAR/9 台风", "台风台风", "台风"),
        ("甲 NEAR/0 (乙|丙) NEAR/0 丁", "丁丙甲", "甲乙，乙丁"),
    ],
)
def test_a_query_takes_one_text_and_leaves_another(query, taken, left):
    assert matches(query, taken)
    assert not matches(query, left)


@pytest.mark.parametrize(
    ("query", "fault", "cause"),
    [
        ("台风 AND （暴雨", "（", "never closed"),
        ("台风) OR 暴雨", ")", "closes nothing"),
        ("台风 OR OR 暴雨", "OR 暴", "before it"),
        ("台风|", "|", "after it"),
        ("深圳 “台风", "“", "never closed"),
        ("\u200b台风，暴雨", "，", "write OR"),
        ("台风*", "*", "in quotes"),
        ("台风 NEAR 深圳", "NEAR", "distance"),
        ("台风 NEAR/1001 深圳", "NEAR", "distance"),
        ("台风 NEAR/3 (深圳+暴雨)", "(", "each side"),
        ('台风 " "', '" ', "empty"),
        ("台风 ()", "(", "no keyword"),
        ("(" * 32 + "（台风" + ")" * 33, "（", "32 deep"),
        pytest.param("台|" * 5000 + "风", "风", "10,000 characters", id="too long"),
    ],
)
def test_an_error_points_at_its_place(query, fault, cause):
    with pytest.raises(QueryError, match=f"character {query.index(fault) + 1}: .*{cause}") as error:
        parse(query)
    line, marks = error.value.__notes__
    columns = "".join(c * (1 + (unicodedata.east_asian_width(c) in "WF")) for c in line)
    assert columns.replace("\u200b", "")[marks.index("^")] == fault[0]


@pytest.mark.parametrize(
    ("toml", "subject"),
    [
        (
            '[[watches]]\nname = "storm"\nquery = "台风 AND"',
            "watch `storm` is wrong at character 4",
        ),
        ('[[watches]]\nname = "storm"\nquery = ""', "must start with a keyword"),
        ('[[alerts.terms]]\nquery = "(台风"', "term 1 is wrong at character 1"),
    ],
)
def test_a_bad_query_is_found_when_the_settings_load(tmp_path, toml, subject):
    (tmp_path / "windvane.toml").write_text(toml, encoding="utf-8")
    with pytest.raises(ServiceError, match=subject):
        load_settings()


def test_find_gives_the_first_wanted_keyword_and_its_end_as_written():
    text = "廣告  ㈠ Model\u3000Y 起火"
    assert find('("model y" | model | 起火) -广告', text) == ("model y", text.index("Y") + 1)
    assert find("NOT 广告", text) is None


WORDS = st.sampled_from(["台", "台风", "风风", "雨", "a", "ab", "a b"])
GROUPS = st.lists(WORDS, min_size=1, max_size=2)
CHAINS = st.lists(st.tuples(st.integers(0, 3), GROUPS), min_size=1, max_size=2)
TREES = st.recursive(
    WORDS | st.tuples(st.just("near"), GROUPS, CHAINS),
    lambda parts: (
        st.tuples(st.just("not"), parts) | st.tuples(st.sampled_from(["and", "or"]), parts, parts)
    ),
    max_leaves=5,
)
SPELLINGS = [
    {"and": " AND ", "or": " OR ", "not": "NOT ", "wrap": "({})", "quote": '"{}"'},
    {"and": "＋", "or": "｜", "not": "-", "wrap": "（{}）", "quote": "“{}”"},
]


def written(tree, spelling):
    def group(words):
        return spelling["wrap"].format(spelling["or"].join(written(w, spelling) for w in words))

    if isinstance(tree, str):
        return spelling["quote"].format(tree) if " " in tree else tree
    if tree[0] == "near":
        return group(tree[1]) + "".join(f"NEAR/{gap}{group(words)}" for gap, words in tree[2])
    parts = [spelling["wrap"].format(written(part, spelling)) for part in tree[1:]]
    return spelling["not"] + parts[0] if tree[0] == "not" else spelling[tree[0]].join(parts)


def places(words, text):
    return [
        (at, at + len(word))
        for word in words
        for at in range(len(text))
        if text.startswith(word, at)
        and not (
            word.isascii() and re.search("[ab]", text[at - 1 : at] + text[at + len(word) :][:1])
        )
    ]


def reaches(place, chain, text):
    return not chain or any(
        0 <= max(other[0] - place[1], place[0] - other[1]) <= chain[0][0]
        and reaches(other, chain[1:], text)
        for other in places(chain[0][1], text)
    )


def holds(tree, text):
    if isinstance(tree, str):
        return bool(places([tree], text))
    if tree[0] == "near":
        return any(reaches(place, tree[2], text) for place in places(tree[1], text))
    values = [holds(part, text) for part in tree[1:]]
    return {"not": not values[0], "and": all(values), "or": any(values)}[tree[0]]


@settings(max_examples=120)
@given(
    st.lists(TREES, min_size=1, max_size=3),
    st.sampled_from(SPELLINGS),
    st.lists(st.text("台风雨ab ，", max_size=12), min_size=6, max_size=6),
)
def test_matching_agrees_with_brute_force(trees, spelling, texts):
    queries = {str(at): written(tree, spelling) for at, tree in enumerate(trees)}
    matcher = Matcher(queries)
    for text in texts:
        plain = " ".join(text.split())
        expected = [str(at) for at, tree in enumerate(trees) if holds(tree, plain)]
        assert matcher.matches(text.replace("风", "風").replace("a", "Ａ")) == expected
    for query in queries.values():
        assert parse(str(parse(query))) == parse(query)


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from([*'()（|+-"“” /台a1', "AND", "NOT", "NEAR", "NEAR/2"]) | st.characters(),
        max_size=8,
    ).map("".join)
)
def test_any_string_is_a_query_or_an_error_with_a_place(query):
    try:
        outcome = Matcher({"q": query}).matches(query) in ([], ["q"])
    except QueryError as error:
        outcome = 0 <= error.start <= len(query)
    assert outcome
