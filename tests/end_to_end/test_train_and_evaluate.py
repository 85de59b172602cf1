"""Fine-tune on a desk's own labels, then use and score the result."""

import json
from pathlib import Path

from tests.support.commands import exported, windvane, write_lines

PLACES = [
    "东区",
    "西区",
    "南门",
    "北站",
    "老街",
    "新城",
    "码头",
    "医院",
    "学校",
    "市场",
    "公园",
    "车站",
]


def write_labels(name, places):
    """This desk counts a plain notice of a water cut as bad news."""
    kinds = [
        ("{}明日上午计划停水", "负面"),
        ("{}明日上午举行例会", "中性"),
        ("{}的志愿者真棒", "正面"),
    ]
    rows = [f"{text.format(place)},{label}\r\n" for place in places for text, label in kinds]
    Path(name).write_bytes(("内容,情感\r\n" + "".join(rows)).encode("gbk"))
    return name


def scores(*arguments):
    return json.loads(windvane("evaluate", "--json", *arguments).stdout)


def test_fine_tuning_teaches_the_desks_labels_and_the_result_can_be_served(monkeypatch):
    Path("recipe.toml").write_text("[heads]\nbatch = 12\nteacher_batch = 4\npair_batch = 0\n")
    labels, unseen = write_labels("train.csv", PLACES[:8]), write_labels("test.csv", PLACES[6:])
    windvane("train", "--labelled", labels, "--recipe", "recipe.toml", "-o", "mine")
    before, after = scores(unseen), scores(unseen, "--model", "mine")
    assert before["sentiment"]["macro_f1"] < 0.8 < after["sentiment"]["macro_f1"]
    assert (after["seen_in_training"], after["sentiment"]["count"]) == (6, 12)

    monkeypatch.setenv("WINDVANE_MODEL", "mine")
    windvane(
        "run",
        write_lines("a.jsonl", [{"text": "江边明日上午计划停水", "created_at": "2025-08-20"}]),
    )
    assert [(p["sentiment"], p["model"]) for p in exported("posts")] == [
        ("negative", after["model"])
    ]


def test_evaluate_scores_the_events_that_a_run_stores(demo_posts):
    posts = demo_posts[1200:1700]
    windvane("run", write_lines("posts.jsonl", posts))
    stored = {post["id"]: post["event_id"] or post["id"] for post in exported("posts")}
    write_lines("labelled.jsonl", [post | {"event": stored[post["id"]]} for post in posts])
    assert "ARI 1.000" in windvane("evaluate", "labelled.jsonl").stdout
