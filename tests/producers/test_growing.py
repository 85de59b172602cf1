"""The sample posts are synthetic."""

import json

import pytest

from producers.growing import Growing
from producers.hints import Hints
from producers.lines import Mode
from tests.support.files import BEIJING, as_csv, as_lines

TEXTS = ["停水了", '第一行\n"第二行"🌊', "来电了"]
ROWS = [{"时间": "2024-05-01 09:30", "正文": text} for text in TEXTS]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("text", ["汇总\n" + as_csv(ROWS), as_lines(ROWS)], ids=["csv", "jsonl"])
def test_a_file_written_byte_by_byte_gives_each_row_once(text, encoding):
    content, offset, line, texts = text.encode(encoding), 0, 0, []
    for size in range(len(content) + 1):
        if growing := Growing.of("posts.txt", content[:size], Hints(), BEIJING):
            taken = growing.take(content[offset:size], line, Mode.LIVE)
            offset, line = offset + taken.size, line + taken.lines
            texts += [json.loads(record.raw)["text"] for record in taken.records]
    assert (texts, offset) == (TEXTS, len(content))


def test_a_line_that_never_ends_does_not_hold_up_the_file():
    growing = Growing.of("posts", as_lines(ROWS).encode(), Hints(), BEIJING)
    taken = growing.take(b"x" * Growing.CHUNK, 3, Mode.LIVE)
    assert (taken.size, b"oversized" in taken.records[0].raw) == (Growing.CHUNK, True)
