import gzip
from pathlib import Path

import pytest

from producers.errors import InputError
from producers.lines import InputFiles
from producers.post import MAX_RECORD_BYTES, decode_record


def read(*names):
    return list(InputFiles([Path(name) for name in names]))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_windows_file_reads_like_a_clean_one(pack):
    Path("posts").write_bytes(pack(b'\xef\xbb\xbf{"n": 1}\r\n\r\n  \r\n{"n": 2}'))
    found = [(record.place, decode_record(record.raw)) for record in read("posts")]
    assert found == [("posts:1", {"n": 1}), ("posts:4", {"n": 2})]


def test_a_huge_line_is_cut_and_the_next_is_whole():
    Path("posts").write_bytes(b"x" * (5 * MAX_RECORD_BYTES) + b"\n{}\n")
    assert [len(record.raw) for record in read("posts")] == [MAX_RECORD_BYTES + 1, 3]


def test_a_folder_stands_for_its_json_lines_files():
    Path("day").mkdir()
    for name in ("b.jsonl", "a.jsonl", "notes.md", "._a.jsonl"):
        Path("day", name).write_text("{}\n")
    assert [record.place for record in read("day")] == ["day/a.jsonl:1", "day/b.jsonl:1"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", "{}".encode("utf-16"), "UTF-16"),
        ("a.jsonl.gz", gzip.compress(b"{}\n" * 9)[:-9], "damaged"),
        ("a.csv", b"text\n", "not JSON Lines"),
    ],
    ids=["utf-16", "truncated", "csv"],
)
def test_an_unreadable_file_is_named_with_its_cause(name, content, message):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(name)
