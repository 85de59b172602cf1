"""Figures in synthetic posts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.figures.figure import Source, group_key
from models.figures.numbers import number
from models.figures.reader import FigureReader

READER = FigureReader()


def read(text, **options):
    """Write each figure as kind:count, with its bound, part and standing where not the usual."""
    return " ".join(
        f"{f.kind}:{f.count}"
        + {"exact": "", "at_least": "+", "about": "~"}[f.bound]
        + (f"/{group_key(f.group)}" if f.part else "")
        + ("" if f.standing == "stated" else f"!{f.standing}")
        for f in READER.read(text, **options)
    )


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("厂房爆炸3死4伤", "dead:3 injured:4"),
        ("山体滑坡，两人遇难", "dead:2"),
        ("已致２人死亡", "dead:2"),
        ("火災造成三死兩傷", "dead:3 injured:2"),
        ("死亡3人受伤4人", "dead:3 injured:4"),
        ("多人死亡4人受伤", "injured:4"),
        ("至少12人丧生，约30人失联", "dead:12+ missing:30~"),
        ("已紧急疏散群众两千余人", "evacuated:2000+"),
        ("紧急疏散周边居民3000余人", "evacuated:3000+"),
        ("搜救出9人，其中3人已无生命体征", "dead:3"),
        ("爆炸死亡人数为6人", "dead:6"),
        ("转移安置超1.2万人", "evacuated:12000+"),
        ("公交车上3人受伤", "injured:3"),
        ("所幸未造成人员伤亡", "dead:0 injured:0"),
        ("车上共20人，其中3人死亡", "dead:3"),
        ("确诊100例死亡3例", "dead:3"),
        ("新增死亡85例，累计1,514例", "dead:85/ dead:1514"),
        ("致2死1重伤3轻伤", "dead:2 injured:1/ injured:3/"),
        ("3人死亡，其中一名法国籍", "dead:3 dead:1/法国"),
        ("致5死，德国公民1死2伤", "dead:5 dead:1/德国 injured:2/德国"),
        ("一名日本女游客不幸身亡，6人受伤", "dead:1/日本 injured:6"),
        ("两名法国公民在此次事故中一死一伤", "dead:1/法国 injured:1/法国"),
        ("致3死4伤，其中一名法国人", "dead:3 injured:4"),  # dead or injured, it does not say
    ],
)
def test_a_stated_figure_is_read_with_its_bound_and_group(text, figures):
    assert read(text) == figures


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("真的有3人死亡吗", "dead:3!asked"),
        ("如果有5人失踪，谁负责", "missing:5!asked"),
        ("希望没有人受伤", "injured:0!asked"),
        ("消防演练，模拟2人受伤", "injured:2!asked"),
        ("网传10人死亡系谣言，实为2人死亡。", "dead:10!denied dead:2"),
        ("官方辟谣：事故造成2人死亡", "dead:2"),
        ("不是3死，是2死5伤", "dead:3!denied dead:2 injured:5"),
        ("遇难人数由3人更正为2人", "dead:2 dead:3!denied"),
        ("此前通报3死2伤，后修正为1死6伤", "dead:3!denied injured:2!denied dead:1 injured:6"),
        ("4名失联人员已全部找到", "missing:4!recalled missing:0"),
        ("去年这里也塌过，死了八个人", "dead:8!recalled"),
    ],
)
def test_a_figure_that_is_no_claim_about_the_present_is_marked(text, figures):
    assert read(text) == figures


def test_a_date_is_past_only_if_its_year_is_before_the_posts():
    text = "2021年7月20日，隧道积水致6人遇难"
    assert (read(text, year=2021), read(text, year=2025)) == ("dead:6", "dead:6!recalled")


@pytest.mark.parametrize(
    "text",
    [
        "九死一生，一潭死水，360度无死角",
        "我一个人死了算了，笑死了3次",
        "死亡率3%，死亡时间3点，转移了3个文件",
        "第3名死者的身份",
        "暂无伤亡情况通报",
        "致2.2万只鸟类死亡",
        "#商场火灾致3人死亡# 太可怕了[吓死]",
    ],
)
def test_other_numbers_near_these_words_are_no_figures(text):
    assert read(text) == ""


def test_the_body_outranks_a_stale_hashtag_and_the_span_is_as_written():
    text = "#商場火災致3死# 😢消防部門通報，火災造成２人死亡。"
    [figure] = READER.read(text)
    assert text[figure.start : figure.end] == "２人死亡"
    assert figure.source == Source("消防部門", official=True)
    assert read(text, hashtags=True) == "dead:3 dead:2"


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("据法国驻华大使馆，事故致2人遇难", Source("法国驻华大使馆", True)),
        ("据央视新闻，汐州警方表示，事故致2人遇难", Source("汐州警方", True)),
        ("据汐州晚报报道，一辆客车侧翻。事故致2人遇难", Source("汐州晚报", False)),
        ("事故致2人遇难，汐州消防救援支队通报。", Source("汐州消防救援支队", True)),
        ("事故致2人遇难，警方表示将继续调查", None),
        ("3日日本警方称，事故致2人遇难", Source("日本警方", True)),
        ("呼和浩特警方称，事故致2人遇难", Source("呼和浩特警方", True)),
        ("警方已赶到现场，事故致2人遇难", None),
        ("警方称司机已被控制。听说有2人遇难", None),
    ],
)
def test_a_source_is_one_that_is_cited_and_not_merely_named(text, source):
    assert [figure.source for figure in READER.read(text)] == [source]


def test_users_add_officials_and_groups():
    text = "保卫处通报，事故造成2名实习生受伤"
    [figure] = FigureReader(officials=["保卫处"], people=["实习生"]).read(text)
    assert (figure.count, figure.group, figure.part) == (2, "实习生", True)
    assert figure.source == Source("保卫处", official=True)
    assert READER.source(text) is None


@pytest.mark.parametrize(
    ("written", "value"),
    [("十", 10), ("一百零五", 105), ("三千五", 3500), ("两万零三十", 20_030), ("2万4671", 24_671)],
)
def test_numbers(written, value):
    assert number(written) == value


PIECES = "3 １ ٣ 两 十 万 . , 余 人 名 个 死 伤 死亡 遇难者 疏散 "
PIECES += "其中 法国 籍 由 更正为 无 据 警方 称 # ？"


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=14).map("".join))
def test_any_jumble_gives_spans_inside_the_text(text):
    assert all(0 <= f.start < f.end <= len(text) and f.count >= 0 for f in READER.read(text))
