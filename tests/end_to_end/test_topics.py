import csv
import json
from pathlib import Path

import pytest
from sklearn.metrics import normalized_mutual_info_score

from tests.support.commands import exported, windvane, write_lines


@pytest.mark.parametrize("model", ["dmmot", "ktf-btm", "lda"])
def test_a_file_s_topics_are_printed_and_follow_its_storylines(demo_posts, model):
    write_lines("posts.jsonl", demo_posts)
    done = windvane("topics", "posts.jsonl", "--model", model, "--k", 20, "-o", "topics.csv")
    assert "车库" in done.stdout
    assert ("Peak" in done.stdout) == (model == "dmmot")
    rows = list(csv.DictReader(Path("topics.csv").read_text("utf-8-sig").splitlines()))
    assert [row["id"] for row in rows] == [post["id"] for post in demo_posts]
    storylines = [row["id"].rpartition("-")[0] for row in rows]
    assert normalized_mutual_info_score(storylines, [row["topic"] for row in rows]) > 0.4


def test_a_peak_is_the_burst_and_not_the_end_of_a_broad_curve():
    times = [f"2024-05-{day:02} 09:00" for day in [*range(1, 21), *[4] * 15]]
    posts = [{"text": f"小区停电{'灯' * at}", "created_at": time} for at, time in enumerate(times)]
    done = windvane("topics", write_lines("posts.jsonl", posts), "--model", "dmmot", "--k", 1)
    assert "2024-05-04 09:00" in done.stdout


def test_a_store_gives_the_topics_that_its_file_gives(demo_posts):
    windvane("run", write_lines("posts.jsonl", demo_posts[:400]))
    from_file, from_store = (
        {row["id"]: row["topic"] or 0 for row in map(json.loads, done.stdout.splitlines())}
        for source in ("posts.jsonl", "windvane.db")
        for done in [windvane("topics", source, "--model", "dmmot", "-o", "-")]
    )
    assert from_file.keys() == from_store.keys()
    assert (
        normalized_mutual_info_score([*from_file.values()], [*map(from_store.get, from_file)])
        > 0.85
    )
    assert "关注焦点" in windvane("export", "summaries", "--format", "text", "--lang", "zh").stdout
    assert sum(day["posts"] for day in exported("summaries", "--by", "day")) == 400


def test_texts_without_times_work_and_bad_requests_say_why():
    Path("texts.csv").write_text(
        "内容\n车库进水\n车库进水严重\n[bold]球赛精彩\n！\n", encoding="gbk"
    )
    assert "plain DMM" in windvane("topics", "texts.csv", "--model", "dmmot").stderr
    assert "1 to 1000" in windvane("topics", "texts.csv", "--k", "0", status=2).stderr
    assert "an input" in windvane("topics", "texts.csv", "-o", "texts.csv", status=2).stderr
    assert "content word" in windvane("topics", write_lines("empty.jsonl", []), status=1).stderr
