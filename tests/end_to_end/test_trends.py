"""Series, forecasts, comparisons and maps of a synthetic fortnight, through the commands."""

import json
import os
import subprocess
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path
from statistics import fmean

import pytest
from statsmodels.stats.proportion import proportion_confint
from typer.testing import CliRunner

from stream_app.cli.main import app
from stream_app.errors import ServiceError
from stream_app.store.database import Store
from tests.support.commands import KEY, WINDVANE, contents, windvane, write_lines
from tests.support.desk import Desk
from tests.support.fortnight import FLOOD, LOST_DAY, PLACES, fortnight

POSTS = fortnight()


def invoke(*arguments, status=0):
    """Run a command in this process, which saves its start-up."""
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def export(db, *options):
    return list(map(json.loads, invoke("export", *options, "--db", db).stdout.splitlines()))


def compared(db, *options):
    return json.loads(invoke("compare", *options, "--json", "--db", db).stdout)


def filled(location, batch, end=None):
    with Store(location) as store:
        Desk(store).take(batch, 0, end).work()
    return location


def negative_share(posts):
    return fmean(post["sentiment"] == "negative" for post in posts)


@pytest.fixture(scope="module")
def batch(enrich):
    return enrich(POSTS)[0]


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def db(request, batch, tmp_path_factory):
    """Every post is stored before any job runs, so each job has the whole future to peek at."""
    if request.param == "sqlite":
        return filled(str(tmp_path_factory.mktemp("trends") / "store.db"), batch)
    return filled(request.getfixturevalue("new_postgres_database")(), batch)


@pytest.fixture(scope="module")
def posts(db):
    return export(db, "posts")


SUBJECTS = {
    "all": lambda post: ["all"],
    "event": lambda post: filter(None, [post["event_id"]]),
    "topic": lambda post: filter(None, [post["topic_id"], post["dmmot_topic_id"]]),
    "focus": lambda post: filter(None, [post["focus_id"], *post["sensitive_foci"]]),
    "region": lambda post: [post["region"]],
}


