"""Window jobs over the demo's posts. The other sample posts are synthetic too."""

import random
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from difflib import SequenceMatcher
from itertools import combinations

import pytest

from stream_app.errors import ServiceError
from stream_app.store.database import Store
from stream_app.store.findings import Findings
from tests.support.commands import FINDINGS, contents
from tests.support.desk import Desk


@pytest.fixture
def desk():
    with Store("desk.db") as store:
        yield Desk(store)


@pytest.fixture(scope="module")
def replayed(tmp_path_factory, demo_batch):
    """Every post is stored before any job runs, so each job has the whole future to peek at."""
    with Store(str(tmp_path_factory.mktemp("jobs") / "replay.db")) as store:
        yield Desk(store).take(demo_batch).work()


def posts_at(enrich, *texts, start="2025-08-20T09:00+08:00"):
    first = datetime.fromisoformat(start)
    times = ((first + timedelta(seconds=at)).isoformat() for at in range(len(texts)))
    return enrich([{"text": t, "created_at": at} for t, at in zip(texts, times, strict=True)])[0]


def test_a_live_run_with_drafts_and_restarts_gives_what_a_replay_gives(
    replayed, demo_batch, new_database
):
    rng, done = random.Random(1), 0
    with Store(location := new_database()) as store:
        live = Desk(store)
        while done < len(demo_batch.entries):
            live.take(demo_batch, done, done := done + rng.choice([1, 40, 300]))
            live.work(settle=rng.random() < 0.4)
            live = Desk(store) if rng.random() < 0.3 else live
        live.work()
    assert contents(location, FINDINGS) == contents(replayed.store.file, FINDINGS)


@pytest.mark.parametrize("period", ["window", "day"])
def test_summaries_tile_the_stream_and_count_every_post(replayed, demo_posts, period):
    summaries = replayed.export(step=period)
    assert sum(summary["posts"] for summary in summaries) == len(demo_posts)
    assert [s["window_end"] for s in summaries[:-1]] == [s["window_start"] for s in summaries[1:]]
    assert [s["partial"] for s in summaries] == [False] * (len(summaries) - 1) + [True]
    assert [s["posts_before"] for s in summaries] == [None, *(s["posts"] for s in summaries[:-1])]


def test_the_incident_leads_its_window_and_the_one_before_knows_nothing(replayed):
    summaries = {summary["window_start"][5:13]: summary for summary in replayed.export()}
    incident = summaries["08-20T12"]
    assert "车库" in incident["text"].split("\n")[1]
    assert "车库" in incident["new"][0]["title"]
    assert incident["new"][0]["first_seen"].startswith("2025-08-20T14:20")
    assert "汐和苑" not in str(summaries["08-20T08"])
    for part, grew in (("rising", True), ("fading", False)):
        listed = [subject for summary in summaries.values() for subject in summary[part]]
        assert {subject["posts"] > subject["before"] for subject in listed} == {grew}


def test_quotes_and_counts_lead_back_to_the_window_s_posts(replayed):
    posts = replayed.export("posts")
    for summary in replayed.export():
        span = summary["window_start"], summary["window_end"]
        own = {post["id"]: post for post in posts if span[0] <= post["created_at"] < span[1]}
        for subject in (*summary["foci"], *summary["events"], *summary["sensitive_foci"]):
            assert all(q["text"] in own[q["post_id"]]["text"] for q in subject["quotes"])
        in_focus = Counter(post["focus_id"] for post in own.values())
        assert all(focus["posts"] == in_focus[focus["id"]] for focus in summary["foci"])
        named = Counter(name for post in own.values() for name in post["sensitive_foci"])
        assert {f["id"]: f["posts"] for f in summary["sensitive_foci"] if f["posts"]} == named


def test_a_stage_in_words_never_runs_against_the_counts_beside_it(replayed):
    pages = "\n".join(s["text"] for s in replayed.export() if not s["partial"])
    lines = re.findall(r": (\d+) posts, \d+% \(before: (\d+)\).*, ([a-z ]+), first seen", pages)
    assert {"declining", "past its peak", "spreading", "slowing"} <= {line[2] for line in lines}
    for posts, before, stage in lines:
        assert stage != "declining" or int(posts) < int(before)
        assert stage not in ("spreading", "resurgent") or 2 * int(posts) > int(before)


def test_a_few_posts_of_small_talk_are_not_news(replayed):
    assert min(event["posts"] for summary in replayed.export() for event in summary["new"]) >= 5


def test_no_subject_is_quoted_twice_in_nearly_the_same_words(replayed):
    for summary in replayed.export():
        for subject in (*summary["foci"], *summary["events"]):
            for one, other in combinations((quote["text"] for quote in subject["quotes"]), 2):
                shared = SequenceMatcher(None, one, other).find_longest_match().size
                assert shared <= 1 + min(len(one), len(other)) / 2


