from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from producers.errors import AmbiguousTimeError, RejectError
from producers.times import EARLIEST, Context, parse_time
from tests.support.files import BEIJING

CRAWLED = Context(seen=datetime(2024, 1, 1, 0, 10, tzinfo=BEIJING))


@pytest.mark.parametrize(
    ("written", "local", "precision"),
    [
        ("刚刚", "2024-01-01 00:10", "minute"),
        ("21秒前", "2024-01-01 00:09:39", "minute"),
        ("15 minutes ago", "2023-12-31 23:55", "minute"),
        ("半小时前", "2023-12-31 23:40", "day"),
        ("3天前", "2023-12-29 00:10", "day"),
        ("今天00:09 转赞人数超过100", "2024-01-01 00:09", "minute"),
        ("昨天 晚上9:05", "2023-12-31 21:05", "minute"),
        ("12月30日 08:00\xa0来自 iPhone", "2023-12-30 08:00", "minute"),
        ("编辑于 01-01", "2024-01-01", "day"),
        ("2019年02月04日 10:48\u200b", "2019-02-04 10:48", "minute"),
        ("2019年2月4日 星期一 上午12点05分", "2019-02-04 00:05", "minute"),
        ("2019-02-04 12:05:00 PM", "2019-02-04 12:05", "second"),
        ("Mon, 04 Feb 2019 02:48:00 GMT", "2019-02-04 10:48", "second"),
        ("Mon Feb 04 10:48:00 CST 2019", "2019-02-04 10:48", "second"),
        ("Mon Feb 04 2019 10:48:00 GMT+0800 (中国标准时间)", "2019-02-04 10:48", "second"),
        ("4-Feb-19", "2019-02-04", "day"),
        ("14.02.2019", "2019-02-14", "day"),
        ("02/02/2019", "2019-02-02", "day"),
        (20190204, "2019-02-04", "day"),
        ("20190204104800", "2019-02-04 10:48", "second"),
        (43500.45, "2019-02-04 10:48", "second"),
        ("1.54924848E+12", "2019-02-04 10:48", "second"),
        (1549248480 * 10**9, "2019-02-04 10:48", "second"),
    ],
)
def test_a_time_is_read_as_its_writer_meant_it(written, local, precision):
    expected = datetime.fromisoformat(local).replace(tzinfo=BEIJING)
    assert parse_time(written, BEIJING, CRAWLED) == (expected, precision)


@pytest.mark.parametrize("written", ["02月30日", "31/31/2020", "10:48", "1.54925E+12", "########"])
def test_no_hint_is_asked_for_what_is_no_time(written):
    with pytest.raises(RejectError) as raised:
        parse_time(written, BEIJING)
    assert not isinstance(raised.value, AmbiguousTimeError)


def test_minutes_ago_need_more_than_the_crawls_date():
    with pytest.raises(AmbiguousTimeError, match="time of day"):
        parse_time("5分钟前", UTC, Context(seen=datetime(2024, 1, 1, tzinfo=UTC)))


FORMS = {
    "%Y-%m-%dT%H:%M:%S%z": None,
    "%Y年%m月%d日 %H时%M分%S秒": None,
    "%a %b %d %H:%M:%S %z %Y": None,
    "%B %d, %Y %I:%M:%S %p": None,
    "%d/%m/%Y %H:%M:%S": "dmy",
    "%m/%d/%y %I:%M:%S %p": "mdy",
    "%y-%m-%d %H:%M:%S": "ymd",
}


@given(st.integers(0, 25 * 365 * 86_400), st.sampled_from(list(FORMS)))
def test_a_written_time_is_read_back_and_never_guessed(seconds, form):
    moment = (EARLIEST + timedelta(seconds=seconds)).astimezone(BEIJING)
    assert parse_time(f"{moment:{form}}", BEIJING, Context(order=FORMS[form]))[0] == moment
    try:
        unaided = parse_time(f"{moment:{form}}", BEIJING)[0]
    except AmbiguousTimeError:
        assert FORMS[form]
    else:
        assert unaided == moment


PIECES = "2024 01 9 31 99999 - / . : 年 月 日 T z +08 e+ 前 小时 今天 下午 pm feb ٣ ² \ud800"


@given(st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=9).map("".join) | st.floats())
def test_anything_is_a_plausible_time_or_a_reject(written):
    try:
        moment = parse_time(written, BEIJING, CRAWLED)[0]
    except RejectError as error:
        moment, cause = None, error.cause
    assert moment >= EARLIEST if moment else cause in ("no_time", "bad_time")
