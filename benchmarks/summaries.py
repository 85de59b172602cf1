"""Window jobs: their cost, how topic ids last, and the foci that are judged post by post."""

import json
import subprocess
import sys
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from benchmarks.data import TUNED_BEFORE, path, print_table, rows, run_parts, windvane
from benchmarks.forecasts import simple_share
from benchmarks.sensitive_data import labelled
from models.concerns.sensitive import SENSITIVE_FOCI

STREAMS = {"bangkok_2023": 3, "covid_2020": 1}
"""Each with the number of times to replay it."""

VARIANTS = {
    "Without jobs": "JobRunner.step = JobRunner.waiting = lambda _: 0",
    "Without forecasts": "runner.forecast = lambda *_: []",
    "Whole": "",
}
CLOCKS, METERS = ("processor", "wall"), ("jobs", "forecast", "fits", "simple")
METERED_RUN = """
import atexit, collections, json, os, pathlib, time
os.environ["OPENBLAS_NUM_THREADS"] = "1"
from models.trends import arma
from stream_app.cli.main import main
from stream_app.jobs import runner
from stream_app.jobs.runner import JobRunner

meter, run, select = collections.Counter(), JobRunner._run, arma._select

def metered(self, name, watch, job):
    start = time.thread_time()
    run(self, name, watch, job)
    meter.update(dict.fromkeys(["jobs", job.kind], time.thread_time() - start))

def counted(*arguments):
    meter["fits"] += 1
    return select(*arguments)

@atexit.register
def report():
    meter["processor"] = time.process_time()
    pathlib.Path({report!r}).write_text(json.dumps(meter))

JobRunner._run, arma._select = metered, counted
{change}
main()
"""


def replay(name, change):
    """Meter a whole `windvane run`, after running the Python in `change`."""
    with TemporaryDirectory() as folder:
        report, db = Path(folder, "meter.json"), f"{folder}/b.db"
        script = METERED_RUN.format(report=str(report), change=change)
        command = [sys.executable, "-c", script, "run", path(f"streams/{name}"), "--db", db]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        meter = Counter(json.loads(report.read_text()), wall=time.perf_counter() - start)
        if meter["fits"]:
            meter["simple"] = simple_share(db)
        return meter


def cost():
    """Set whole runs against each other, and time the jobs within one, which drift cannot skew."""
    totals, costs = [], []
    for name, times in STREAMS.items():
        rounds = [[replay(name, change) for change in VARIANTS.values()] for _ in range(times)]
        bare, unforecast, whole = medians = [
            {key: median(run[key] for run in runs) for key in (*CLOCKS, *METERS)}
            for runs in zip(*rounds, strict=True)
        ]
        totals += [(name, clock, *(f"{run[clock]:.1f}" for run in medians)) for clock in CLOCKS]
        for part, without in (("jobs", bare), ("forecast", unforecast)):
            added = [whole[clock] / without[clock] - 1 for clock in CLOCKS]
            added.append(whole[part] / (whole["processor"] - whole[part]))
            costs.append((name, part, *map("{:.1%}".format, added)))
        if whole["fits"]:
            print(f"{name}: {whole['fits']} ARMA fits; {whole['simple']:.0%} of forecasts simple\n")
    print_table(("Stream", "Seconds", *VARIANTS), totals)
    print_table(("Stream", "Added by", "Processor", "Wall", "Processor, within the run"), costs)