def test_topics_last_through_refits_and_account_for_their_posts(replayed):
    topics, posts = {t["id"]: t for t in replayed.export("topics")}, replayed.export("posts")
    given = Counter(post[field] for post in posts for field in ("topic_id", "dmmot_topic_id"))
    assert {name: t["posts"] for name, t in topics.items() if t["posts"]} == {
        name: count for name, count in given.items() if name
    }
    garage = [t for t in topics.values() if "车库" in t["words"][:5]]
    assert {t["model"] for t in garage if t["fits"] > 1} == {"ktf-btm", "dmmot"}
    assert all(t["born_at"] >= "2025-08-20T16" for t in garage)
    assert all((t["curve"] is None) == (t["model"] == "ktf-btm") for t in topics.values())


def test_three_posts_are_quoted_and_nothing_is_invented(desk, enrich):
    desk.take(posts_at(enrich, "食堂今天排队好长", "图书馆空调坏了", "恳请教育部门彻查此事")).work()
    [summary] = desk.export()
    assert [summary[part] for part in ("foci", "events", "new", "rising", "fading")] == [()] * 5
    assert "Too few distinct posts to summarise.\nPosts: 3." in summary["text"]
    assert "图书馆空调坏了" in summary["text"]
    assert re.search(r"Appealing to authorities: 1\n +“恳请教育部门彻查此事”", summary["text"])
    assert "数量太少" in desk.export(language="zh")[0]["text"]


def test_a_late_post_revises_its_own_window_and_day(desk, enrich, demo_batch):
    desk.take(demo_batch, 0, 1500).work()
    before = desk.export(), desk.export(step="day")
    desk.take(posts_at(enrich, "补发一条", start=before[0][1]["window_start"])).work()
    for old, new, at in zip(before, (desk.export(), desk.export(step="day")), (1, 0), strict=True):
        assert [s["revised"] for s in new] == [place == at for place in range(len(old))]
        assert new[at]["posts"] == old[at]["posts"] + 1


def test_an_older_file_gets_topics_of_its_own_and_ends_none(desk, demo_batch):
    desk.take(demo_batch, 2500).work()
    [final, *_] = contents("desk.db", ["fits"])["fits"]
    desk.take(demo_batch, 0, 900).work()
    assert desk.export()[2]["foci"]
    assert final in contents("desk.db", ["fits"])["fits"]
    assert all(t["born_at"] < t["ended_at"] for t in desk.export("topics") if t["ended_at"])


def test_the_wall_clock_closes_a_live_watch_s_windows_but_not_a_replay_s(desk, enrich, monkeypatch):
    texts, now = ("停电了", "还没来电", "终于来电了"), datetime.now(UTC)
    desk.take(posts_at(enrich, *texts, start=(now - timedelta(hours=9)).isoformat()))
    assert all(summary["posts"] for summary in desk.work(wall_clock=True).export())
    desk.take(posts_at(enrich, *texts, start=now.isoformat())).work(wall_clock=True)
    monkeypatch.setattr("time.time", lambda: now.timestamp() + 9 * 3600)
    summaries = desk.work(wall_clock=True).export()
    assert not any(summary["partial"] for summary in summaries)
    assert summaries[-1]["text"].endswith("No posts arrived.")
    assert sum(day["posts"] for day in desk.export(step="day")) == 6


def test_a_fit_on_posts_without_words_does_not_block_the_next(desk, enrich, demo_batch):
    emoticons = ("[泪]" * count for count in range(1, 41))
    desk.take(posts_at(enrich, *emoticons, start="2025-08-17")).take(demo_batch, 0, 400).work()
    assert any(summary["foci"] for summary in desk.export())


def test_posts_with_only_a_date_are_said_to_be_so(desk, enrich):
    [batch] = enrich([{"text": "停水通知", "created_at": "2025-08-19"}])
    assert "1 post has a date but no time of day" in desk.take(batch).work().export()[0]["text"]


def test_a_watch_refuses_windows_of_another_length(desk, demo_batch):
    desk.take(demo_batch, 0, 10)
    with pytest.raises(ServiceError, match="4-hour windows in Asia/Shanghai"):
        Desk(desk.store, window_hours=6).take(demo_batch, 10, 20)


def test_a_job_that_fails_at_its_commit_leaves_nothing_and_runs_again(
    desk, replayed, demo_batch, monkeypatch
):
    desk.take(demo_batch)
    with monkeypatch.context() as patch:
        patch.setattr(Findings, "replace_hours", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            desk.work()
    assert not any(contents("desk.db", {*FINDINGS} - {"alerts"}).values())
    assert desk.work().export() == replayed.export()


def test_a_focus_named_by_examples_shows_however_small(enrich):
    foci = [{"name": "退费", "examples": ["要求学校退还住宿费"]}]
    with Store("desk.db") as store:
        desk = Desk(store, foci=foci)
        texts = "住宿费到底什么时候退还", "今晚的球赛真精彩", "学校的樱花开了"
        [summary] = desk.take(posts_at(enrich, *texts)).work().export()
    assert [quote["text"] for quote in summary["sensitive_foci"][4]["quotes"]] == [texts[0]]
    assert "- 退费: 1" in summary["text"]