@pytest.mark.parametrize("of", SUBJECTS)
def test_series_add_up_to_the_posts(db, posts, of):
    for by, hours in (("hour", 1), ("window", 4), ("day", 24)):
        expected = defaultdict(list)
        for post in posts:
            time = datetime.fromisoformat(post["created_at"])
            start = time.replace(hour=time.hour // hours * hours, minute=0).isoformat()
            for subject in SUBJECTS[of](post):
                expected[subject, start].append(post)
        rows = [row for row in export(db, "series", "--of", of, "--by", by) if row["posts"]]
        assert len(rows) == len(expected) > 0
        for row in rows:
            own = expected[row["subject"], row["start"]]
            assert (row["posts"], row["copies"]) == (len(own), sum(p["copy"] for p in own))
            assert row["negative_share"] == pytest.approx(negative_share(own), abs=1e-4)
            for label in ("", "negative", "positive"):
                scores = [p["sentiment_score"] for p in own if label in ("", p["sentiment"])]
                mean = pytest.approx(fmean(scores), abs=1e-4) if scores else None
                assert row["_".join(filter(None, ["mean", label, "score"]))] == mean


def test_one_subject_s_series_is_chosen_by_its_id_or_name(db, posts):
    post = next(post for post in reversed(posts) if post["focus_id"] and post["dmmot_topic_id"])
    for field in ("event_id", "topic_id", "dmmot_topic_id", "focus_id"):
        rows = export(db, "series", "--of", post[field])
        assert sum(r["posts"] or 0 for r in rows) == sum(p[field] == post[field] for p in posts)
    assert {row["subject"] for row in export(db, "series", "--of", "Hubei")} == {"湖北"}
    with pytest.raises(ServiceError, match="has no posts"):
        export(db, "series", "--of", "all-999999999999999999")


def test_the_day_that_the_feed_lost_is_null_and_its_forecasts_are_not_scored(db):
    for options in (["--by", "day"], ["--by", "hour"], ["--of", "四川"]):
        lost = [row for row in export(db, "series", *options) if LOST_DAY in row["start"]]
        assert {(r["coverage"], r["posts"], r["negative_share"]) for r in lost} == {(0, None, None)}
    lost = [row for row in export(db, "forecasts") if LOST_DAY in row["target_time"]]
    assert {(row["actual"], row["error"], row["covered"]) for row in lost} == {(None,) * 3}


def test_regions_count_every_post_and_give_wilson_s_interval(db, posts):
    rows = {row["region"]: row for row in export(db, "regions")}
    assert {name: row["posts"] for name, row in rows.items()} == Counter(p["region"] for p in POSTS)
    assert {name for name, row in rows.items() if row["province"]} == {"湖北", "四川", "北京"}
    row = rows["湖北"]
    assert row["negative"] == sum(
        (p["region"], p["sentiment"]) == ("湖北", "negative") for p in posts
    )
    peer = proportion_confint(row["negative"], row["posts"], method="wilson")
    assert (row["negative_share_low"], row["negative_share_high"]) == pytest.approx(peer, abs=1e-4)


@pytest.mark.parametrize(("by", "steps"), [("window", 6), ("day", 1)])
def test_forecasts_span_a_day_and_are_scored_once_their_time_has_come(db, posts, by, steps):
    rows = export(db, "forecasts", "--by", by)
    assert set(Counter((row["series"], row["made_at"]) for row in rows).values()) == {steps}
    assert any(":all-t" in row["series"] for row in rows) == (by == "window")
    for row in rows:
        name, _, topic = row["series"].partition(":")
        assert row["made_at"] <= row["target_time"]
        assert 0 <= row["low"] <= row["value"] <= row["high"] <= (1e3 if name == "volume" else 1)
        if row["target_end"] > posts[-1]["created_at"]:
            assert row["actual"] is None
        elif row["actual"] is not None:
            own = [p for p in posts if row["target_time"] <= p["created_at"] < row["target_end"]]
            own = [p for p in own if topic in ("", p["topic_id"])]
            actual = len(own) if name == "volume" else negative_share(own)
            assert row["actual"] == pytest.approx(actual, abs=1e-4)
            assert row["error"] == pytest.approx(row["value"] - actual, abs=2e-4)
    assert {row["series"] for row in rows if row["actual"]} >= {"volume", "negative_share"}


def test_forecasts_are_not_scored_against_windows_of_another_length(db, monkeypatch):
    monkeypatch.setenv("WINDVANE_WINDOW_HOURS", "12")
    with pytest.raises(ServiceError, match="4-hour windows"):
        export(db, "forecasts")


def test_no_forecast_uses_the_future(db, batch):
    early = contents(filled("early.db", batch, 260), ["forecasts"])["forecasts"]
    last = max(row["made_at"] for row in early)
    assert early == [f for f in contents(db, ["forecasts"])["forecasts"] if f["made_at"] <= last]


def test_a_forecast_that_fails_stops_no_job(batch, monkeypatch, caplog):
    monkeypatch.setattr("stream_app.trends.outlook.forecast_count", lambda *_: [][0])
    assert sum(row["posts"] for row in export(filled("a.db", batch, 60), "summaries")) == 60
    assert "A forecast from 2024-05-01" in caplog.text


def test_a_short_stream_is_told_that_it_has_not_enough_history(batch):
    done = invoke("export", "forecasts", "--db", filled("a.db", batch, 60))
    assert (done.stdout, "not enough history" in done.stderr) == ("", True)


def test_before_and_after_the_flood(db, posts):
    found = compared(db, "--at", FLOOD, "--hours", 48)
    for side, days in zip(found["sides"], (("08", "09"), ("10", "11")), strict=True):
        own = [post for post in posts if post["created_at"][8:10] in days]
        distinct = [post for post in own if not post["copy"]]
        assert (side["posts"], side["distinct"]) == (len(own), len(distinct))
        assert side["negative_share"]["value"] == pytest.approx(negative_share(distinct))
    assert found["negative_change"]["clear"]
    assert "洪水" in [mark["word"] for mark in found["sides"][1]["words"]]
    flood = next(post["event_id"] for post in posts if post["id"].startswith("flood"))
    assert (found["events"][0]["id"], found["events"][0]["posts"][0]) == (flood, 0)


@pytest.mark.parametrize("options", [[FLOOD, "--hours", 1], ["2024-05-08", "--hours", 48]])
def test_a_small_sample_or_an_ordinary_day_shows_no_shift(db, options):
    found = compared(db, "--at", *options)
    changes = [shift["change"] for shift in found["events"] + found["topics"]]
    assert not any(change["clear"] for change in [found["negative_change"], *changes])
    assert [side["words"] for side in found["sides"]] == [[], []]


def test_a_region_is_set_against_the_other_posts_that_have_one(db):
    found = compared(db, "--regions", "湖北省，hubei", "--from", FLOOD)
    regions = Counter(p["region"] for p in POSTS if p["region"] and p["created_at"] >= FLOOD)
    sides = {side["name"]: side["posts"] for side in found["sides"]}
    assert sides == {"湖北": regions.pop("湖北"), "elsewhere": regions.total()}


@pytest.mark.parametrize(
    ("lang", "phrases"),
    [
        ("en", ["Before and after 2024-05-10 00:00", "Negative: ", "Words that mark after: "]),
        ("zh", ["2024-05-10 00:00 前后对比", "负面：", "之后 的特征词："]),
    ],
)
def test_a_comparison_reads_as_a_page(db, lang, phrases):
    page = invoke("compare", "--at", FLOOD, "--lang", lang, "--db", db).stdout
    assert [phrase for phrase in [*phrases, "洪水"] if phrase not in page] == []


def test_a_map_refuses_another_format_and_says_why(db):
    assert (
        "always GeoJSON" in invoke("export", "map", "--format", "csv", "--db", db, status=2).stderr
    )


def test_watches_are_compared_and_a_story_in_both_is_no_shift(new_database, monkeypatch):
    monkeypatch.setenv("WINDVANE_AUTHOR_KEY", KEY)
    watches = '{name = "food", query = "开心"}, {name = "both", query = "开心 OR 周六"}'
    Path("windvane.toml").write_text(f"watches = [{watches}]", encoding="utf-8")
    db = new_database()
    windvane("run", write_lines("posts.jsonl", POSTS[99::-1]), "--db", db)
    assert not any(summary["revised"] for summary in export(db, "summaries"))  # newest came first
    found = compared(db, "--watches", "food,both")
    food = sum(post["id"].startswith("food") for post in POSTS[:100])
    assert [side["posts"] for side in found["sides"]] == [food, 100]
    assert {shift["change"] for shift in found["events"]} == {None}
    assert "100.0% of food" in invoke("compare", "--watches", "food,both", "--db", db).stdout
    with pytest.raises(ServiceError, match="choose one of both, food with --watch"):
        compared(db, "--regions", "四川")


def test_a_comparison_that_cannot_be_made_says_why(db):
    for options, message in (
        (["--at", "2023-01-01"], "The posts run from 2024-05-01"),
        (["--regions", "西藏"], "No post is from 西藏"),
        (["--regions", "湖北", "--from", "2024-05-09", "--to", "2024-05-02"], "check --from"),
        (["--watches", "all,other"], "no watch `other`"),
    ):
        with pytest.raises(ServiceError, match=message):
            compared(db, *options)
    page = invoke("compare", "--at", f"{LOST_DAY} 12:00", "--hours", 2, "--db", db).stdout
    assert "sentiment cannot be compared" in page


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("compare", "give one of"),
        ("compare --at 2024-05-01 --regions 湖北", "give one of"),
        ("compare --at noon", "no valid time"),
        ("compare --at 2024-05-01 --hours nan", "--hours"),
        ("compare --watches a,a", "two watches"),
        ("topics --bandwidth 500", "goes with --map"),
        ("topics --map a -o ./a", "another file"),
        ("topics --map absent/map.json", "folder that exists"),
    ],
)
def test_options_that_make_no_sense_are_refused_before_any_work(command, message):
    assert message in invoke(*command.split(), status=2).stderr


