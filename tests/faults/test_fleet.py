"""Workers on Kafka and PostgreSQL, under faults, against an undisturbed embedded run.

One fault of each kind runs by default; `--faults 100` adds as many random ones.
"""

import json
import random
from collections import Counter
from itertools import count
from pathlib import Path
from threading import Event, Thread

import tomli_w
from confluent_kafka import Producer

from tests.support.commands import KEY, contents, exported, tally, windvane, write_lines
from tests.support.fleet import SESSION, Fleet, mock_cluster
from tests.support.town import FIRE, chatter, in_order, story
from tests.support.webhook_servers import Endpoint

DISTRICTS = {"east": "东城", "west": "西城"}
FAULTS = [
    *((name, role) for name in ("join", "kill", "freeze") for role in ("enrich", "track")),
    ("lose_broker",),
    ("lose_database",),
]


def district(name):
    """Give small talk without end, with a fire every ten hours and a broken line every twenty."""
    for start in count(0, 600):
        for post in in_order(chatter(600, start, every=4), story(FIRE, start + 300, 14)):
            own = {"id": f"{name}-{post['id']}", "text": f"{DISTRICTS[name]}，{post['text']}"}
            yield json.dumps(post | own, ensure_ascii=False)
        if start % 1200 == 0:
            yield f"{{broken {name} {start}"


def feed(address, sent, stopping):
    """Keep each district in order, on a topic of its own."""
    producer = Producer({"bootstrap.servers": address, "max.in.flight": 1, "log_level": 0})
    streams = {name: district(name) for name in DISTRICTS}
    while not stopping.wait(0.15):
        for name, stream in streams.items():
            sent[name].append(line := next(stream))
            producer.produce(name, line, name, headers={"windvane-replay": "notify"})
    sent["lost"] = producer.flush(60)


def test_faults_lose_nothing_and_double_nothing(postgres, pytestconfig, monkeypatch):
    rng, sent, stopping = random.Random(0), {name: [] for name in DISTRICTS}, Event()
    faults = FAULTS + rng.choices(FAULTS, k=pytestconfig.getoption("faults"))
    watches = [{"name": "all"}, *({"name": n, "query": q} for n, q in DISTRICTS.items())]
    db = postgres.new_database()
    monkeypatch.setenv("WINDVANE_AUTHOR_KEY", KEY)
    with (
        mock_cluster("east:2", "west:3", "windvane.enriched:4") as (mock, address),
        Endpoint("webhook") as hook,
        Fleet(mock, postgres, rng) as fleet,
    ):
        kafka = {"broker": address, "posts_topic": [*DISTRICTS], "session_seconds": SESSION}
        settings = {"db": db, "threads": 1, "watches": watches, "kafka": kafka}
        settings["channels"] = [
            hook.channel(watches=[*DISTRICTS], rules=["burst"], least_severity="info")
        ]
        Path("windvane.toml").write_text(tomli_w.dumps(settings), encoding="utf-8")
        fleet.join("enrich")
        fleet.join("track")
        feeder = Thread(target=feed, args=[address, sent, stopping], daemon=True)
        feeder.start()
        for number, (name, *role) in enumerate(faults):
            print(number, name, *role, flush=True)
            if number < len(FAULTS) or rng.random() < 0.5:  # the others strike a fleet that reels
                before = tally(db)
                fleet.wait_until(lambda before=before: tally(db) > before)
            getattr(fleet, name)(*role)
        stopping.set()
        feeder.join()
        assert sent.pop("lost") == 0
        lines = [line for name in DISTRICTS for line in sent[name]]
        broken = sum(line.startswith("{broken") for line in lines)

        def all_done():
            tables = contents(db, ["watches", "jobs", "outbox"])
            return (
                sum(row["sequence"] for row in tables["watches"]) >= 2 * (len(lines) - broken)
                and sum(row["rejected"] for row in tables["watches"]) >= broken
                and not tables["jobs"]
                and all(row["state"] != "waiting" for row in tables["outbox"])
            )

        fleet.wait_until(all_done)

    tables = contents(db, ["watches", "posts", "memberships", "rejects", "region_hours"])
    posted = [json.loads(line)["id"] for line in lines if not line.startswith("{broken")]
    assert sorted(post["id"] for post in tables["posts"]) == sorted(posted)
    assert (tally(db), tally(db, "rejected"), len(tables["rejects"])) == (
        len(posted),
        broken,
        broken,
    )
    members = Counter(row["watch"] for row in tables["memberships"])
    assert members.total() == 2 * len(posted)
    for watch in tables["watches"]:
        hours = [row["posts"] for row in tables["region_hours"] if row["watch"] == watch["id"]]
        assert watch["sequence"] == members[watch["id"]] == sum(hours)

    steps = set()
    for name in DISTRICTS:
        windvane("run", write_lines(f"{name}.jsonl", sent[name]), "--db", f"{name}.db")
        calm = "--watch", name, "--db", f"{name}.db"
        assert exported("events", "--watch", name) == exported("events", *calm)
        alerts = [alert | {"deliveries": []} for alert in exported("alerts", "--watch", name)]
        assert alerts == exported("alerts", *calm)
        bursts = [alert for alert in alerts if alert["rule"] == "burst"]
        steps |= {(a["id"], n) for a in bursts for n, _ in enumerate(a["history"], 1)}
    # A message may come twice, but then under the same id.
    told = {(event["id"], event["alert_id"], event["timestamp"]) for event in hook.events()}
    assert len({name for name, _, _ in told}) == len(told)
    assert {name for name, _, _ in told} <= {f"{alert}:{step}" for alert, step in steps}
    assert {alert for _, alert, _ in told} == {alert for alert, _ in steps} != set()
