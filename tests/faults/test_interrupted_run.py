import gzip
import signal
import subprocess
from pathlib import Path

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


def test_a_run_that_is_killed_and_interrupted_ends_as_an_undisturbed_one(demo_posts, monkeypatch):
    monkeypatch.setenv("WINDVANE_AUTHOR_KEY", KEY)
    windvane("run", write_lines("posts.jsonl", demo_posts[:1500]), "--db", "calm.db")
    lines = Path("posts.jsonl").read_bytes().splitlines(keepends=True)
    for stop, sent, status in ((signal.SIGKILL, 600, -9), (signal.SIGINT, 1400, 130)):
        with subprocess.Popen([WINDVANE, "run", "-"], stdin=subprocess.PIPE) as process:
            before = tally("windvane.db")
            process.stdin.writelines(lines[:sent])
            process.stdin.flush()
            wait_until(lambda before=before: tally("windvane.db") > before, process)
            process.send_signal(stop)
            assert process.wait(60) == status
    windvane("run", "posts.jsonl")
    assert contents("windvane.db", RECORD + FINDINGS) == contents("calm.db", RECORD + FINDINGS)


def test_a_truncated_archive_keeps_the_posts_before_the_damage(demo_posts):
    packed = gzip.compress(Path(write_lines("posts.jsonl", demo_posts[:600])).read_bytes())
    Path("posts.jsonl.gz").write_bytes(packed[:-2000])
    error = windvane("run", "posts.jsonl.gz", status=1).stderr
    assert tally("windvane.db") > 400
    assert f"damaged after line {tally('windvane.db')}" in error
