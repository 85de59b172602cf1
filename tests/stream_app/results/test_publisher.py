"""The publisher through outages, refusals and the loss of another publisher."""

import os
import signal
import subprocess
import sys
import time

import pytest
from aiokafka import AIOKafkaProducer
from aiokafka.errors import MessageSizeTooLargeError, TopicAuthorizationFailedError
from msgspec.structs import replace

from stream_app.results import lease
from stream_app.results.messages import message
from stream_app.results.sender import Sender

# A publisher that freezes when the broker has confirmed a send, before the store knows of it.
FREEZING = """
import signal, sys
from stream_app.monitoring.pulse import Pulse
from stream_app.results.options import publishing
from stream_app.results.publisher import ResultPublisher
from stream_app.results.sender import Sender
from stream_app.settings import Settings
from stream_app.store.database import Store

def send_and_freeze(*arguments, send=Sender.send):
    Sender.send, causes = send, send(*arguments)
    signal.raise_signal(signal.SIGSTOP)
    return causes

Sender.send = send_and_freeze
settings = publishing(Settings(kafka={"broker": sys.argv[2]}))
with Store(sys.argv[1]) as store, ResultPublisher(store, settings, Pulse()):
    sys.stdin.read()
"""


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def counted(desk, name):
    sample = f"windvane_stage_{name}_total"
    return desk.pulse.registry.get_sample_value(sample, {"stage": "results"}) or 0


def versions(found):
    return sorted(messages[0]["version"] for messages in found.values())


def refuse(monkeypatch, error, when):
    send = AIOKafkaProducer.send_batch

    async def send_batch(producer, batch, topic, partition):
        if when(topic, batch):
            raise error
        return await send(producer, batch, topic, partition=partition)

    monkeypatch.setattr(AIOKafkaProducer, "send_batch", send_batch)


@pytest.mark.parametrize(
    ("new_database", "fate"),
    [("sqlite", "woken"), ("postgresql", "killed")],
    indirect=["new_database"],
)
def test_another_publisher_takes_over_from_a_frozen_one(
    new_desk, new_database, kafka, demo_batch, monkeypatch, fate
):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 2.5)
    monkeypatch.setattr(lease, "_RENEW_SECONDS", 0.1)
    desk = new_desk(location := new_database()).take(demo_batch, 0, 40)
    command = [sys.executable, "-c", FREEZING, location, kafka.address]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as first:
        try:
            assert os.WIFSTOPPED(os.waitpid(first.pid, os.WUNTRACED)[1])
            if fate == "killed":
                first.kill()
            with desk.publisher():
                time.sleep(0.5)
                assert counted(desk, "items") == 0
                until(lambda: not desk.waiting())
            desk.take(demo_batch, 40, 80)  # on SQLite, these rows have the first ones' numbers
            first.send_signal(signal.SIGCONT)
            first.stdin.close()
            first.wait(20)
        finally:
            first.kill()
    desk.publish()
    posts = kafka.read("posts")
    assert versions(posts) == [*range(1, 81)]
    assert sum(len(own) > 1 and own[0] == own[-1] for own in posts.values()) == 40


def test_two_publishers_send_each_result_once(new_desk, new_postgres_database, kafka, demo_batch):
    desk = new_desk(new_postgres_database())
    with desk.publisher(), desk.publisher():
        for start in range(0, 100, 10):
            desk.take(demo_batch, start, start + 10)
            time.sleep(0.05)
    assert [len(own) for own in kafka.read("posts").values()] == [1] * 100


def test_an_outage_loses_nothing_and_does_not_hold_up_a_stop(new_desk, kafka, demo_batch):
    desk = new_desk().take(demo_batch, 0, 10)
    with desk.publisher():
        until(lambda: counted(desk, "items") >= 10)
        kafka.set("down")
        desk.take(demo_batch, 10, 30)
        time.sleep(0.5)
        start = time.monotonic()
    assert time.monotonic() - start < 4
    assert desk.waiting(["posts"])
    failures = counted(desk, "failures")
    with desk.publisher():
        desk.take(demo_batch, 30, 60)
        until(lambda: counted(desk, "failures") > failures)
        assert desk.pulse.stalls()["results"] > 0
        kafka.set("up")
        until(lambda: not desk.waiting(["posts"]))
    assert versions(kafka.read("posts")) == [*range(1, 61)]


def test_a_post_is_confirmed_within_a_second(new_desk, demo_batch):
    desk, delays = new_desk(results={"events": False}), []
    with desk.publisher():
        for done in range(3):
            desk.take(demo_batch, done, done + 1)
            start = time.monotonic()
            until(lambda done=done: counted(desk, "items") > done)
            delays.append(time.monotonic() - start)
    assert sorted(delays)[1] < 1


def test_a_refused_topic_does_not_hold_up_the_others(
    new_desk, kafka, demo_batch, enrich, monkeypatch
):
    refuse(monkeypatch, TopicAuthorizationFailedError, lambda topic, _: topic.endswith("posts"))
    desk = new_desk().take(demo_batch, 0, 10)
    with desk.publisher():
        until(lambda: counted(desk, "failures"))
        desk.tracker.track(enrich([b"{oops"]))
        until(lambda: not desk.waiting(["rejects"]))
    assert len(kafka.read("rejects")) == 1
    assert desk.waiting(["posts"])


def test_a_message_over_a_megabyte_goes_as_a_stub(new_desk, kafka, demo_batch):
    small, large, after = demo_batch.entries[:3]
    large = replace(large, post=replace(large.post, text="长" * 400_000))
    new_desk().take(replace(demo_batch, entries=(small, large, after))).publish()
    posts = {own[0]["id"]: "too_large" in own[0] for own in kafka.read("posts").values()}
    assert posts == {small.post.id: False, large.post.id: True, after.post.id: False}


def test_a_topic_with_a_lower_limit_gets_all_that_fits_in_order(new_desk, kafka, monkeypatch):
    refuse(monkeypatch, MessageSizeTooLargeError, lambda _, batch: batch.size() > 1000)
    fields = {"place": "a:1", "cause": "bad_json", "id": None, "excerpt": None}
    messages = [
        message("rejects", "key", version, None, (fields | {"detail": "x" * size}).items())
        for version, size in enumerate([300, 300, 300, 2000, 300], 1)
    ]
    sender = Sender(new_desk().settings.kafka)
    assert sender.send({"renamed": messages}, lambda: True) == {}
    sender.close()
    got = [(m["version"], "too_large" in m) for m in kafka.read("renamed")["key"]]
    assert got == [(1, False), (2, False), (3, False), (4, True), (5, False)]
