"""Every format, as it is saved, broken and inflated. The sample posts are synthetic."""

import gzip
import io
import json
import os
import zipfile
from datetime import UTC, date, datetime, time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from producers.errors import DamageError, InputError
from producers.inputs import InputFiles
from producers.limits import MAX_RECORD_BYTES
from producers.lines import Mode
from tests.support.files import (
    BEIJING,
    as_csv,
    as_lines,
    as_parquet,
    as_workbook,
    grid,
    read,
    save,
)

TEXTS = [' 停水了，"没人管"; 真的\n第二行 ', "=1+1 车库进水🌊\t", "来电了_x0041_ <b>&amp;"]
ROWS = [
    {
        "微博id": f"495245522292277{n}",
        "正文": text,
        "发布时间": f"2024-05-0{n} 09:30:05",
        "点赞数": n,
    }
    for n, text in enumerate(TEXTS, 1)
]
TITLE = "五月舆情，汇总\n\n导出时间,2024-06-01\n"
BODY = "正文,时间\n"
SAVINGS = {
    "bom.csv": lambda: as_csv(ROWS).encode("utf-8-sig"),
    "gbk.csv.gz": lambda: as_csv(ROWS).encode("gb18030"),
    "excel-unicode.txt": lambda: as_csv(ROWS, delimiter="\t").encode("utf-16"),
    "unmarked-utf-16.csv": lambda: as_csv(ROWS).encode("utf-16-be"),
    "semicolons.csv": lambda: "sep=;\n" + as_csv(ROWS, delimiter=";") + ";;;\n\n",
    "titled.csv": lambda: TITLE + as_csv(ROWS),
    "appended.csv": lambda: as_csv(ROWS[:1]) + "\ufeff" + as_csv(ROWS[1:]),
    "all-crlf.csv": lambda: as_csv(ROWS, lineterminator="\n").replace("\n", "\r\n"),
    "really-tsv.xls": lambda: as_csv(ROWS, delimiter="\t"),
    "windows.jsonl": lambda: ("\ufeff" + as_lines(ROWS) + "  \n").replace("\n", "\r\n"),
    "gbk.jsonl": lambda: as_lines(ROWS).encode("gb18030"),
    "utf-16.jsonl": lambda: as_lines(ROWS).encode("utf-16"),
    "lines.json": lambda: as_lines(ROWS),
    "array.jsonl": lambda: json.dumps(ROWS),
    "array.json.gz": lambda: json.dumps(ROWS, indent=4),
    "indented-objects.json": lambda: "".join(json.dumps(row, indent=1) for row in ROWS),
    "wrapped.json": lambda: json.dumps({"user": {"description": "简介"}, "weibo": ROWS}),
    "large-wrapper.json": lambda: json.dumps(
        {"tags": [1, {}], "note": "x" * MAX_RECORD_BYTES, "data": {"list": ROWS}}
    ),
    "pages.jsonl": lambda: as_lines({"ok": 1, "cards": [{"mblog": row}]} for row in ROWS),
    "by-id.json": lambda: json.dumps({row["微博id"]: row for row in ROWS}),
    "posts.parquet": lambda: as_parquet(ROWS, row_group_size=2),
    "posts.xlsx.gz": lambda: as_workbook({"a": grid(ROWS)}),
    "inline.xlsx": lambda: as_workbook({"a": grid(ROWS)}, constant_memory=True),
    "sheets.xlsx": lambda: as_workbook(
        {"说明": [["备注"], ["无"]], "一": [["汇总"], [], *grid(ROWS[:1])], "二": grid(ROWS[1:])}
    ),
}


@pytest.mark.parametrize("name", SAVINGS)
def test_every_saving_gives_the_same_posts(name):
    found = read(save(name, SAVINGS[name]()))
    assert found.column("text") == TEXTS
    assert found.column("id") == [row["微博id"] for row in ROWS]
    assert found.times() == [row["发布时间"] for row in ROWS]
    assert (found.column("likes"), found.rejects) == ([1, 2, 3], [])


