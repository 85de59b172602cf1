"""The sample posts are synthetic."""

import gzip
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from producers.errors import InputError
from producers.inputs import InputFiles
from producers.ordering import Replay
from tests.support.commands import write_lines


def replay(*paths):
    return Replay(InputFiles(list(map(Path, paths)), ZoneInfo("Asia/Shanghai")))


def posts(*times):
    return [{"text": "停水了", "created_at": time} for time in times]


def test_files_given_newest_first_are_replayed_in_time_order_with_ties_as_written():
    write_lines("new", posts("2024-05-02 09:00", "2024-05-02T00:30:00Z", "2024年5月2日 8:30"))
    write_lines("old", [*posts(1714579200), "{broken", *posts("2024-05-01", None)])
    records = replay("new", "old")
    places = [record.place for record in records]
    assert places == ["old:2", "old:4", "old:3", "old:1", "new:2", "new:3", "new:1"]
    assert records.count == 7


def test_rejects_keep_the_order_of_their_lines_whether_or_not_they_have_a_time():
    textless = [{"created_at": "2024-05-03"}, {"text": [], "created_at": "2024-05-02"}]
    write_lines("posts", [*posts("2024-05-01"), *textless, *posts("刚刚")])
    places = [record.place for record in replay("posts")]
    assert places == ["posts:2", "posts:3", "posts:4", "posts:1"]


def test_what_came_before_the_damage_is_replayed_and_then_the_damage_is_told():
    write_lines("whole", posts("2024-05-02", "2024-05-01"))
    Path("cut.gz").write_bytes(gzip.compress(b"{}\n")[:12])
    records = iter(replay("whole", "cut.gz"))
    assert [next(records).place, next(records).place] == ["whole:2", "whole:1"]
    with pytest.raises(InputError, match="damaged"):
        next(records)
