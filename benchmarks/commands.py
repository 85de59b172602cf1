"""Each command, from start-up to exit, on stores of 100, 10,000 and a million posts.

The two small stores are runs on the last posts of `covid_2020`. The large one is the second, grown
by a past of shifted copies.
"""

import argparse
import json
import shutil
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import measured, print_table, rows, windvane
from benchmarks.grown_store import grow
from stream_app.store.database import Store

SIZES = 100, 10_000, 1_000_000
LIMIT = 120
EXPORTS = "events developments figures topics summaries alerts series forecasts regions map review"
ON_A_STORE = (
    *(f"export {kind}" for kind in EXPORTS.split()),
    "export posts",
    "report",
    "compare --regions 湖北",
    "compare --at {middle} --hours 24",
    "topics --k 20",
    "backtest",
    "run {next}",
)
ON_A_FILE = ("check --query 武汉 {file}", "topics --k 20 {file}")
ALONE = ("--help", "check", "explain 太让人失望了")


def write(file, posts):
    file.write_text("".join(json.dumps(post) + "\n" for post in posts), encoding="utf-8")
    return file


def cell(*arguments):
    seconds, megabytes = measured(*arguments, limit=LIMIT)
    return f"{f'over {LIMIT}' if seconds >= LIMIT else f'{seconds:.1f}'} ({megabytes:.0f})"


def prepare(folder):
    """Give the stores, and the cells of the runs that made them. A kept folder is used again."""
    *posts, cells = *rows("streams/covid_2020"), []
    write(folder / "next.jsonl", posts[-100:])
    for size in SIZES[:2]:
        file = write(folder / f"{size}.jsonl", posts[-100 - size : -100])
        store = folder / f"{size}.db"
        cells.append("" if store.exists() else cell("run", file, "--db", store))
    if not (large := folder / f"{SIZES[2]}.db").exists():
        shutil.copy(store, large)
        shutil.copy(f"{store}.key", f"{large}.key")
        with Store(str(large)) as grown:
            grow(grown, SIZES[2])
        windvane("run", folder / f"{SIZES[0]}.jsonl", "--db", large)  # it indexes the new past
    middle = datetime.fromisoformat(posts[-150]["created_at"]) - timedelta(minutes=1)
    return cells, {"middle": middle.isoformat(), "next": folder / "next.jsonl"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keep the stores here")
    parser.add_argument("--only", default="", help="the commands that start with this")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        cells, names = prepare(folder)
        lines = [("run, of that many posts", *cells, "")]
        for command in (*ALONE, *ON_A_FILE, *ON_A_STORE):
            if not command.startswith(options.only):
                continue
            sizes = SIZES if command in ON_A_STORE else SIZES[: 1 + (command in ON_A_FILE)]
            cells = [
                cell(
                    *command.format(file=folder / f"{size}.jsonl", **names).split(),
                    *["--db", folder / f"{size}.db"] * (command in ON_A_STORE),
                )
                for size in sizes
            ]
            shown = command.format(file="FILE", middle="TIME", next="100 more posts")
            lines.append((shown, *cells, *[""] * (len(SIZES) - len(cells))))
            print(*lines[-1], flush=True)
    print_table(("Seconds (peak MB)", *(f"{size:,}" for size in SIZES)), lines)


if __name__ == "__main__":
    main()
