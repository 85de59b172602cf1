from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import ModelError
from models.lexicon.entries import Lexicon
from models.lexicon.files import LexiconFile, read_files
from models.lexicon.scorer import Scorer
from models.text.cleaning import clean

NOTHING = Lexicon({}, {})
SIMPLIFIED = ["开心", "快乐", "满意", "喜欢", "温暖", "优秀", "感动", "顺利", "热情", "称赞"]
TRADITIONAL = ["開心", "快樂", "滿意", "喜歡", "溫暖", "優秀", "感動", "順利", "熱情", "稱讚"]
DUTIR = """词语,词性种类,词义数,词义序号,情感分类,强度,极性,辅助情感分类,强度,极性
给力,adj,1,1,PH,5,1,,,
坑爹,adj,1.0,1.0,NN,9.0,2.0,NA,3,1
围观,verb,1,1,PC,3,0,,,
奇葩,noun,2,1,PH,3,1,,,
奇葩,noun,2,2,NN,7,2,,,
"""
DEGREES = """中文程度级别词语\t\t4

1. “极其|extreme / 最|most”\t1
爆炸

4. “稍|-ish”\t2
一丢丢
越 ... 越

5. “欠|insufficiently”\t1
不怎么
"""


def saved(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return Path(name)


def words(*sources):
    return read_files(sources, NOTHING).words


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "big5"])
def test_a_list_reads_alike_however_it_was_saved(encoding, newline):
    text = newline.join(SIMPLIFIED if encoding == "gbk" else TRADITIONAL)
    assert words(saved("NTUSD_positive.txt", text, encoding)) == dict.fromkeys(SIMPLIFIED, 1)


@pytest.mark.parametrize(
    ("name", "header", "weight"),
    [
        ("ntusd-negative.txt", "", -1),
        ("tsinghua.positive.gb.txt", "", 1),
        ("负面评价词语（中文）.txt", "", -1),
        ("pos.csv", "word\n", 1),
        ("a.txt", "中文负面情感词语\t1\n\n", -1),
        ("positive.txt", "中文负面评价词语 1\n", -1),
    ],
)
def test_polarity_comes_from_the_header_or_else_the_name(name, header, weight):
    assert words(saved(name, f"{header}离谱 \n给 ... 脸色\n")) == {"离谱": weight}


@pytest.mark.parametrize("name", ["words.txt", "posts.txt", "pos_and_neg.txt"])
def test_a_list_of_unknown_polarity_is_refused_until_its_kind_is_given(name):
    file = saved(name, "积极\n给力\n")
    with pytest.raises(ModelError, match=f"{name}:1: .*put `positive` or `negative` in its name"):
        words(file)
    assert words(LexiconFile(file, "positive")) == {"积极": 1, "给力": 1}


@pytest.mark.parametrize("separator", ",\t;")
def test_dutir_gives_polarity_times_strength_and_the_mean_of_senses(separator):
    file = saved("本体.csv", "情感词汇本体\n" + DUTIR.replace(",", separator), "gbk")
    assert words(file) == pytest.approx({"给力": 1, "坑爹": -1.8, "奇葩": (0.6 - 1.4) / 2})


def test_hownet_degrees_get_their_levels_factor_and_negations_stay_negations():
    lexicon = read_files([saved("a.txt", DEGREES), saved("negative.txt", "难过\n不太\n")])
    assert [lexicon.modifiers[word] for word in ("爆炸", "一丢丢", "不怎么")] == [2, 0.75, -0.5]
    assert Scorer(lexicon).score(clean("不太难过")).value == 0.5 + 1
    assert Scorer(lexicon).score(clean("爆炸难过")).value == -2 - 1


def test_a_list_of_negations_adds_to_the_bundled_ones():
    lexicon = read_files([saved("否定词.txt", "冇\n"), saved("pos.txt", "开心\n")])
    assert Scorer(lexicon).score(clean("不是冇开心")).value == 1 + 1


@pytest.mark.parametrize(
    "text",
    [
        "给力\t1.5\nWell Done\t-2\n",
        "# mine\n给力 +1.5\nwell done −2\n",
        'word,weight\n"给力",1.5\n,\nwell done,-2e0\n',
        "权重;备注;词语\n1,5;新;给力\n-2;;well done\n",
    ],
)
def test_a_weighted_list_needs_no_polarity(text):
    assert words(saved("mine.txt", text)) == {"给力": 1.5, "well done": -2}


def test_weights_in_a_negative_list_are_strengths():
    assert words(saved("negative.txt", "离谱\t2\n坑爹\t-3\n")) == {"离谱": -2, "坑爹": -3}


def test_an_emoji_entry_matches_the_emoji_in_a_post():
    scorer = Scorer(read_files([saved("mine.txt", "🍉\t-3\n")]))
    assert scorer.score(clean("来了🍉")).value == -3 - 1


def test_a_word_on_both_sides_does_not_count():
    assert words(saved("pos.txt", "骄傲\n骄傲\n"), saved("neg.txt", "骄傲\n")) == {"骄傲": 0}


def test_files_replace_the_bundled_words_or_go_on_top_of_them():
    files = [saved("mine.txt", "通车\t1\n难过\t0\n")]
    alone, on_top = Scorer(read_files(files)), Scorer(read_files(files, Lexicon.bundled()))
    posts = [clean(text) for text in ("通车", "难过", "高兴")]
    assert [alone.score(post).label for post in posts] == ["positive", "neutral", "neutral"]
    assert [on_top.score(post).label for post in posts] == ["positive", "neutral", "positive"]


@pytest.mark.parametrize(
    ("text", "mend"),
    [
        ("", "put one on each line"),
        ("给力\t1\n坑爹\tnan\n", ":2 is unclear"),
        ("给力\t1e9\n", "within ±1000"),
        (DUTIR.partition("\n")[2], "keep DUTIR's header row"),
        (DUTIR + "吃瓜,verb,1,1,PC,,1\n", ":7 needs 强度"),
        ("给力 " * 500, "one word on each line"),
        ("PK\x03\x04\x00\x00", "save it as CSV"),
    ],
)
def test_an_unusable_file_names_its_mend(text, mend):
    with pytest.raises(ModelError, match=mend):
        words(saved("mine.txt", text))


def test_a_missing_file_names_its_mend():
    with pytest.raises(ModelError, match="check the path"):
        words(Path("absent.txt"))


@given(st.text('给力词语强度极性\t,;"\r\n 1-.#😀a', max_size=30))
def test_any_text_gives_entries_or_a_plain_error(text):
    try:
        found = words(saved("positive.txt", text))
    except ModelError:
        return
    assert found
    assert all(found)


@pytest.mark.parametrize("pattern", ["hownet_*", "ntusd_*", "dutir*"])
def test_the_published_lexicons_read_the_worked_examples(data, pattern):
    scorer = Scorer(read_files((data / "lexicons").glob(pattern)))
    labels = [scorer.score(clean(text)).label for text in ("非常快乐！", "不快乐", "不是不快乐")]
    assert labels == ["positive", "negative", "positive"]
