"""Run the real `windvane` command, and compare what stores hold."""

import json
import subprocess
import sys
import time
from pathlib import Path

from sqlalchemy import select

from stream_app.errors import ServiceError
from stream_app.store import schema
from stream_app.store.database import Store
from tests.support.forked import run_forked

WINDVANE = Path(sys.executable).with_name("windvane")
KEY = "a key that only the tests use"
RECORD = ("posts", "memberships", "events", "centroids", "event_hours", "region_hours")
FINDINGS = ("fits", "topics", "labels", "subject_hours", "summaries", "forecasts", "alerts")


def windvane(*arguments, status=0, stdin=None):
    words = [*map(str, arguments)]
    if stdin is None:
        done = run_forked(words, timeout=300)
    else:
        command = [WINDVANE, *words]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=300)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def exported(kind, *options):
    return [json.loads(line) for line in windvane("export", kind, *options).stdout.split("\n")[:-1]]


def write_lines(path, records):
    lines = (r if isinstance(r, str) else json.dumps(r, ensure_ascii=False) for r in records)
    Path(path).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def contents(location, tables=RECORD):
    """Give every row that the posts decide, down to the centroids' bytes."""
    with Store(str(location), create=False) as store, store.read() as connection:
        found = {}
        for name in tables:
            table = schema.metadata.tables[name]
            query = select(table).order_by(*table.primary_key)
            found[name] = [row._asdict() for row in connection.execute(query)]
        return found


def wait_until(condition, process, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert process.poll() is None, f"the process ended with status {process.returncode}"
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


def tally(location, counter="stored"):
    try:
        return sum(watch[counter] for watch in contents(location, ["watches"])["watches"])
    except ServiceError:  # the process under test has not made its store yet
        return 0
