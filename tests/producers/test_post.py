from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from producers.errors import RejectError
from producers.limits import MAX_RECORD_BYTES
from producers.post import decode_record, parse_count, parse_post
from producers.regions import PROVINCES, region_name

BEIJING = ZoneInfo("Asia/Shanghai")
GOOD = {"text": "台风来了", "created_at": "2023-10-03T17:36:44+08:00"}


def parse(**changes):
    return parse_post(GOOD | changes, BEIJING)


@pytest.mark.parametrize(
    ("written", "utc", "precision"),
    [
        ("2023-10-03T17:36:44+08:00", "2023-10-03 09:36:44", "second"),
        ("2023-10-03t09:36:44.250z", "2023-10-03 09:36:44.250", "second"),
        ("2023-10-03 04:36:44 -0500", "2023-10-03 09:36:44", "second"),
        (" 2023/10/3 7:36 ", "2023-10-02 23:36", "minute"),
        ("２０２３年10月03日 17：36", "2023-10-03 09:36", "minute"),
        ("2023-10-03", "2023-10-02 16:00", "day"),
        ("Tue Oct 03 17:36:44 +0800 2023", "2023-10-03 09:36:44", "second"),
        (1696325804, "2023-10-03 09:36:44", "second"),
        ("1696325804000", "2023-10-03 09:36:44", "second"),
    ],
)
def test_times_are_read_as_people_write_them(written, utc, precision):
    post = parse(created_at=written)
    assert post.created_at == datetime.fromisoformat(utc).replace(tzinfo=UTC)
    assert post.precision == precision


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"text": None}, "no_text"),
        ({"text": " \u200b\n"}, "no_text"),
        ({"text": ["台风"]}, "bad_field"),
        ({"text": "风" * 20_001}, "oversized"),
        ({"id": "9" * 257}, "oversized"),
        ({"created_at": None}, "no_time"),
        *(
            ({"created_at": time}, "bad_time")
            for time in (
                "2020-11-0 13:36",
                "01/02/2024",
                "刚刚",
                0,
                "1970-01-01",
                "9999-12-31",
                True,
            )
        ),
    ],
)
def test_what_is_no_post_is_rejected_with_its_cause(changes, cause):
    with pytest.raises(RejectError) as raised:
        parse(**changes)
    assert raised.value.cause == cause


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (None, "tombstone"),
        (b'{"text": ', "bad_json"),
        (b"[1]", "bad_json"),
        (b"[" * 100_000, "bad_json"),
        ('{"text": "台风"}'.encode("gbk"), "bad_json"),
        (b" " * (MAX_RECORD_BYTES + 1), "oversized"),
    ],
    ids=range(6),
)
def test_what_is_no_record_is_rejected_with_its_cause(raw, cause):
    with pytest.raises(RejectError) as raised:
        decode_record(raw)
    assert raised.value.cause == cause


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("发布于 浙江", "浙江"),
        ("IP属地：广东", "广东"),
        ("IP 属地: 中国香港", "香港"),
        ("内蒙古自治区", "内蒙古"),
        ("新疆维吾尔自治区", "新疆"),
        ("湖北 武汉", "湖北"),
        ("来自臺灣", "台湾"),
        ("Shaanxi", "陕西"),
        ("发布于 泰国", "泰国"),
        ("海外 美国", "美国"),
        ("未知", None),
        ("发布于 ", None),
        ("2025-12-07", None),
    ],
)
def test_each_place_has_one_name(written, name):
    assert region_name(written) == name


def test_all_34_provinces_keep_their_names():
    assert len({region_name(f"发布于 {name}") for name in PROVINCES}) == 34


def test_a_missing_id_is_derived_from_text_time_and_author():
    assert parse().id == parse(created_at="2023-10-03T09:36:44Z", likes=3).id
    others = parse(author="a"), parse(text="台风走了"), parse(created_at="2023-10-04")
    assert len({post.id for post in (parse(), *others)}) == 4


def test_a_bad_optional_field_does_not_cost_the_post():
    post = parse(
        id=4952810345678901, likes="很多", reposts=-1, lat=200, lon=120, region=7, extra={}
    )
    assert post.id == "4952810345678901"
    assert (post.likes, post.reposts, post.lat, post.lon, post.region) == (None,) * 5


@pytest.mark.parametrize(
    "written", ["12,000", "12.000", "12\xa0000", "12.000,0", "1,2万", "1.2E+04", "赞[12000]", 12e3]
)
def test_a_count_is_the_same_in_any_locale(written):
    assert parse_count(written) == 12_000


def test_coordinates_may_have_full_width_digits_or_a_decimal_comma():
    post = parse(lat="３０．５９", lon="114,3")
    assert (post.lat, post.lon) == (30.59, 114.3)


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=2,
)
FIELDS = "text created_at id source author url parent_id region lat lon likes"


@given(st.dictionaries(st.sampled_from(FIELDS.split()), ANYTHING, max_size=3))
def test_any_record_is_a_storable_post_or_a_reject(changes):
    try:
        post = parse(**changes)
    except RejectError as error:
        stored = [str(error)]
    else:
        stored = [post.text, post.id, post.source, post.url or "", post.region or ""]
    assert b"\0" not in "".join(stored).encode()