@pytest.mark.parametrize("date_1904", [False, True])
def test_a_workbooks_own_dates_are_read(date_1904):
    cells = [["内容", "时间"], ["甲", datetime(2024, 5, 1, 9, 30, 5)], ["乙", date(2024, 5, 2)]]
    split = [["内容", "日期", "时间"], [110, date(2024, 5, 3), time(18, 5)]]
    found = read(save("a.xlsx", as_workbook({"a": cells, "b": split}, date_1904=date_1904)))
    assert found.times() == ["2024-05-01 09:30:05", "2024-05-02 00:00:00", "2024-05-03 18:05:00"]
    assert (found.posts[1].precision, found.posts[2].text) == ("day", "110")


def test_parquets_own_types_are_read():
    moment = datetime(2024, 5, 1, 1, 30, tzinfo=UTC)
    row = {"content": "甲".encode(), "time": moment, "user": {"id": 7}, "pics": ["a"], "id": 12.0}
    found = read(save("a.parquet", as_parquet([row, row | {"id": float("nan"), "user": None}])))
    assert found.times() == ["2024-05-01 09:30:00"] * 2
    assert (found.column("text"), found.column("author")) == (["甲", "甲"], ["7", None])
    assert found.posts[0].id == "12" != found.posts[1].id


def test_a_line_of_the_contract_goes_on_untouched():
    line = b'{"text": "a\\ud83d", "created_at": 1714527005, "lang": NaN}\r\n'
    records = InputFiles([Path(save("posts", b"\n" + line))], BEIJING)
    assert [(record.place, record.raw) for record in records] == [("posts:2", line)]


def test_a_lone_surrogate_costs_one_character():
    found = read(save("a.json", '[{"content": "半个\\ud83d表情", "time": 1714527005}]'))
    assert found.column("text") == ["半个\ufffd表情"]


def test_a_folder_stands_for_its_tables_of_posts():
    for name in ("day/b.csv", "day/deep/c.CSV", "day/._a.csv", "day/~$b.csv", "day/notes.md"):
        save(name, f"{BODY}{name},2024-05-01")
    save("day/users.csv", "用户id,昵称\n1,小风\n")
    found = read("day")
    assert found.column("text") == ["day/b.csv", "day/deep/c.CSV"]
    assert "day/users.csv has no column" in str(found.told[-1])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("停水,没人管,2024-05-01", "bad_row"),
        ('"没有结尾,2024-05-01', "bad_row"),
        ("半行", "no_time"),
        (",2024-05-01", "no_text"),
        ("甲,2020-11-0 13:36", "bad_time"),
        ("甲,1.71453E+12", "bad_time"),
        ("风" * 20_001 + ",2024-05-01", "oversized"),
        ("x" * 3 * MAX_RECORD_BYTES, "oversized"),
        ("坏\udcff,2024-05-01", "bad_row"),
    ],
    ids=range(9),
)
def test_a_bad_row_costs_no_other(row, cause):
    text = f'{BODY}前,2024-05-01\n{row}\n"他说"不行,2024-05-01\n"后\n文",2024-05-01\n'
    found = read(save("a.csv", text.encode(errors="surrogateescape")))
    assert found.column("text") == ["前", '"他说"不行', "后\n文"]
    assert found.rejects == [("a.csv:3", cause)]


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("7", "bad_json"),
        ('{"text": "a", "time": 1714527005,}', "bad_json"),
        ('{"text": "a", "x": ' + "[" * 101 + "]" * 101 + "}", "bad_json"),
        ('{"text": "' + "x" * 3 * MAX_RECORD_BYTES + '"}', "oversized"),
    ],
    ids=range(4),
)
@pytest.mark.parametrize("shape", ["[{0},{1},{0}]", "{0}\n{1}\n{0}"], ids=["array", "lines"])
def test_a_bad_item_costs_no_other(shape, item, cause):
    found = read(save("a.json", shape.format('{"text": "a", "time": 1714527005}', item)))
    assert (len(found.posts), found.rejects) == (2, [("a.json:2", cause)])


def with_part(part, content):
    """Give a workbook with one part replaced."""
    whole = zipfile.ZipFile(io.BytesIO(as_workbook({"a": grid(ROWS)})))
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in whole.namelist():
            archive.writestr(name, content if name.endswith(part) else whole.read(name))
    return file.getvalue()


