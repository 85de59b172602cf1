import json
from collections import Counter

from models.encoder.reader import Reader
from producers.lines import Record
from stream_app.pipeline.enrich import Enricher
from stream_app.pipeline.pseudonyms import AuthorKey
from stream_app.store.database import Store
from tests.support.commands import KEY
from tests.support.desk import Desk

WATCHES = [
    {"name": "water", "query": "停水 NOT 广告"},
    {"name": "utilities", "query": "停水 | 停电"},
    {"name": "idle", "query": "地震"},
]
WAYS = [
    "已经三个小时了",
    "物业没有通知",
    "老人孩子怎么办",
    "什么时候恢复",
    "打电话没人接",
    "整栋楼都是",
]


def test_watches_share_one_encoding_and_keep_their_own_results(tmp_path, monkeypatch):
    texts = [
        f"{place}{trouble}了，{way}，{other}"
        for at, way in enumerate(WAYS)
        for other in WAYS[:at]
        for place, trouble in [("东湖小区", "停水"), ("西山花园", "停水"), ("南站", "停电")]
    ]
    posts = [
        {"text": text, "created_at": f"2025-03-01 09:{at:02}", "author": f"reader {at}"}
        for at, text in enumerate([*texts, "今天的晚霞真好看"])
    ]
    records = [Record(f"test:{at}", json.dumps(post).encode()) for at, post in enumerate(posts)]
    terms = [{"query": "南站 NEAR/2 停电"}, {"query": "东湖+停水", "watches": ["water"]}]
    with Store(str(tmp_path / "desk.db")) as store:
        desk = Desk(store, watches=WATCHES, alerts={"terms": terms})
        enricher, encoded, read = Enricher(desk.settings, AuthorKey(KEY)), [], Reader.read
        monkeypatch.setattr(Reader, "read", lambda own, new: encoded.extend(new) or read(own, new))
        counts = desk.tracker.track(enricher.enrich(records))
        desk.runner.settle(["water", "utilities"])
        found = {
            kind: desk.work(settle=False).export(kind)
            for kind in ("posts", "events", "topics", "summaries", "alerts")
        }

    assert (len(encoded), counts.stored, counts.unmatched) == (45, 45, 1)
    assert Counter(post["watch"] for post in found["posts"]) == {"water": 30, "utilities": 45}
    assert {row["watch"]: row["posts"] for row in found["summaries"]} == {
        "water": 30,
        "utilities": 45,
    }
    for kind in ("events", "topics"):
        assert {row["id"].partition("-")[0] for row in found[kind]} == {"water", "utilities"}
    assert {(a["watch"], a["subject"]) for a in found["alerts"] if a["rule"] == "term"} == {
        ("water", "东湖+停水"),
        ("utilities", "南站 NEAR/2 停电"),
    }
