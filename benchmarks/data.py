"""Where the real data is, and the `windvane` command that is measured."""

import argparse
import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

DATA = Path(os.environ.get("WINDVANE_DATA", Path(__file__).parents[2] / "shared" / "data"))
WINDVANE = Path(sys.executable).with_name("windvane")
BERT = "google-bert/bert-base-chinese"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
HOTSEARCH = ("written", "half", "bare")
TUNED_BEFORE = "2023-05-28"

# A child's peak memory starts from its parent's, so a small process stands between.
_LAUNCHER = """
import contextlib, resource, subprocess, sys, time
start = time.perf_counter()
with contextlib.suppress(subprocess.TimeoutExpired):
    subprocess.run(sys.argv[2:], stdout=subprocess.DEVNULL, check=True, timeout=float(sys.argv[1]))
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def path(name):
    return DATA / f"{name}.jsonl.gz"


def rows(name):
    with gzip.open(path(name), "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def windvane(*arguments, **environment):
    """Run a command, and give its standard output."""
    command = [WINDVANE, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    return done.stdout.decode()


def measured(*arguments, limit=3600, **environment):
    """Run a command for up to `limit` seconds, and give its seconds and peak megabytes."""
    command = [sys.executable, "-c", _LAUNCHER, str(limit), WINDVANE, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return tuple(map(float, done.stdout.split()))


def print_table(headings, lines):
    """Print a Markdown table."""
    for cells in (headings, ["---"] * len(headings), *lines):
        print("|", " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells), "|")
    print(flush=True)


def run_parts(description, *parts):
    """Run every function, or the one that `--only` names."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", choices=[part.__name__ for part in parts])
    only = parser.parse_args().only
    for part in parts:
        if only in (None, part.__name__):
            part()