def ids():
    """Judge by posts, since ids are carried by words.

    A topic lasts if a topic of the next fit shares half of their posts, of those in both fits.
    """
    from producers.inputs import InputFiles
    from stream_app.jobs import fitting
    from stream_app.runtime.embedded import EmbeddedRun
    from stream_app.settings import Settings
    from stream_app.store.database import Store

    lines, refit = [], fitting.refit
    for name in STREAMS:
        fits = {"KtfBtm": [], "Dmmot": []}

        def record(model, horizon, *others, fits=fits):
            generation, endings = refit(model, horizon, *others)
            topics = np.array([*generation.ids, 0])[generation.fit.labels]
            fits[type(model).__name__].append(dict(zip(horizon.numbers, topics, strict=True)))
            return generation, endings

        with TemporaryDirectory() as folder, Store(f"{folder}/b.db") as store:
            run = EmbeddedRun(store, Settings())
            with patch.object(fitting, "refit", record):
                (
                    list(run.run(InputFiles([path(f"streams/{name}")], Settings().timezone))),
                    list(run.finish()),
                )
        lines += [
            (name, model, len(found), *_lasting(found), f"{median(map(_largest, found)):.0%}")
            for model, found in fits.items()
        ]
    headings = "Refits", "Lasting topics", "Kept their id", "All topics of 10 posts", "Kept"
    print_table(("Stream", "Model", *headings, "Largest topic"), lines)


def _largest(topics):
    return max(Counter(filter(None, topics.values())).values(), default=0) / len(topics)


def _lasting(fits):
    lasting, large = [], []
    for old, new in pairwise(fits):
        pairs = Counter((old[post], new[post]) for post in old.keys() & new.keys())
        olds, news = Counter(), Counter()
        for (one, other), posts in pairs.items():
            olds[one] += posts
            news[other] += posts
        lasting += [
            one == other
            for (one, other), posts in pairs.items()
            if one and other and olds[one] >= 10 and 3 * posts >= olds[one] + news[other]
        ]
        large += [one in new.values() for one, posts in olds.items() if one and posts >= 10]
    return len(lasting), f"{np.mean(lasting):.1%}", len(large), f"{np.mean(large):.1%}"


def named_foci(texts, **environment):
    """Give each text's foci, through `run` and `export`."""
    with TemporaryDirectory() as folder:
        posts = ({"id": at, "text": t, "created_at": "2024-01-01"} for at, t in enumerate(texts))
        Path(folder, "p.jsonl").write_text("\n".join(map(json.dumps, posts)))
        windvane("run", Path(folder, "p.jsonl"), "--db", Path(folder, "b.db"), **environment)
        written = windvane("export", "posts", "--db", Path(folder, "b.db")).split("\n")[:-1]
    found = {int(post["id"]): post["sensitive_foci"] for post in map(json.loads, written)}
    return [found.get(at, []) for at in range(len(texts))]


def _scores(truth, found):
    both = (truth & found).sum()
    return int(truth.sum()), int(found.sum()), both / found.sum(), both / truth.sum()


def sensitive():
    posts = labelled("test")
    truth = np.array([post["truth"] for post in posts])
    names = named_foci([post["text"] for post in posts])
    found = np.array([[focus in own for focus in SENSITIVE_FOCI] for own in names])
    lines = [
        (focus, *_scores(truth[:, at], found[:, at])) for at, focus in enumerate(SENSITIVE_FOCI)
    ]
    lines += [("All four", *_scores(truth, found))]
    print_table((f"{len(posts)} test posts", "True", "Found", "Precision", "Recall"), lines)


def examples():
    """Name each later hot-search event by its phrase, which the posts no longer hold."""
    posts = [row for row in rows("events/hotsearch_bare") if row["created_at"] >= TUNED_BEFORE]
    events = sorted({post["event"] for post in posts})
    foci = [{"name": f"f{at}", "examples": [event]} for at, event in enumerate(events)]
    names = named_foci([post["text"] for post in posts], WINDVANE_FOCI=json.dumps(foci))
    found = np.array([[focus["name"] in own for focus in foci] for own in names])
    truth = np.array([[post["event"] == event for event in events] for post in posts])
    line = f"{len(events)} foci of one example", *_scores(truth, found)
    print_table(("", "True", "Found", "Precision", "Recall"), [line])


if __name__ == "__main__":
    run_parts(__doc__, cost, ids, sensitive, examples)
