import gzip
import json
import random
import shutil
from pathlib import Path
from threading import Event

import pytest

from producers.errors import InputError
from producers.feeds.follower import Follower
from producers.feeds.sink import UnconfirmedError


def post(number):
    return {"id": f"p{number}", "text": f"第{number}条", "created_at": 1_755_000_000 + number}


def lines(*numbers):
    return "".join(json.dumps(post(n), ensure_ascii=False) + "\n" for n in numbers).encode()


def append(path, data):
    with open(path, "ab") as file:
        file.write(data)


@pytest.fixture
def follow(reading, cursors, sink):
    """Start a follower, as a restart would, and give a function that polls it once."""

    def start(*roots, once=False):
        follower = Follower([*map(Path, roots)], reading, cursors, once)

        def poll(*fields):
            follower.poll(sink, Event())
            posts = sink.take()
            if fields:
                return [tuple(post[field] for field in fields) for post in posts]
            return [int(post["id"][1:]) for post in posts]

        return poll

    return start


def test_the_backlog_is_history_in_time_order_and_what_follows_is_live(follow):
    Path("d").mkdir()
    append("d/a.jsonl", lines(4, 1))
    append("d/b.jsonl", lines(3, 2))
    poll = follow("d")
    assert poll("id", "mode") == [(f"p{n}", "REPLAY") for n in (1, 2, 3, 4)]
    Path("d/new").mkdir()
    append("d/new/c.jsonl", lines(6))
    append("d/a.jsonl", lines(5))
    append("d/notes.log", lines(7))
    assert poll("place", "mode") == [("d/a.jsonl:3", "LIVE"), ("d/new/c.jsonl:1", "LIVE")]
    assert poll() == []


