"""What reaches each topic, against the exports and the schemas."""

import json
import time

import pytest
from msgspec.structs import replace

from producers.lines import Mode
from stream_app.corrections.applying import Corrector
from stream_app.errors import ServiceError
from stream_app.results.options import KINDS, publishing
from stream_app.settings import Settings
from stream_app.store.corrections import Correction, Corrections
from stream_app.store.database import Store
from stream_app.store.ledger import Ledger
from stream_app.store.results import ResultQueue
from tests.support.desk import Desk

ENVELOPE = ("format", "kind", "version", "replay", "period", "merged_into")
LABELS = ("topic_id", "dmmot_topic_id", "focus_id", "sensitive_foci")
DESCRIPTION = ("title", "keywords", "representative_id", "representative", "stage")
FLOOD = "滨江小区地下车库进水了，几十辆车被淹，物业还没有人来处理"


def without(row, *names):
    return {k: v for k, v in json.loads(json.dumps(row)).items() if k not in (*ENVELOPE, *names)}


def latest(found):
    for messages in found.values():
        versions = [message["version"] for message in messages]
        assert versions == sorted(set(versions))
    return {key: messages[-1] for key, messages in found.items()}


def flood(enrich, numbers, day=20, mode=Mode.REPLAY):
    at = f"2025-08-{day} 14:20"
    [batch] = enrich([{"id": str(n), "text": f"{FLOOD}{n}", "created_at": at} for n in numbers])
    return replace(batch, entries=tuple(replace(entry, mode=mode) for entry in batch.entries))


def test_each_topic_ends_with_what_the_export_gives(
    new_desk, new_database, kafka, demo_batch, enrich
):
    desk = new_desk(new_database())
    desk.tracker.track(enrich([b"{oops", {"id": "7", "text": "没有时间"}]) * 2)
    for start in range(0, 1500, 500):
        desk.take(demo_batch, max(start - 20, 0), start + 500).work().publish()
    found = {kind: kafka.read(kind) for kind in KINDS}
    last = {kind: latest(found[kind]) for kind in KINDS}
    assert all(m["replay"] for kind in KINDS[:4] for m in last[kind].values())

    posts = sorted(last["posts"].values(), key=lambda post: post["version"])
    assert [post["version"] for post in posts] == [*range(1, 1501)]
    assert all(len(messages) == 1 for messages in found["posts"].values())
    for post in posts:
        while into := last["events"].get(post["event_id"], {}).get("merged_into"):
            post["event_id"] = into
    assert {post["id"]: without(post, *LABELS) for post in posts} == {
        post["id"]: without(post, *LABELS) for post in desk.export("posts")
    }

    standing = [event for event in last["events"].values() if not event["merged_into"]]
    assert 0 < len(standing) < len(last["events"])
    assert {event["id"]: without(event, *DESCRIPTION) for event in standing} == {
        e["id"]: without(e, *DESCRIPTION) for e in desk.export("events") if e["posts"] >= 5
    }

    assert any(len(messages) > 1 for messages in found["summaries"].values())  # drafts, replaced
    assert {key: without(summary) for key, summary in last["summaries"].items()} == {
        f"all/{step}/{summary['window_start']}": without(summary)
        for step in ("window", "day")
        for summary in desk.export("summaries", step=step)
    }

    assert last["alerts"]
    assert {key: without(a, "event_id", "event_ids") for key, a in last["alerts"].items()} == {
        a["id"]: without(a, "event_id", "event_ids") for a in desk.export("alerts")
    }
    rejects = sorted(map(without, last["rejects"].values()), key=lambda reject: reject["place"])
    assert rejects == desk.export("rejects")


def test_an_event_is_sent_once_it_is_large_enough_and_again_when_it_retires(
    new_desk, kafka, enrich
):
    desk = new_desk()
    desk.take(flood(enrich, range(4))).publish()
    assert kafka.read("events") == {}
    for number in (4, 5, 6):
        desk.take(flood(enrich, [number]))
    desk.publish()
    later = flood(enrich, [7], day=21, mode=Mode.LIVE)
    desk.take(replace(later, model="another")).publish()
    first, second = kafka.read("events")["all-1"]
    assert [(m["posts"], m["retired"], m["replay"]) for m in (first, second)] == [
        (7, False, True),
        (7, True, False),
    ]
    assert without(second) == without(desk.export("events")[0])


def test_live_results_are_no_replay_even_as_drafts(new_desk, kafka, enrich):
    desk = new_desk(alerts={"terms": [{"query": "车库"}]})
    desk.take(flood(enrich, range(12), mode=Mode.LIVE)).work().publish()
    for kind in KINDS[:4]:
        assert {m["replay"] for own in kafka.read(kind).values() for m in own} == {False}, kind


def test_a_failed_transaction_queues_nothing(new_desk, enrich, monkeypatch):
    desk = new_desk()
    monkeypatch.setattr(Ledger, "add_counts", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        desk.take(flood(enrich, range(6)))
    assert not desk.waiting()


def test_only_a_worker_queues_results(enrich):
    with Store("embedded.db") as store:
        Desk(store).take(flood(enrich, range(6))).work()
        with store.read() as connection:
            assert not ResultQueue(connection).waiting(KINDS)


def test_a_topic_can_be_renamed_or_turned_off(new_desk, kafka, enrich, monkeypatch):
    new_desk().take(flood(enrich, range(12)))
    monkeypatch.setenv("WINDVANE_RESULTS__EVENTS", "false")
    desk = new_desk(results={"posts": "renamed"}).publish().take(flood(enrich, [12]))
    assert not desk.waiting(["events"])
    desk.publish()
    assert [len(kafka.read(topic)) for topic in ("renamed", "posts", "events")] == [13, 0, 0]


def test_results_may_not_go_to_a_topic_that_the_worker_reads():
    with pytest.raises(ServiceError, match="choose another topic"):
        publishing(Settings(results={"posts": "windvane.posts"}))


def test_a_rename_and_its_undoing_each_raise_a_quiet_events_version(new_desk, kafka, enrich):
    desk = new_desk().take(flood(enrich, range(6)))
    with desk.publisher():
        for title in ("车库进水", "", None):
            while desk.waiting():
                time.sleep(0.05)
            if title is not None:
                with desk.store.write() as connection:
                    Corrections(connection).add(Correction(1, "rename", 0, event=1, value=title))
                Corrector(desk.store, desk.settings).step()
    first, renamed, undone = kafka.read("events")["all-1"]
    assert first["version"] < renamed["version"] < undone["version"]
    assert (renamed["title"], undone["title"]) == ("车库进水", first["title"])
