"""Charts, read back as XML."""

from datetime import UTC, datetime
from xml.etree import ElementTree

import pytest

from stream_app.console.figures import Band, Column, Line, Mark, time_chart
from stream_app.console.ui import Ui
from stream_app.pipeline.windows import DAY, HOUR, Calendar, Period

UI = Ui("en", Calendar(UTC, 4))
START = round(datetime(2025, 3, 1, tzinfo=UTC).timestamp() * 1000)
SPAN = Period(START, START + DAY)


def drawn(span=SPAN, **parts):
    return ElementTree.fromstring(time_chart(UI, span, "chart", **parts))


def levels(chart):
    return {
        t.text: float(t.get("y")) - 4 for t in chart.iter("text") if t.get("text-anchor") == "end"
    }


def test_stacked_columns_reach_their_values_on_the_axis():
    chart = drawn(columns=[Column(START, START + 6 * HOUR, {"negative": 10, "positive": 20})])
    axis, (lower, upper) = levels(chart), [r for r in chart.iter("rect") if r.get("y")]
    assert [*axis] == ["0", "10", "20", "30"]
    assert float(lower.get("y")) == pytest.approx(axis["10"], abs=1)
    assert float(upper.get("y")) == pytest.approx(axis["30"], abs=1)
    assert float(upper.get("height")) == pytest.approx(axis["10"] - axis["30"], abs=1)
    assert (lower.get("x"), lower.get("width")) == ("2.50%", "20.00%")


def test_a_gap_breaks_a_line_and_a_lone_point_is_a_dot():
    values = 0.1, 0.2, None, 0.9, float("nan"), 0.3, 0.3
    chart = drawn(lines=[Line([(START + n * HOUR, v) for n, v in enumerate(values)])], share=True)
    assert next(chart.iter("path")).get("d").count("M") == 3
    assert [dot.get("cx") for dot in chart.iter("circle")] == ["12.50%"]
    assert [*levels(chart)] == ["0%", "25%", "50%", "75%", "100%"]


def test_a_vague_forecast_does_not_flatten_the_counts():
    band = Band([(START, 0, 9000), (START + DAY, 0, 9000)])
    assert [*levels(drawn(columns=[Column(*SPAN, {"neutral": 100})], bands=[band]))][-1] == "160"


def test_marks_at_one_time_do_not_cover_each_other_and_their_text_stays_text():
    text = '</title><script>"&'
    chart = drawn(marks=[Mark(START + HOUR, text, text, label=str(n)) for n in range(3)])
    assert len({circle.get("cy") for circle in chart.iter("circle")}) == 3
    assert max(float(circle.get("cy")) for circle in chart.iter("circle")) < levels(chart)["1"]
    assert {(a.get("href"), a.find("title").text) for a in chart.iter("a")} == {(text, text)}


@pytest.mark.parametrize("hours", [1, 5, 24, 100, 24 * 30, 24 * 3650])
def test_any_span_gets_a_few_ticks(hours):
    chart = drawn(Period(START, START + hours * HOUR))
    assert 1 <= sum(t.get("text-anchor") == "middle" for t in chart.iter("text")) <= 8
