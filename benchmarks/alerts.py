"""How early bursts are caught, against false alarms, beside a plain volume rule.

Each real event is spliced alone into the quiet day before the Bangkok shooting. The rules'
constants were chosen on the events that began before 28 May; `later` scores the rest.
"""

import json
import random
import time
from bisect import bisect_right
from collections import defaultdict
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory
from unittest.mock import patch

from msgspec.structs import replace

from benchmarks.data import TUNED_BEFORE, path, print_table, rows, run_parts, windvane
from producers.lines import Record
from stream_app.alerts.guard import Guard
from stream_app.pipeline.enrich import BATCH, Enricher
from stream_app.pipeline.pseudonyms import AuthorKey
from stream_app.pipeline.track import Tracker
from stream_app.pipeline.windows import DAY, HOUR
from stream_app.settings import Settings
from stream_app.store.database import Store
from stream_app.store.queries import Queries

SHOOTING = datetime.fromisoformat("2023-10-03T17:36:44+08:00")
POSTS, SPACING = 40, timedelta(seconds=90)
BUDGETS = (0.001, 0.1, 10, 100, 1000)
SHUFFLES = 10
RATIOS = (3.0, 2.0, 1.5, 1.25)


@cache
def enricher():
    return Enricher(Settings(), AuthorKey("a key for the benchmark alone, and no secret"))


def enriched(posts):
    records = [Record(str(at), json.dumps(post).encode()) for at, post in enumerate(posts)]
    starts = range(0, len(records), BATCH)
    batches = [batch for at in starts for batch in enricher().enrich(records[at : at + BATCH])]
    return replace(batches[0], entries=tuple(e for batch in batches for e in batch.entries))


@cache
def quiet_day():
    posts = rows("streams/bangkok_2023")
    return enriched([p for p in posts if datetime.fromisoformat(p["created_at"]) < SHOOTING])


@cache
def shuffled_days():
    """Give the quiet day's texts at each other's times, so that nothing truly bursts."""
    day, days = quiet_day(), []
    for seed in range(SHUFFLES):
        others = random.Random(seed).sample(day.entries, len(day.entries))
        days.append(replace(day, entries=tuple(map(retimed, others, day.entries, strict=True))))
    return days


def retimed(entry, like):
    key = like.post.key[:6] + entry.post.key[6:]
    return replace(entry, post=replace(entry.post, key=key, created_at=like.post.created_at))


def splices(later):
    """Give each event's first posts, retimed to start at a seeded minute of the quiet day."""
    events, rng = defaultdict(list), random.Random(0)
    for post in rows("events/hotsearch_half"):
        events[post["event"]].append(post)
    for posts in events.values():
        if (posts[0]["created_at"] >= TUNED_BEFORE) == later and len(posts) >= POSTS // 2:
            start = SHOOTING - timedelta(minutes=rng.randrange(70, 20 * 60))
            times = ((start + at * SPACING).isoformat() for at in range(POSTS))
            yield enriched([p | {"created_at": t} for p, t in zip(posts, times, strict=False)])


def merged(splice):
    entries = sorted(quiet_day().entries + splice.entries, key=lambda entry: entry.post.created_at)
    end = splice.entries[-1].post.created_at
    return replace(splice, entries=tuple(e for e in entries if e.post.created_at <= end))


def bursts(batch, budget):
    with TemporaryDirectory() as folder, Store(f"{folder}/a.db", durable=False) as store:
        Tracker(store, Settings(alerts={"false_alarms_per_day": budget})).track([batch])
        with store.read() as connection:
            stored = Queries(connection).alerts(1).all()
            return [alert for alert, *_ in stored if alert.rule == "burst"]


def rule_delay(splice, budget):
    """An alert counts if most of the posts that it cites are the spliced ones."""
    own, start = {entry.post.id for entry in splice.entries}, splice.entries[0].post.created_at
    for alert in bursts(merged(splice), budget):
        cited = [citation.post_id in own for citation in alert.account.evidence]
        if alert.fired_at >= start and 2 * sum(cited) > len(cited):
            return alert.fired_at - start
    return None


def plain_alarms(batch, ratio):
    """Give each time at which the last hour rises over `ratio` times the twelve before it."""
    times, high = [entry.post.created_at for entry in batch.entries], False
    for seen, now in enumerate(times, 1):
        hours = min((now - times[0]) / HOUR - 1, 12)
        hour, before = (bisect_right(times, now - back * HOUR) for back in (1, 13))
        level = (seen - hour) / max(hour - before, 1) * hours if hours >= 1 else 0
        if level >= ratio and not high:
            yield now
        high = level >= (0.9 * ratio if high else ratio)


def plain_delay(splice, ratio):
    """Any alarm during the splice counts, although it names nothing."""
    start = splice.entries[0].post.created_at
    return next((at - start for at in plain_alarms(merged(splice), ratio) if at >= start), None)


def firings(batch, budget):
    return sum(step.status == "firing" for alert in bursts(batch, budget) for step in alert.history)


def plain_firings(batch, ratio):
    return len(list(plain_alarms(batch, ratio)))


def line(name, setting, alarms, delay, events):
    times = [entry.post.created_at for entry in quiet_day().entries]
    counts = alarms(quiet_day(), setting), mean(alarms(day, setting) for day in shuffled_days())
    daily = [f"{count * DAY / (times[-1] - times[0]):.1f}" for count in counts]
    delays = [delay(event, setting) for event in events]
    caught = [delay / 60_000 for delay in delays if delay is not None]
    spread = (median(caught), quantiles(caught, n=10)[-1]) if len(caught) > 1 else ()
    minutes = [f"{value:.1f}" for value in spread] or ["-", "-"]
    return f"{name}, {setting}", *daily, f"{len(caught)} of {len(delays)}", *minutes


def curve(is_later):
    events = list(splices(is_later))
    lines = [line("Windvane", budget, firings, rule_delay, events) for budget in BUDGETS]
    lines += [line("Plain", ratio, plain_firings, plain_delay, events) for ratio in RATIOS]
    daily = "Alarms a quiet day", "A shuffled day"
    print_table(["Rule", *daily, "Caught", "Median min", "90th percentile"], lines)


def earlier():
    curve(is_later=False)


def later():
    curve(is_later=True)


def streams():
    """Every alert of the real streams, through `run` and `export`."""
    for name in ("bangkok_2023", "campus_2024"):
        with TemporaryDirectory() as folder:
            windvane("run", path(f"streams/{name}"), "--db", Path(folder, "a.db"))
            found = windvane("export", "alerts", "--db", Path(folder, "a.db")).split("\n")[:-1]
        columns = "rule", "fired_at", "critical_at", "severity", "title"
        print_table([name, *columns], [["", *map(json.loads(a).get, columns)] for a in found])


def cost():
    """What the rules add to `track`, in commits of 500 posts."""
    batch = enriched(rows("streams/bangkok_2023"))

    def seconds():
        with TemporaryDirectory() as folder, Store(f"{folder}/a.db") as store:
            tracker, start = Tracker(store, Settings()), time.process_time()
            for at in range(0, len(batch.entries), 500):
                tracker.track([replace(batch, entries=batch.entries[at : at + 500])])
            return time.process_time() - start

    whole = min(seconds() for _ in range(5))
    with patch.object(Guard, "check"):
        bare = min(seconds() for _ in range(5))
    each = [f"{value / len(batch.entries) * 1e6:.0f}" for value in (bare, whole)]
    print_table(["µs a post in track, without the rules", "With them"], [each])


if __name__ == "__main__":
    run_parts(__doc__, earlier, later, streams, cost)
