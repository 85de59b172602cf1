"""A store that a release wrote opens whole: it exports what it did then, and takes more posts."""

import gzip
import json
import lzma
from pathlib import Path

import pytest

from tests.stores.make import FOLDER, posts
from tests.support.commands import KEY, exported, windvane, write_lines
from tests.support.town import chatter

WORDED_WHEN_READ = {"summaries": {"text"}, "events": {"title", "keywords", "representative_id"}}


def holds(now, then):
    """Later releases may add fields, at any depth, and change nothing else."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then, strict=True))
    return now == then


@pytest.mark.parametrize("version", sorted(f.name[:-6] for f in FOLDER.glob("*.db.xz")))
def test_a_released_store_opens_whole(version, monkeypatch):
    monkeypatch.setenv("WINDVANE_AUTHOR_KEY", KEY)
    Path("windvane.db").write_bytes(lzma.decompress((FOLDER / f"{version}.db.xz").read_bytes()))
    exports = json.loads(gzip.decompress((FOLDER / f"{version}.exports.json.gz").read_bytes()))
    assert all(exports[kind] for kind in ("posts", "events", "summaries", "alerts", "rejects"))
    for kind, rows in exports.items():
        for now, then in zip(exported(kind), rows, strict=True):
            for field in then.keys() - WORDED_WHEN_READ.get(kind, set()):
                assert holds(now[field], then[field]), (kind, field)

    more, known = posts() + chatter(400, 1100, 8), len(exports["posts"])
    report = windvane("run", write_lines("more.jsonl", more)).stdout
    assert f"{len(more) - known} stored, {known} repeats" in report
