"""The console on a large store against a small one, search, and ingest under open consoles."""

import argparse
import asyncio
import json
import os
import re
import subprocess
import time
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.data import WINDVANE, path, print_table, rows, windvane
from benchmarks.grown_store import copy_store, grow
from stream_app.runtime.upkeep import Upkeep
from stream_app.settings import Settings
from stream_app.store.database import Store
from stream_app.store.queries import Queries
from tests.support.api import client_of
from tests.support.desk import Desk
from tests.support.fuzzing import BOTH_MODES, server_errors
from tests.support.postgres import postgres_server

FILE = "streams/bangkok_2023"
SEARCHES = {
    "One common character": "q=的",
    "A common word": "q=泰国",
    "A rare word": "q=鲸鲨",
    "An absent word": "q=砚台",
    "An absent phrase of common words": "q=曼谷泰国枪击商场",
    "A Latin word": "q=siam",
    "An absent Latin word": "q=station",
    "A query": "q=(游客 OR 同胞) 安全 -旅游",
    "A common word, most shared first": "q=泰国&sort=shared",
    "A common word in a rare region": "q=泰国&region=西藏",
    "No word, most negative first": "sort=negative",
    "No word, an absent source": "source=none",
}
VARIANTS = (
    *(f"/posts?{q}" for q in ("q=泰国", "sentiment=negative", "sort=shared", "event={event_id}")),
    *("/?period=4h", "/events/{event_id}?period=4h", "/compare?by=region"),
    "/report?event={event_id}",
)
TINY = 100
OPEN_PAGES = ("/", "/", "/alerts", "/events", "/posts")
CONSOLES = 20
BACKENDS = "SELECT pid FROM pg_stat_activity WHERE application_name = 'windvane'"


def seconds(client, url, repeats):
    """Give the least processor time of a call that finds nothing shared, the server's included."""
    desk, best = client.app.state.desk, []
    with desk.store.read() as connection:
        backends = [] if desk.store.file else connection.exec_driver_sql(BACKENDS).scalars().all()

    def clock():
        spent = (Path(f"/proc/{pid}/schedstat").read_text().split()[0] for pid in backends)
        return time.process_time() + sum(map(int, spent)) / 1e9

    for _ in range(repeats):
        desk.forget()
        began = clock()
        client.get(url).raise_for_status()
        best.append(clock() - began)
    return min(best)


def urls(client):
    """Give every page and call that can be read, by its route, about something that is stored."""
    [event] = client.get("/api/events?period=all&limit=1").json()["items"]
    [post] = client.get(f"/api/posts?event={event['id']}&limit=1").json()["items"]
    known = {"event_id": event["id"], "key": post["key"]}
    known["topic_id"] = client.get(f"/api/posts/{post['key']}").json()["focus_id"]
    for name, listing in ("alert_id", "alerts"), ("item_id", "review"):
        if items := client.get(f"/api/{listing}?period=all").json()["items"]:
            known[name] = items[0]["id"]
    described = client.get("/api/openapi.json").json()["paths"]
    calls = [route for route, operations in described.items() if "get" in operations]
    found = {}
    for route in [*calls, *VARIANTS]:
        for name in route, route.removeprefix("/api").replace("/now", "/"):
            with suppress(KeyError):
                url = f"{name.format(**known)}{'&' if '?' in name else '?'}follow=false"
                found |= {name: url} if client.get(url).status_code == 200 else {}
    return found


def pages(tiny, small, large, options):
    """The ratio is for the last day, which the small and the large store have in common."""
    with small.store.read() as connection:
        end = Queries(connection).span(1).end // 3_600_000 * 3600 + 3600
    start, end = (datetime.fromtimestamp(at, Settings().timezone) for at in (end - 86_400, end))
    day = f"start={start:%Y-%m-%dT%H:%M}&end={end:%Y-%m-%dT%H:%M}"
    tiny, small, large = map(client_of, (tiny, small, large))
    own, lines = urls(tiny), []

    def ms(client, url, period, repeats=options.repeats):
        return 1000 * seconds(client, url if "period=" in url else f"{url}&{period}", repeats)

    for name, url in urls(small).items():
        if re.search(options.matching, name):
            least = f"{ms(tiny, own[name], day):.0f}" if name in own else ""
            few, many = ms(small, url, day), ms(large, url, day)
            whole = not (name.startswith("/api") or "period=" in name)
            most = f"{ms(large, url, 'period=all', 1):,.0f}" if whole else ""
            ratio = f"{many / few:.2f}"
            lines.append((f"`{name}`", least, f"{few:.0f}", f"{many:.0f}", ratio, most))
    print_table(("ms", f"{TINY} posts", "Small", "Large", "Ratio", "Large, all time"), lines)


def search(_, __, large, options):
    client, lines = client_of(large), []
    for name, query in SEARCHES.items():
        found = client.get(f"/api/posts?{query}").json()
        total = f"{found['total']:,}{'+' * (not found['total_is_exact'])}"
        lines.append(
            (name, total, f"{1000 * seconds(client, f'/posts?{query}', options.repeats):.0f}")
        )
    print_table(("A page of 50 from all time", "Found", "ms"), lines)


