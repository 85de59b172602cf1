import gzip
import json
from itertools import pairwise
from math import pi

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics.pairwise import haversine_distances
from sklearn.neighbors import KernelDensity

from models.errors import ModelError
from models.trends.density import MAX_HOT_SPOTS, estimate, geojson_features

RADIUS = 6_371_008.8
DEGREE = RADIUS * pi / 180
SHANGHAI, BEIJING = (31.23, 121.47), (39.90, 116.40)
PLACES = {
    "Shanghai": SHANGHAI,
    "the antimeridian": (-16.8, 180),
    "Svalbard": (78.2, 15.6),
    "the North Pole": (90, 0),
    "the South Pole": (-90, 0),
}


def cloud(centre, metres, count, seed=0):
    """Give rows of latitude and longitude, normally spread about a centre."""
    north, east = np.radians(centre)
    middle = np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    x, y, z = (middle + np.random.default_rng(seed).normal(0, metres / RADIUS, (count, 3))).T
    return np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).T


def country(count):
    return np.random.default_rng(1).uniform((20, 80), (50, 125), (count, 2))


def peer_density(posts, places, bandwidth):
    peer = KernelDensity(bandwidth=bandwidth / RADIUS, metric="haversine").fit(np.radians(posts))
    return np.exp(peer.score_samples(np.radians(places))) * len(posts) / (RADIUS / 1000) ** 2


def centres(surface):
    return np.column_stack([surface.cells.latitude, surface.cells.longitude])


def metres_from(spot, places):
    here = np.radians([[spot.latitude, spot.longitude]])
    return haversine_distances(here, np.radians(places))[0] * RADIUS


@pytest.mark.parametrize("centre", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize("bandwidth", [20, 500, 200_000])
def test_density_agrees_with_scikit_learn(centre, bandwidth):
    posts = cloud(centre, 2 * bandwidth, 300)
    surface = estimate(*posts.T, bandwidth)
    expected = peer_density(posts, centres(surface), bandwidth)
    assert surface.cells.density == pytest.approx(expected, rel=0.02, abs=expected.max() / 2000)


@pytest.mark.parametrize("centre", PLACES.values(), ids=PLACES)
def test_a_cloud_is_one_hot_spot_with_the_posts_within_two_bandwidths(centre):
    posts = cloud(centre, 400, 200)
    [spot] = estimate(*posts.T, 500).hot_spots
    assert metres_from(spot, [centre]) < 100
    assert spot.indices.tolist() == np.flatnonzero(metres_from(spot, posts) <= 1000).tolist()
    around = peer_density(posts, cloud((spot.latitude, spot.longitude), 200, 300), 500)
    assert spot.density == pytest.approx(around.max(), rel=0.01)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.floats(-90, 90), st.floats(-180, 180)), min_size=1, max_size=8),
    st.sampled_from([10, 500, 30_000, 1_000_000]),
)
def test_the_cells_add_up_to_the_posts_anywhere_on_the_globe(posts, bandwidth):
    cells = estimate(*np.transpose(posts), bandwidth).cells
    assert cells.density @ cells.area == pytest.approx(len(posts), rel=0.03)
    west, south, east, north = cells.bounds.T
    assert ((west >= -180) & (west < cells.longitude) & (cells.longitude < east)).all()
    assert ((south >= -90) & (south < cells.latitude) & (cells.latitude < north)).all()
    assert east.max() <= 180
    assert north.max() <= 90


def test_no_posts_give_an_empty_surface():
    surface = estimate([], [])
    assert (len(surface.cells), surface.hot_spots, surface.complete) == (0, (), True)
    assert list(geojson_features(surface)) == []


def test_a_lone_post_has_cells_but_is_no_hot_spot():
    surface = estimate([31.23], [121.47], 1000)
    assert surface.cells.density.max() == pytest.approx(1 / (2 * pi), rel=0.07)
    assert surface.hot_spots == ()


def test_identical_posts_are_one_hot_spot_at_the_least_default_bandwidth():
    surface = estimate([31.23] * 50, [121.47] * 50)
    [spot] = surface.hot_spots
    assert (surface.bandwidth, spot.posts) == (200, 50)
    assert (spot.latitude, spot.longitude) == pytest.approx(SHANGHAI)
    assert spot.density == pytest.approx(50 / (2 * pi * 0.2**2))


