"""The Kafka path beside the embedded run, on librdkafka's mock cluster. It needs two idle cores.

The mock keeps about 5 MB of a partition, so each run has a new broker.
"""

import json
import os
import sqlite3
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from threading import Thread

from confluent_kafka import Consumer, Producer, TopicPartition

from benchmarks.data import WINDVANE, print_table, rows, run_parts
from stream_app.pipeline.records import unpack
from tests.support import slow_leader
from tests.support.fleet import mock_cluster

WARM, POSTS, RUNS = 400, 10_000, 3
CORES = sorted(os.sched_getaffinity(0))[:2]


def lines():
    posts = rows("streams/bangkok_2023")[: WARM + POSTS]
    return [json.dumps(post, ensure_ascii=False).encode() + b"\n" for post in posts]


@contextmanager
def started(command, folder, cores=CORES, **environment):
    environment["WINDVANE_AUTHOR_KEY"] = "a key for the benchmark alone"
    with subprocess.Popen(
        ["taskset", "-c", ",".join(map(str, cores)), *map(str, command)],
        cwd=folder,
        env=os.environ | environment,
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def count(folder, query="SELECT sum(sequence) FROM watches"):
    location = f"file:{folder}/windvane.db?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(location, uri=True)) as store:
        return store.execute(query).fetchone()[0] or 0
    return 0


def until(condition, pause=0.05):
    while not condition():
        time.sleep(pause)


def settled(folder, posts):
    """Wait for the posts, their window jobs and their tagged copies. Events go in later rounds."""
    until(lambda: count(folder) >= posts)
    for rows_left in ("jobs", "results WHERE kind != 'events'"):
        until(lambda left=rows_left: not count(folder, f"SELECT count(*) FROM {left}"))


def sender(address, partitions=1):
    """One partition keeps the order, so that both shells have the same jobs to do."""
    options = {"linger.ms": 5, "compression.type": "gzip", "batch.size": 1 << 17}
    producer = Producer({"bootstrap.servers": address, **options})

    def send(chunk):
        for at, line in enumerate(chunk):
            producer.produce("windvane.posts", line, partition=at % partitions)
        producer.flush()

    return send


@contextmanager
def embedded():
    with TemporaryDirectory() as folder, started([WINDVANE, "run", "-"], folder) as process:

        def send(chunk):
            process.stdin.writelines(chunk)
            process.stdin.flush()

        yield folder, send, process


@contextmanager
def on_kafka(roles=((),)):
    with (
        TemporaryDirectory() as folder,
        mock_cluster("windvane.posts:8", "windvane.enriched:2") as (_, address),
        ExitStack() as stack,
    ):
        commands = ([WINDVANE, "worker", "--broker", address, *role] for role in roles)
        yield folder, sender(address), *(stack.enter_context(started(c, folder)) for c in commands)


def processor_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def rate(shell):
    """Give the posts a second once warm, and each process's processor milliseconds a post."""
    posts = lines()
    with shell() as (folder, send, *processes):
        send(posts[:WARM])
        settled(folder, WARM)
        time.sleep(8)  # for the drafts of a quiet watch, which load the jobs' kernels
        start, before = time.monotonic(), [*map(processor_seconds, processes)]
        send(posts[WARM:])
        settled(folder, len(posts))
        used = [processor_seconds(p) - b for p, b in zip(processes, before, strict=True)]
        return POSTS / (time.monotonic() - start), *(1000 * seconds / POSTS for seconds in used)


def roles():
    figures = rate(lambda: on_kafka([("--role", "enrich"), ("--role", "track")]))
    print_table(["Posts/s", "enrich, processor ms a post", "track"], [figures])


def throughput():
    runs = [(rate(embedded), rate(on_kafka)) for _ in range(RUNS)]
    medians = [[*map(median, zip(*shell, strict=True))] for shell in zip(*runs, strict=True)]
    names = "`run`", "`worker`"
    print_table(
        ["Shell", "Posts/s", "Of `run`", "Processor ms a post"],
        [
            (name, round(speed), f"{speed / medians[0][0]:.0%}", used)
            for name, (speed, used) in zip(names, medians, strict=True)
        ],
    )


def enrich_rate(workers):
    posts, kafka = lines(), {"session_seconds": 6}
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        _, address = stack.enter_context(mock_cluster("windvane.posts:8", "windvane.enriched:1"))
        command = [WINDVANE.with_name("python"), slow_leader.__file__, "worker", "--role", "enrich"]
        settings = {"WINDVANE_KAFKA": json.dumps(kafka | {"broker": address})}
        for core in CORES[:workers]:
            stack.enter_context(started(command, folder, [core], **settings))
        options = {"bootstrap.servers": address, "group.id": "count", "fetch.wait.max.ms": 50}
        consumer, send = stack.enter_context(closing(Consumer(options))), sender(address, 8)
        consumer.assign([TopicPartition("windvane.enriched", 0, 0)])

        def seconds(chunk):
            start, left = time.monotonic(), len(chunk)
            send(chunk)
            while left > 0:
                left -= len(unpack(consumer.poll().value()).entries)
            return time.monotonic() - start

        time.sleep(20)  # for every worker to join
        seconds(posts[:WARM])
        return POSTS / seconds(posts[WARM:])


def scaling():
    runs = [(enrich_rate(1), enrich_rate(2)) for _ in range(RUNS)]
    one, two = map(median, zip(*runs, strict=True))
    print_table(
        ["One enrich worker, posts/s", "Two", "Ratio"], [(round(one), round(two), two / one)]
    )


def latency():
    """From handing a post to the producer until the store shows it, at half the worker's rate."""
    posts, half, tick = lines(), rate(on_kafka)[0] / 2, 0.02
    step, sent = round(half * tick), []

    def pace(send):
        start = time.monotonic()
        for number, at in enumerate(range(WARM, len(posts), step)):
            time.sleep(max(start + number * step / half - time.monotonic(), 0))
            sent.extend([time.monotonic()] * len(posts[at : at + step]))
            send(posts[at : at + step])

    with on_kafka() as (folder, send, _):
        send(posts[:WARM])
        settled(folder, WARM)
        time.sleep(8)
        Thread(target=pace, args=[send], daemon=True).start()
        seen = []
        while len(seen) < POSTS:
            stored = count(folder) - WARM
            seen += [time.monotonic()] * (stored - len(seen))
            time.sleep(tick)
        with closing(sqlite3.connect(f"{folder}/windvane.db")) as store:
            query = "SELECT id FROM memberships JOIN posts ON key = post ORDER BY sequence"
            order = [name for [name] in store.execute(query)][WARM:]
    sent_at = dict(zip((json.loads(line)["id"] for line in posts[WARM:]), sent, strict=True))
    delays = [at - sent_at[name] for name, at in zip(order, seen, strict=True)]
    figures = round(half), median(delays), quantiles(delays, n=100)[-1], max(delays)
    print_table(["Posts/s", "Median s", "99th percentile", "Longest"], [figures])


if __name__ == "__main__":
    run_parts(__doc__, throughput, roles, scaling, latency)
