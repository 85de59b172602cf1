import gzip
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.commands import (
    FINDINGS,
    KEY,
    RECORD,
    WINDVANE,
    contents,
    tally,
    wait_until,
    windvane,
    write_lines,
)


@pytest.fixture
def calm(demo_posts, monkeypatch):
    """Write posts.jsonl, and give what an undisturbed run makes of it."""
    monkeypatch.setenv("WINDVANE_AUTHOR_KEY", KEY)
    windvane("run", write_lines("posts.jsonl", demo_posts[:2000]), "--db", "calm.db")
    return contents("calm.db", RECORD + FINDINGS)


def test_a_run_that_is_killed_at_random_ends_as_an_undisturbed_one(calm, pytestconfig):
    rng, lines = random.Random(0), Path("posts.jsonl").read_bytes().splitlines(keepends=True)
    kills = 3 + pytestconfig.getoption("faults")
    for number, sent in enumerate(sorted(rng.sample(range(1, len(lines)), kills))):
        stop, status = (signal.SIGINT, 130) if number == 1 else (signal.SIGKILL, -9)
        command = ["env", "--default-signal=INT", WINDVANE, "run", "-"]  # even in the background
        with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
            before = tally("windvane.db") + tally("windvane.db", "repeats")
            process.stdin.writelines(lines[:sent])
            process.stdin.flush()
            wait_until(
                lambda seen=before: tally("windvane.db") + tally("windvane.db", "repeats") > seen,
                process,
            )
            time.sleep(rng.uniform(0, 1))
            process.send_signal(stop)
            assert process.wait(60) == status
    windvane("run", "posts.jsonl")
    assert calm["alerts"]
    assert contents("windvane.db", RECORD + FINDINGS) == calm


def test_a_full_disk_pauses_a_run_and_loses_nothing(calm):
    """A limit on the size of files stands in for the disk."""
    with (
        Path("log").open("w") as log,
        subprocess.Popen([WINDVANE, "run", "posts.jsonl"], stderr=log) as process,
    ):
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1 << 20, resource.RLIM_INFINITY))
        wait_until(lambda: "Paused" in Path("log").read_text(), process)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert process.wait(120) == 0
    assert contents("windvane.db", RECORD + FINDINGS) == calm


def test_a_truncated_archive_keeps_the_posts_before_the_damage(demo_posts):
    packed = gzip.compress(Path(write_lines("posts.jsonl", demo_posts[:600])).read_bytes())
    Path("posts.jsonl.gz").write_bytes(packed[:-2000])
    error = windvane("run", "posts.jsonl.gz", status=1).stderr
    assert tally("windvane.db") > 400
    assert f"damaged after line {tally('windvane.db')}" in error
