"""A worker that cannot go on must end, or nothing will restart it."""

import subprocess
import sys
from pathlib import Path

from tests.support.commands import KEY, WINDVANE, wait_until
from tests.support.fleet import mock_cluster

BROKEN_CLIENT = """
from aiokafka.consumer.fetcher import Fetcher
from aiokafka.errors import KafkaError
from stream_app.cli.main import main

async def refuse(*_, **__):
    raise KafkaError("a fault")

Fetcher.fetched_records = refuse
main()
"""


def test_a_worker_whose_faust_app_crashes_exits(broker):
    command = [sys.executable, "-c", BROKEN_CLIENT, "worker"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("Error: Kafka refused the worker")


def test_sigterm_ends_a_worker_whose_broker_is_away(monkeypatch):
    monkeypatch.setenv("WINDVANE_AUTHOR_KEY", KEY)
    with mock_cluster() as (mock, address), Path("log").open("w") as log:
        command = [WINDVANE, "worker", "--broker", address]
        with subprocess.Popen(command, stderr=log) as process:
            try:
                wait_until(lambda: Path("log").read_text().count("Consuming") == 2, process)
                print("down", file=mock.stdin)
                wait_until(lambda: "Connect call failed" in Path("log").read_text(), process)
                process.terminate()
                assert process.wait(60) == 0
            finally:
                process.kill()
    assert Path("log").read_text().splitlines()[-1].startswith("Read 0")