def test_a_restart_takes_up_what_came_meanwhile_as_live(follow):
    append("a.jsonl", lines(1, 2))
    follow("a.jsonl")()
    append("a.jsonl", lines(3))
    assert follow(Path("a.jsonl").resolve())("id", "mode") == [("p3", "LIVE")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_a_csv_that_is_written_a_few_bytes_at_a_time_gives_each_row_once(follow, encoding):
    texts = [f'第{n}条，水还没退\n他说"再等等", 真的' for n in range(5)]
    rows = [
        f'p{n},"{t.replace(chr(34), chr(34) * 2)}",2025-08-20 14:{n:02}'
        for n, t in enumerate(texts)
    ]
    data = "\r\n".join(["id,微博正文,发布时间", *rows, ""]).encode(encoding)
    append("a.csv", b"")
    rng, poll, found = random.Random(0), follow("a.csv"), []
    while data:
        size = rng.randint(1, 25)
        append("a.csv", data[:size])
        data, poll = data[size:], follow("a.csv") if rng.random() < 0.2 else poll
        found += poll("text")
    assert [text for (text,) in found] == texts


def test_a_line_of_json_is_read_when_it_is_whole_even_with_no_newline(follow):
    append("a.jsonl", lines(1)[:-9])
    poll = follow("a.jsonl")
    assert poll() == []
    append("a.jsonl", lines(1)[-9:-1])
    assert poll() == [1]
    append("a.jsonl", b"\n" + lines(2))
    assert poll("place") == [("a.jsonl:2",)]


@pytest.mark.parametrize("root", ["d", "d/a.jsonl"])
@pytest.mark.parametrize("name", ["a.jsonl.1", "a-20250820.jsonl", "a.jsonl.old"])
@pytest.mark.parametrize("rotate", [shutil.move, shutil.copy])
def test_rotation_while_stopped_loses_and_repeats_nothing(follow, root, name, rotate):
    Path("d").mkdir()
    append("d/a.jsonl", lines(1))
    follow(root)()
    append("d/a.jsonl", lines(2))
    rotate("d/a.jsonl", f"d/{name}")
    Path("d/a.jsonl").write_bytes(lines(3, 4, 5))
    poll = follow(root)
    assert poll() == [2, 3, 4, 5]
    append(f"d/{name}", lines(6))  # the writer has not reopened its file yet
    assert poll() == [6]


def test_a_file_that_was_never_seen_between_two_rotations_is_read(follow):
    append("a.jsonl", lines(1))
    append("a.jsonl.9", lines(90))
    append("a2.jsonl", lines(91))
    assert follow("a.jsonl")() == [1]
    Path("a.jsonl").rename("a.jsonl.2")
    append("a.jsonl.1", lines(2))
    append("a.jsonl", lines(3))
    assert follow("a.jsonl")() == [2, 3]


def test_a_file_that_is_packed_as_it_is_rotated_is_finished(follow):
    append("a.jsonl", lines(1))
    poll = follow("a.jsonl")
    poll()
    append("a.jsonl.1.gz", gzip.compress(lines(1, 2)))
    Path("a.jsonl").write_bytes(lines(3))
    assert poll() == [2, 3]


def test_a_file_that_is_rewritten_newest_first_gives_only_its_new_rows(follow):
    append("a.jsonl", lines(2, 1))
    poll = follow("a.jsonl")
    poll()
    Path("a.jsonl").write_bytes(b"")
    assert poll() == []
    append("a.jsonl", lines(3, 2))
    assert poll() == [3]
    append("a.jsonl", lines(1))
    assert poll() == []


def test_an_array_that_a_crawler_rewrites_gives_each_item_once(follow, caplog):
    def array(count):
        return json.dumps([post(n) for n in range(count)], indent=4).encode()

    Path("a.json").write_bytes(array(3)[:-30])
    poll = follow("a.json")
    found = poll("id", "mode")
    Path("a.json").write_bytes(array(3))
    assert found + poll("id", "mode") == [(f"p{n}", "REPLAY") for n in range(3)]
    Path("a.json").write_bytes(b"")
    assert poll() == []
    Path("a.json").write_bytes(array(5))
    assert follow("a.json")("id", "mode") == [("p3", "LIVE"), ("p4", "LIVE")]
    assert not caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_array_that_is_cut_anywhere_gives_only_whole_items(follow, encoding):
    posts = [post(n) | {"text": f"车库进水了[泪]{{{n}}}"} for n in range(3)]
    data = json.dumps(posts, ensure_ascii=False, indent=1).encode(encoding)
    append("a.json", b"")
    poll, found = follow("a.json"), []
    for end in [*range(0, len(data), 5), len(data)]:
        Path("a.json").write_bytes(data[:end])
        found += poll("text", "place")
    assert found == [(post["text"], f"a.json:{n}") for n, post in enumerate(posts, 1)]


def test_an_archive_that_is_dropped_in_and_renamed_is_read_once(follow):
    Path("d").mkdir()
    follow("d")()
    append("d/a.jsonl.gz", gzip.compress(lines(1, 2)))
    assert follow("d")("id", "mode") == [("p1", "LIVE"), ("p2", "LIVE")]
    Path("d/a.jsonl.gz").rename("d/b.jsonl.gz")
    assert follow("d")() == []


def test_posts_that_were_not_confirmed_are_read_again(follow, sink):
    append("a.jsonl", lines(1))
    sink.room = 0
    with pytest.raises(UnconfirmedError):
        follow("a.jsonl")()
    sink.room = None
    assert follow("a.jsonl")("id", "mode") == [("p1", "REPLAY")]


def test_a_long_backlog_goes_on_where_it_broke_off(follow, sink, monkeypatch):
    monkeypatch.setattr("producers.feeds.follower._STEP", 3)
    append("a.jsonl", lines(*range(9, -1, -1)))
    sink.room = 2
    with pytest.raises(UnconfirmedError):
        follow("a.jsonl")()
    assert len(sink.take()) == 6
    sink.room = None
    append("a.jsonl", lines(10))
    rest = [(f"p{n}", "REPLAY") for n in range(6, 10)]
    assert follow("a.jsonl")("id", "mode") == [*rest, ("p10", "LIVE")]


def test_a_file_that_cannot_be_read_stops_the_start_but_not_a_working_folder(follow, caplog):
    Path("d").mkdir()
    append("d/a.csv", "text,created_at\n下雨了,01月01日 23:38\n".encode())
    with pytest.raises(InputError, match="--year"):
        follow("d", once=True)()
    append("d/b.jsonl", lines(1))
    assert follow("d", once=True)() == [1]
    assert "--year" in caplog.text
