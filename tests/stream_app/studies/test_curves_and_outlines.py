import json

import pytest

from stream_app.errors import ServiceError
from stream_app.store.findings import TopicRow
from stream_app.studies.curves import expected
from stream_app.studies.outlines import outlines

EDGES = [0, 10, 20, 30, 40]


def fits(*curves):
    return [TopicRow(curve[1], "dmmot", 1, "kept", curve=json.dumps(curve)) for curve in curves]


def test_a_curve_shares_out_the_posts_of_its_whole_span():
    # Beta(2, 1) has the distribution function x², and half of its span is before the columns.
    [(_, posts)] = expected(fits([-40, 40, 2, 1]), EDGES, lambda _: 64)
    assert posts == pytest.approx({0: 9, 1: 11, 2: 13, 3: 15})


def test_earlier_refits_take_over_where_the_latest_begins():
    rows = fits([0, 25, 1, 1], [10, 30, 1, 1], [15, 38, 1, 1])
    pieces = expected(rows, EDGES, lambda span: span.end - span.start - 1)
    assert [curve.start for curve, _ in pieces] == [0, 15]
    assert [posts for _, posts in pieces] == [
        pytest.approx({0: 10, 1: 10}),
        pytest.approx({2: 10, 3: 8}),
    ]


def test_outlines_come_from_any_nesting_and_any_encoding(tmp_path):
    ring = [[100, 20, 5], [101, 20, 5], [101, 21, 5], [100, 20, 5]]
    shapes = [
        {"type": "MultiPolygon", "coordinates": [[ring]]},
        {"type": "Point", "coordinates": [1, 2]},
    ]
    geometries = [{"type": "GeometryCollection", "geometries": shapes}, None]
    features = [
        {"type": "Feature", "geometry": g, "properties": {"名": "云南"}} for g in geometries
    ]
    text = json.dumps({"features": features, "type": "FeatureCollection"}, ensure_ascii=False)
    (file := tmp_path / "a.json").write_text(text, encoding="gbk")
    assert [line.tolist() for line in outlines(file)] == [[point[:2] for point in ring]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"type": "Topology"}', "not GeoJSON"),
        ('{"type": "LineString", "coordinates": [[1], [2]]}', "not GeoJSON"),
        ('{"type": "GeometryCollection", "geometries": [' * 5000, "not GeoJSON"),
        ('{"type": "LineString", "coordinates": [[30, 120], [31, 121]]}', "longitude, then"),
        ('{"type": "FeatureCollection", "features": []}', "no line"),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_drawn_says_why(tmp_path, text, cause):
    (file := tmp_path / "a.json").write_text(text)
    with pytest.raises(ServiceError, match=cause):
        outlines(file)