def fuzz(_, small, __, options):
    with TemporaryDirectory() as folder, Store(f"{folder}/fuzzed.db", durable=False) as store:
        copy_store(small.store, store)
        print("Server errors:", server_errors(client_of(Desk(store)), options.examples, BOTH_MODES))


def ingest(_, __, ___, options):
    """The consoles are clients in this process, which behave as the pages' script does."""
    runs = {0: [], CONSOLES: []}
    for _ in range(options.repeats):
        for consoles, results in runs.items():
            with TemporaryDirectory() as folder:
                results.append(asyncio.run(_replay(options.file, folder, consoles)))
    lines = [
        (n, *(f"{min(c):.1f}" for c in zip(*results, strict=True))) for n, results in runs.items()
    ]
    print_table(("Open consoles", "Seconds", "Processor seconds", "Pages served"), lines)


async def _replay(file, folder, consoles):
    address = {"WINDVANE_HTTP__ADDRESS": "127.0.0.1:0"}
    command, log = [WINDVANE, "run", file, "--db", f"{folder}/a.db"], Path(folder, "log")
    began, served = time.perf_counter(), []
    with log.open("w") as errors:
        process = subprocess.Popen(command, env=os.environ | address, stdout=errors, stderr=errors)
    while not (url := re.search(r"http://127\.0\.0\.1:\d+", log.read_text())):
        assert process.poll() is None, log.read_text()
        await asyncio.sleep(0.05)
    limits = httpx.Limits(max_connections=None)
    async with httpx.AsyncClient(
        base_url=url[0], trust_env=False, timeout=60, limits=limits
    ) as client:
        shown = [OPEN_PAGES[n % len(OPEN_PAGES)] for n in range(consoles)]
        tasks = [asyncio.create_task(_console(client, page, served)) for page in shown]
        _, status, usage = await asyncio.to_thread(os.wait4, process.pid, 0)
        elapsed = time.perf_counter() - began
        await asyncio.gather(*tasks)
    assert status == 0, log.read_text()
    return elapsed, usage.ru_utime + usage.ru_stime, len(served)


async def _console(client, page, served):
    changed = asyncio.Event()

    async def refresh():
        with suppress(httpx.TransportError):
            while await changed.wait():
                changed.clear()
                began = time.perf_counter()
                served.append((await client.get(page)).raise_for_status())
                await asyncio.sleep(min(max(3, 5 * (time.perf_counter() - began)), 10))

    refreshing = asyncio.create_task(refresh())
    with suppress(httpx.TransportError):
        async with client.stream("GET", "/api/stream?only=change") as stream:
            async for line in stream.aiter_lines():
                if line == "event: change":
                    changed.set()
    refreshing.cancel()


def _stores(stack, folder, options):
    """Give a tiny, a small and a large store. Those already in the folder are used again."""
    if not (least := folder / "tiny.db").exists():
        posts = rows(FILE)
        spread = posts[:: len(posts) // TINY][-TINY:]
        (file := folder / "tiny.jsonl").write_text("\n".join(map(json.dumps, spread)))
        windvane("run", file, "--db", least)
    tiny = stack.enter_context(Store(str(least)))
    if not (first := folder / "small.db").exists():
        windvane("run", options.file, "--db", first)
    small = stack.enter_context(Store(str(first)))
    location = str(folder / f"large-{options.posts}.db")
    if options.postgres:
        os.environ["PGOPTIONS"] = "-c max_parallel_workers_per_gather=0"  # they would go uncounted
        server = stack.enter_context(postgres_server())
        copies = [stack.enter_context(Store(server.new_database())) for _ in range(2)]
        copy_store(tiny, copies[0])
        copy_store(small, copies[1])
        tiny, small = copies
        location = server.new_database()
    is_new = not Path(location).exists()
    large = stack.enter_context(Store(location, durable=False))
    if is_new:
        copy_store(small, large)
        grow(large, options.posts)
    began = time.process_time()
    for store in tiny, small, large:
        Upkeep(store, Settings()).finish()
    if is_new:
        print(f"Indexing took {time.process_time() - began:.1f} processor seconds.\n")
    return Desk(tiny), Desk(small), Desk(large)


def main():
    parts = {part.__name__: part for part in (pages, search, ingest, fuzz)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*parts], help=", ".join(parts))
    parser.add_argument("--posts", type=int, default=1_000_000, help="In the large store.")
    parser.add_argument("--file", default=path(FILE), help="The small store's posts.")
    parser.add_argument("--folder", type=Path, help="Keep the SQLite stores here, for next time.")
    parser.add_argument("--postgres", action="store_true", help="Start a server, and use that.")
    parser.add_argument("--matching", default="", help="Time only the pages that match.")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--examples", type=int, default=200, help="For each call that is fuzzed.")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = options.folder or Path(stack.enter_context(TemporaryDirectory()))
        stores = (None,) * 3 if options.parts == ["ingest"] else _stores(stack, folder, options)
        for name in options.parts:
            parts[name](*stores, options)


if __name__ == "__main__":
    main()
