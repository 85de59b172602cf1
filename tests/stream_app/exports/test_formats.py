"""What Excel is given, read back by openpyxl and by the csv module."""

import csv
import io
from datetime import datetime

import pytest
from openpyxl import load_workbook

from stream_app.exports import formats

LONG_ID = "4952455222922771"
TEXTS = ["=1+1", " \t@SUM(A1)", "-2+3", "{=A1}", "http://example.com", "<r>停水🌊</r>"]


def written(form, columns, rows):
    formats.WRITERS[form](file := io.BytesIO(), columns, rows, (told := []).append)
    if form == "xlsx":
        return [list(sheet.rows) for sheet in load_workbook(file)], told
    assert file.getvalue().startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(file.getvalue().decode("utf-8-sig")))), told


def test_xlsx_keeps_text_as_text_and_times_as_dates():
    row = [LONG_ID, "2024-05-01T09:30:05+08:00", -0.5, None, ["甲"], *TEXTS]
    [[_, cells]], _ = written("xlsx", ["id", "created_at", *"abcdefghi"], [row])
    values = [LONG_ID, datetime(2024, 5, 1, 9, 30, 5), -0.5, None, '["甲"]', *TEXTS]
    assert [cell.value for cell in cells] == values
    assert {(cell.data_type, cell.hyperlink) for cell in cells[4:]} == {("s", None)}


def test_csv_guards_formulas_and_long_ids_and_nothing_else():
    [_, cells], _ = written("csv", "abcdefghij", [[LONG_ID, "007", "12", -0.5, *TEXTS]])
    guarded = [f"'{text}" for text in TEXTS[:3]]
    assert cells == [f"{LONG_ID}\t", "007\t", "12", "-0.5", *guarded, *TEXTS[3:]]


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_a_cell_past_excels_limit_is_cut_and_told(form):
    found, [told] = written(form, ["text"], [["🌊" * 20_000]])
    assert (found[1][0] if form == "csv" else found[0][1][0].value) == "🌊" * 16_382 + "…"
    assert "32,767" in told


def test_rows_past_excels_limit_go_on_to_another_sheet_or_are_told(monkeypatch):
    monkeypatch.setattr(formats, "SHEET_ROWS", 3)
    sheets, _ = written("xlsx", ["n"], [[1], [2], [3]])
    assert [[row[0].value for row in sheet] for sheet in sheets] == [["n", 1, 2], ["n", 3]]
    assert "only 2 of these 3 rows" in written("csv", ["n"], [[1], [2], [3]])[1][0]
