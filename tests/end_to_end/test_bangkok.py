"""One replay of a real crisis, read as the desk would read it."""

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
    return report, lambda kind: exported(kind, *options)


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