REFUSALS = {
    "cut.jsonl": (lambda: gzip.compress(as_lines(ROWS).encode())[:-9], "damaged after line 3"),
    "cut.json": (lambda: json.dumps(ROWS)[:-9], "not valid JSON at its end, after 2 records"),
    "cut.xlsx": (lambda: as_workbook({"a": grid(ROWS)})[:-99], "damaged"),
    "cut.parquet": (lambda: as_parquet(ROWS)[:-9], "damaged"),
    "old.xls": (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1", "save it as plain xlsx"),
    "page.xls": (lambda: "<html><table>", "web page"),
    "big5.csv": (
        lambda: "text,time\n今天的天氣不太好，大家小心,2024-05-01".encode("big5"),
        "--encoding",
    ),
    "columns.json": (lambda: '{"text": {"0": "a"}, "time": {"0": 1}}', "by column"),
    "deep.json": (lambda: "[" * 100_000, "nested over 100"),
    "wide.csv": (lambda: "text," * 3000, "2,000 columns"),
    "bomb.csv.gz": (lambda: b" " * (16 << 20), "250 times"),
    "bomb.xlsx": (lambda: with_part("sheet1.xml", b" " * (16 << 20)), "250 times"),
    "entities.xlsx": (
        lambda: with_part("Strings.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a/>'),
        "XML",
    ),
    "shared.xlsx": (
        lambda: as_workbook({"a": grid([ROWS[0] | {"x": "风" * 30_000}] * 200)}),
        "250",
    ),
    "bomb.parquet": (lambda: as_parquet([{"text": "x" * 99_999}] * 200), "250 times"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_an_unreadable_file_is_named_with_its_cause(name):
    content, message = REFUSALS[name]
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(save(name, content()))


def test_a_named_encoding_is_used():
    name = save("a.csv", "內容,時間\n今天的天氣不太好,2024-05-01", "big5")
    assert read(name, encoding="big5").column("text") == ["今天的天氣不太好"]
    with pytest.raises(InputError, match="unknown"):
        read(name, encoding="rot13")


@pytest.mark.parametrize("saved", [as_csv, as_lines])
def test_a_pipes_first_post_does_not_wait_for_its_second(saved):
    outlet, inlet = os.pipe()
    os.write(inlet, saved(ROWS[:1]).encode())
    records = iter(InputFiles([Path(f"/dev/fd/{outlet}")], BEIJING))
    first = next(records)
    os.close(inlet)
    assert (json.loads(first.raw)["text"], first.mode, [*records]) == (TEXTS[0], Mode.LIVE, [])
    os.close(outlet)


CELLS = st.text(st.sampled_from('停a1,;"\n\t\\= \0'), max_size=5)


@settings(max_examples=40)
@given(st.lists(st.tuples(CELLS, st.sampled_from(["2024-05-01", "", "2024-13-01"])), min_size=1))
def test_each_row_is_one_post_or_one_reject_in_every_format(cells):
    rows = [{"id": n, "内容": text, "时间": when} for n, (text, when) in enumerate(cells)]
    good = [text.replace("\0", "\ufffd") for text, t in cells if text.strip() and t == "2024-05-01"]
    for name, saved in ("a.csv", as_csv), ("a.jsonl", as_lines), ("a.json", json.dumps):
        found = read(save(name, saved(rows)))
        assert found.column("text") == good
        assert len(found.posts) + len(found.rejects) == len(rows)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=3)), max_size=3))
@pytest.mark.parametrize(
    "name", ["bom.csv", "excel-unicode.txt", "gbk.jsonl", "wrapped.json", "posts.parquet"]
)
def test_a_corrupted_file_gives_rows_or_a_message(name, changes):
    content = Path(save(name, SAVINGS[name]())).read_bytes()
    for share, other in changes:
        at = int(share * len(content))
        content = content[:at] + other + content[at + 2 :]
    try:
        found = read(save(name, content))
    except InputError as error:
        found = str(error)
    assert name in found if isinstance(found, str) else len(found.posts) <= len(ROWS)


def test_damage_to_one_file_costs_no_other():
    records = iter(InputFiles([Path(save("a.json", "[{")), Path(save("b", as_csv(ROWS)))], BEIJING))
    assert [next(records).place for _ in ROWS] == ["b:2", "b:4", "b:5"]
    with pytest.raises(DamageError, match=r"a\.json"):
        next(records)
