"""A mock broker that can be taken down, and a desk that publishes to it."""

import json
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import pytest
from confluent_kafka import Consumer, TopicPartition
from jsonschema import Draft202012Validator

from stream_app.jobs.runner import JobRunner
from stream_app.monitoring.pulse import Pulse
from stream_app.pipeline.track import Tracker
from stream_app.results.options import KINDS, publishing
from stream_app.results.publisher import ResultPublisher
from stream_app.store.database import Store
from stream_app.store.results import ResultQueue
from tests.support.desk import Desk

ROOT = Path(__file__).parents[3]
PARTITIONS = 3
SCHEMAS = {
    kind: Draft202012Validator(json.loads((ROOT / f"docs/schemas/{kind}.json").read_text()))
    for kind in KINDS
}


class Kafka:
    def __init__(self, process):
        self._process, self.address = process, process.stdout.readline().strip()

    def set(self, state):
        print(state, file=self._process.stdin, flush=True)
        time.sleep(0.1)

    def read(self, topic):
        """Give each key's messages in order, having checked them against their schemas."""
        options = {"group.id": "test", "enable.partition.eof": True, "fetch.wait.max.ms": 10}
        consumer = Consumer({"bootstrap.servers": self.address, "check.crcs": True, **options})
        topic = f"windvane.results.{topic}" if topic in KINDS else topic
        consumer.assign([TopicPartition(topic, number, 0) for number in range(PARTITIONS)])
        found, homes, ended = defaultdict(list), {}, set()
        while len(ended) < PARTITIONS:
            record = consumer.poll(20)
            if record.error():
                ended.add(record.partition())
                continue
            key, value = record.key().decode(), json.loads(record.value())
            if value not in found[key]:
                SCHEMAS[value["kind"]].validate(value)
            assert homes.setdefault(key, record.partition()) == record.partition()
            found[key].append(value)
        consumer.close()
        return dict(found)


class PublishingDesk(Desk):
    def __init__(self, store, **settings):
        super().__init__(store, **settings)
        self.settings, self.pulse = publishing(self.settings), Pulse()
        self.tracker, self.runner = Tracker(store, self.settings), JobRunner(store, self.settings)

    def publisher(self):
        return ResultPublisher(self.store, self.settings, self.pulse)

    def waiting(self, kinds=KINDS):
        with self.store.read() as connection:
            return ResultQueue(connection).waiting(kinds)

    def publish(self):
        """Start a publisher and stop it, which sends what waits, until nothing does."""
        for _ in range(10):
            with self.publisher():
                pass
            if not self.waiting():
                return self
        raise AssertionError("results are still queued")


@pytest.fixture
def kafka():
    topics = [f"windvane.results.{kind}:{PARTITIONS}" for kind in KINDS]
    command = [sys.executable, ROOT / "tests/support/mock_broker.py", *topics]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, f"renamed:{PARTITIONS}"], **pipes) as process:
        yield Kafka(process)


@pytest.fixture
def new_desk(kafka):
    with ExitStack() as stack:

        def make(location="results.db", **settings):
            store = stack.enter_context(Store(location, durable=False))
            return PublishingDesk(store, kafka={"broker": kafka.address}, **settings)

        yield make