def assert_hot_spots_lie_at_the_stories(collection):
    spots = [f for f in collection["features"] if f["properties"]["kind"] == "hot_spot"]
    overall = [spot for spot in spots if spot["properties"]["topic"] is None]
    found = {spot["properties"]["posts"]: spot["geometry"]["coordinates"] for spot in overall}
    sizes = Counter(post["id"].partition("-")[0] for post in POSTS)
    assert found == {n: pytest.approx(PLACES[s][::-1], abs=1e-3) for s, n in sizes.items()}
    floods = [
        s for s in spots if s["properties"]["topic"] and s["geometry"]["coordinates"][1] < 30.6
    ]
    words = max(floods, key=lambda spot: spot["properties"]["posts"])["properties"]["topic_words"]
    assert all(any(w in p["text"] for p in POSTS if p["region"] == "湖北") for w in words)


def test_the_map_has_a_hot_spot_for_each_story(db):
    done = invoke("export", "map", "--bandwidth", 2000, "--db", db)
    assert_hot_spots_lie_at_the_stories(json.loads(done.stdout))


def test_a_store_without_coordinates_gives_an_empty_map_and_says_so(enrich):
    done = invoke("export", "map", "--db", filled("a.db", enrich([POSTS[0] | {"lat": None}])[0]))
    assert (json.loads(done.stdout)["features"], "map is empty" in done.stderr) == ([], True)