@pytest.mark.parametrize(("apart", "spots"), [(900, 1), (1500, 2)])
def test_two_crowds_part_once_they_are_over_two_bandwidths_apart(apart, spots):
    assert len(estimate([0] * 10, [0, apart / DEGREE] * 5, 500).hot_spots) == spots


def test_hot_spots_come_densest_first_and_are_limited():
    sizes = np.arange(2, 152)
    surface = estimate(*country(150).repeat(sizes, axis=0).T, 500)
    assert [spot.posts for spot in surface.hot_spots] == sizes[::-1][:MAX_HOT_SPOTS].tolist()


def test_the_default_bandwidth_is_scotts_rule_for_one_normal_cloud():
    bandwidth = estimate(*cloud(SHANGHAI, 5000, 4096).T).bandwidth
    assert bandwidth == pytest.approx(5000 / 4, rel=0.1)


@pytest.mark.parametrize("others", [country(60), cloud(BEIJING, 5000, 500)])
def test_posts_far_away_leave_the_default_bandwidth_at_the_scale_of_a_city(others):
    posts = np.concatenate([cloud(SHANGHAI, 5000, 500), others])
    assert 1000 < estimate(*posts.T).bandwidth < 3000


def test_cells_widen_before_any_place_is_left_out():
    surface = estimate(*country(50).T, 500, max_cells=3000)
    assert surface.complete
    assert surface.cells.area == pytest.approx(0.5**2, rel=0.01)
    assert surface.cells.density @ surface.cells.area == pytest.approx(50, rel=0.03)


def test_past_the_limit_the_busiest_places_stay_with_their_true_density():
    posts = np.concatenate([country(3000), cloud(BEIJING, 400, 100)])
    surface = estimate(*posts.T, 500, max_cells=1000)
    assert not surface.complete
    assert len(surface.cells) <= 1000
    assert metres_from(surface.hot_spots[0], [BEIJING]) < 200
    expected = peer_density(posts, centres(surface), 500)
    assert surface.cells.density == pytest.approx(expected, rel=0.02, abs=0.02)


@pytest.mark.parametrize(
    ("arguments", "mend"),
    [
        (([121.47], [31.23]), "check their order"),
        (([None], [0]), "without a position"),
        (([1, 2], [1]), "one of each"),
        (([1], [1], 0), "give 10 to 1,000,000 metres"),
        (([1], [1], float("nan")), "give 10 to"),
        (([1], [1], 500, 0), "at least 100"),
    ],
)
def test_unusable_input_names_its_mend(arguments, mend):
    with pytest.raises(ModelError, match=mend):
        estimate(*arguments)


def test_geojson_has_closed_anticlockwise_rings_that_stop_at_the_antimeridian():
    surface = estimate([10, 10], [179.999, -179.999], 500)
    features = geojson_features(surface, {"topic": 3}, lambda spot: {"ids": spot.indices.tolist()})
    *cells, spot = json.loads(json.dumps(list(features), allow_nan=False))
    assert len(cells) == len(surface.cells)
    for cell in cells:
        [ring] = cell["geometry"]["coordinates"]
        area = sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in pairwise(ring)) / 2
        assert ring[0] == ring[-1]
        assert area == pytest.approx((250 / DEGREE) ** 2, rel=0.03)
        assert cell["properties"].items() >= {"kind": "cell", "topic": 3}.items()
    assert np.abs(spot["geometry"]["coordinates"]) == pytest.approx([180, 10])
    assert spot["properties"].items() >= {"posts": 2, "topic": 3, "ids": [0, 1]}.items()


def test_real_check_ins_agree_with_scikit_learn(data):
    with gzip.open(data / "streams" / "checkins_2022.jsonl.gz") as lines:
        posts = np.array([(row["lat"], row["lon"]) for row in map(json.loads, lines)])
    surface = estimate(*posts.T)
    expected = peer_density(posts, centres(surface), surface.bandwidth)
    assert surface.cells.density == pytest.approx(expected, rel=0.05, abs=expected.max() / 2000)
