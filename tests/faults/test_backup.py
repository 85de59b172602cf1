"""The procedure of docs/storage.md: back up during ingest, restore elsewhere, replay the input."""

import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from stream_app.store.schema import metadata
from tests.support.commands import (
    KEY,
    WINDVANE,
    contents,
    tally,
    wait_until,
    windvane,
    write_lines,
)
from tests.support.town import FIRE, chatter, in_order, post, story

POSTS = in_order(
    chatter(600),
    story(FIRE, 200, 25),
    [
        post("plea", 20, "实名投诉小区电梯坏了三个月没人修，恳请住建局调查处理"),
        post("toll", 210, f"{FIRE[0]}据消防部门通报，岚川市场火灾已致2人死亡，5人受伤"),
    ],
)
# These count repeats, or hold the wall clock's time or the manner of the input.
DECIDED = sorted(metadata.tables.keys() - {"watches", "lots", "facts", "windows", "vigils"})


def during_ingest(location, back_up):
    """Call `back_up` while a run is in the middle of the posts, and let the run finish."""
    lines = Path(write_lines("posts.jsonl", POSTS)).read_bytes().splitlines(keepends=True)
    with subprocess.Popen([WINDVANE, "run", "-", "--db", location], stdin=subprocess.PIPE) as run:
        for part, wait in ((lines[:110], True), (lines[110:200], False)):
            run.stdin.writelines(part)
            run.stdin.flush()
            wait_until(lambda wait=wait: not wait or tally(location), run)
        back_up()
        run.communicate(b"".join(lines[200:]))
    assert run.returncode == 0


def assert_catches_up(restored, original):
    assert 0 < tally(restored) < len(POSTS)
    windvane("run", "posts.jsonl", "--db", restored)
    whole = contents(original, DECIDED)
    assert all(whole[name] for name in ("alerts", "developments", "claims", "review_items"))
    assert contents(restored, DECIDED) == whole


def test_a_sqlite_backup_with_its_key_catches_up():
    def back_up():
        Path("elsewhere").mkdir()
        with closing(sqlite3.connect("windvane.db")) as connection:
            connection.execute("VACUUM INTO 'elsewhere/backup.db'")
        shutil.copy("windvane.db.key", "elsewhere/backup.db.key")

    during_ingest("windvane.db", back_up)
    assert_catches_up("elsewhere/backup.db", "windvane.db")
    with closing(sqlite3.connect("elsewhere/backup.db")) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_a_postgresql_dump_catches_up(new_postgres_database, monkeypatch):
    if not shutil.which("pg_dump"):
        pytest.fail("PostgreSQL's server is installed without pg_dump")
    monkeypatch.setenv("WINDVANE_AUTHOR_KEY", KEY)
    original, restored = new_postgres_database(), new_postgres_database()
    dump = ["pg_dump", "--format=custom", "--file=windvane.dump", original]
    during_ingest(original, lambda: subprocess.run(dump, check=True))
    restore = ["pg_restore", "--no-owner", "--single-transaction", f"--dbname={restored}"]
    subprocess.run([*restore, "windvane.dump"], check=True)
    assert_catches_up(restored, original)
