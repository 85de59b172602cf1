"""Real Faust workers on a Kafka-protocol broker, against the embedded run."""

import subprocess
from contextlib import contextmanager

from kafka import KafkaProducer

from tests.support.commands import (
    FINDINGS,
    WINDVANE,
    contents,
    exported,
    tally,
    wait_until,
    windvane,
    write_lines,
)


@contextmanager
def worker(*options):
    with subprocess.Popen([WINDVANE, "worker", "--db", "kafka.db", *options]) as process:
        try:
            yield process
        finally:
            process.kill()


def test_kafka_stores_what_the_embedded_run_stores(broker, demo_posts):
    bad = ["{oops", {"text": "没有时间"}, {"text": "长" * 400_000, "created_at": "2025-08-19"}]
    write_lines("posts.jsonl", [*demo_posts[:700], *bad, *demo_posts[650:1500]])
    windvane("run", "posts.jsonl", "--db", "embedded.db")
    assert "1,553 records" in windvane("produce", "posts.jsonl").stderr
    with worker() as process:
        wait_until(lambda: tally("kafka.db") == 1500, process)
        expected = contents("embedded.db", FINDINGS)
        wait_until(lambda: contents("kafka.db", FINDINGS) == expected, process)
        process.terminate()
        assert process.wait(60) == 0
    assert contents("kafka.db") == contents("embedded.db")
    assert [tally("kafka.db", counter) for counter in ("repeats", "rejected")] == [50, 3]
    for kind in ("events", "rejects"):
        assert exported(kind, "--db", "kafka.db") == exported(kind, "--db", "embedded.db")


def test_separate_roles_killed_in_mid_stream_lose_nothing(broker, demo_posts):
    windvane("run", write_lines("posts.jsonl", demo_posts[:2500]), "--db", "embedded.db")
    windvane("produce", "posts.jsonl")
    for enough in (1, 2500):
        with worker("--role", "track") as track, worker("--role", "enrich"):
            wait_until(lambda enough=enough: tally("kafka.db") >= enough, track)
    assert contents("kafka.db") == contents("embedded.db")
    read = contents("kafka.db", ["developments", "echoes", "claims", "dossiers"])
    assert all(read.values())
    assert read == contents("embedded.db", read)


def test_tombstones_and_rubbish_on_either_topic_do_not_stall_a_worker(broker, demo_posts):
    producer = KafkaProducer(bootstrap_servers=broker["broker"], api_version=(2, 3))
    for topic in (broker["posts_topic"], broker["enriched_topic"]):
        for value in (None, b"\xff\x00 rubbish"):
            producer.send(topic, value, key=b"\xfe").get(30)
    producer.close()
    windvane("produce", write_lines("posts.jsonl", demo_posts[:60]), "--spread")
    with worker() as process:
        wait_until(lambda: (tally("kafka.db"), tally("kafka.db", "rejected")) == (60, 4), process)
    rejects = exported("rejects", "--db", "kafka.db")
    assert sorted(r["cause"] for r in rejects) == [
        "bad_batch",
        "bad_batch",
        "bad_json",
        "tombstone",
    ]
    assert all(reject["place"].startswith(broker["group"]) for reject in rejects)


def test_an_enrich_worker_without_a_key_says_what_to_set(broker, monkeypatch):
    monkeypatch.delenv("WINDVANE_AUTHOR_KEY")
    assert "WINDVANE_AUTHOR_KEY" in windvane("worker", "--role", "enrich", status=1).stderr


def test_sigterm_finishes_the_batch_so_the_next_worker_repeats_nothing(broker, demo_posts):
    for start, end, enough in ((0, 400, 1), (400, 450, 450)):
        windvane("produce", write_lines("posts.jsonl", demo_posts[start:end]))
        with worker() as process:
            wait_until(lambda enough=enough: tally("kafka.db") >= enough, process)
            process.terminate()
            assert process.wait(60) == 0
    assert tally("kafka.db", "repeats") == 0