def test_topics_writes_its_files_even_if_nobody_reads_its_table():
    reader, writer = os.pipe()
    os.close(reader)
    options = [
        "--model",
        "dmmot",
        "--k",
        "3",
        "--bandwidth",
        "2000",
        "--map",
        "map.json",
        "-o",
        "topics.jsonl",
    ]
    subprocess.run([WINDVANE, "topics", write_lines("a.jsonl", POSTS), *options], stdout=writer)
    os.close(writer)
    assert Path("topics.jsonl").read_bytes().count(b"\n") == len(POSTS)
    assert_hot_spots_lie_at_the_stories(json.loads(Path("map.json").read_bytes()))


def test_the_paper_s_chain_gives_each_topic_s_sentiment_and_forecast():
    options = "--model", "lda", "--k", 3, "--forecast"
    page = windvane("topics", write_lines("a.jsonl", POSTS), *options).stdout
    table = page[page.index("Topic", page.index("80% intervals")) :].split("\n\n")[0].split("\n")
    assert [line.split()[0] for line in table[2:]] == ["all", "1", "2", "3"]
    assert int(table[2].split()[1]) >= sum(post["region"] == "湖北" for post in POSTS)
    assert "not enough history" not in table[2]
    assert max(len(line.rstrip()) for line in table) <= 100
    page = windvane("topics", write_lines("b.jsonl", POSTS[:1]), *options).stdout
    assert "not enough history" in page
    assert "1 distinct post." in page


def test_explain_shows_the_words_that_counted_with_the_user_s_own_lexicon():
    Path("words.txt").write_text("高兴\t1\n好\t1\n", encoding="utf-8")
    Path("windvane.toml").write_text('[lexicon]\nbundled = false\nfiles = ["words.txt"]')
    assert invoke("explain", "不高兴", "不是不好", "桌子").stdout.splitlines() == [
        "negative -2.00  不高兴",
        "   -1.00  不 高兴 (alone +1.00)",
        "   -1.00  first and last sentence",
        "positive +2.00  不是不好",
        "   +1.00  不是 不 好 (alone +1.00)",
        "   +1.00  first and last sentence",
        "neutral +0.00  桌子",
    ]


def test_posts_can_carry_the_lexicon_s_opinion(db, posts):
    rows = export(db, "posts", "--lexicon")
    assert [{field: row[field] for field in posts[0]} for row in rows] == posts
    food = [row for row in rows if row["id"].startswith("food")]
    assert {row["lexicon_sentiment"] for row in food} == {"positive"}
    assert all(any("开心" in word["word"] for word in row["lexicon_words"]) for row in food)
