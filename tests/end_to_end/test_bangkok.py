"""One replay of a real crisis, read as the desk would read it."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from tests.support.commands import exported, windvane


@pytest.fixture(scope="module")
def replay(data, tmp_path_factory):
    """Give the run's report, and a function that exports from its store."""
    folder = tmp_path_factory.mktemp("bangkok")
    config = Path(folder, "windvane.toml")
    config.write_text('watches = [{name = "all", stakes = ["中国公民"]}]', encoding="utf-8")
    options = "--db", folder / "bangkok.db", "--config", config, "--lang", "en"
    report = windvane("run", data / "streams" / "bangkok_2023.jsonl.gz", *options).stdout
    return report, cache(lambda kind: exported(kind, *options))


def test_the_shooting_is_the_leading_event(replay):
    report, export = replay
    assert "Read 11,401: 11,401 stored" in report
    leading = export("events")[0]
    assert "枪击" in leading["title"]
    assert leading["id"] in report


def test_the_shooting_leads_its_window(replay):
    summaries = replay[1]("summaries")
    assert (len(summaries), sum(summary["posts"] for summary in summaries)) == (13, 11_401)
    before, during = (s for s in summaries if s["window_start"][5:13] in ("10-03T12", "10-03T16"))
    assert "枪击" in during["foci"][0]["title"]
    assert "枪击" not in str(before)
    for phrase in ("网页链接", "的微博视频", "展开全文"):
        assert not any(phrase in summary["text"] for summary in summaries)


def window(replay, hour):
    return next(s for s in replay[1]("summaries") if s["window_start"][5:13] == f"10-03T{hour}")


def test_the_night_summary_has_the_confirmed_death_and_the_revised_toll(replay):
    night = window(replay, 20)
    assert "At stake 22:06: 中国驻泰国大使馆 cited confirming 中国公民: 1 dead" in night["text"]
    assert re.search(r"Figure changed 22:3\d: 3 dead → 2 dead", night["text"])
    assert re.search("In conflict — .*中国公民: 2 dead", night["text"])
    titles = [s["title"] for s in (*night["alerts"], *night["foci"], *replay[1]("events"))]
    assert not any(re.search("[3三]人?死", title) for title in titles)


def test_the_embassys_word_updates_the_alert_and_little_else_does(replay):
    [alert] = (alert for alert in replay[1]("alerts") if alert["severity"] == "critical")
    _, *updates = alert["history"]
    [embassy] = (step for step in updates if "大使馆" in step["reason"])
    assert "10-03T22:06" <= embassy["at"][5:16] <= "10-03T22:21"
    assert len(updates) <= 6


def test_the_quiet_afternoon_needs_no_action_and_folds_the_advert(replay):
    noon = window(replay, 12)
    assert noon["text"].split("\n")[1].startswith("Nothing needs action")
    advert = [p for p in replay[1]("posts") if "10-03T14:40:1" in p["created_at"]]
    [(event, posts)] = Counter(p["event_id"] for p in advert).most_common(1)
    assert posts >= 47
    assert event in [run["id"] for run in noon["folded"]]
    assert f"[{event}]" not in noon["text"]
