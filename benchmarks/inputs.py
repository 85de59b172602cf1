"""How fast files are read and sorted, and in how much memory, against the monitor's own rate.

The rows have the 17 columns of weibo-search and the texts of a real stream, newest first.
Rates are per second of processor time, so that other work on the machine matters little.
"""

import argparse
import csv
import gzip
import json
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from functools import partial
from itertools import chain, cycle, islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from benchmarks.data import print_table, rows

STREAM = "streams/bangkok_2023"
_HEADER = """id bid user_id 用户昵称 微博正文 头条文章url 发布位置 艾特用户 话题 转发数 评论数
点赞数 发布时间 发布工具 微博图片url 微博视频url retweet_id"""
HEADINGS = _HEADER.split()


def cells(count):
    texts, last = [row["text"] for row in rows(STREAM)], datetime(2023, 10, 8)
    for n, text in enumerate(islice(cycle(texts), count)):
        yield [
            *(str(4952455222922771 + 4099 * n), "NlZK8kU6a", str(10**9 + n * 7919 % 500_000)),
            *(f"用户{n % 9973}", f"{text}{n}", "", "", "", "泰国", n % 7, n % 11, n % 101),
            *(f"{last - timedelta(seconds=n):%Y-%m-%d %H:%M}", "iPhone客户端", "", "", ""),
        ]


def objects(count):
    return (dict(zip(HEADINGS, row, strict=True)) for row in cells(count))


def write_csv(path, count, encoding="utf-8-sig", separator=","):
    opener = partial(gzip.open, compresslevel=1) if path.suffix == ".gz" else open
    with opener(path, "wt", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(chain([HEADINGS], cells(count)))


def write_lines(path, count, contract=False):
    names = {"id": "id", "text": "微博正文", "created_at": "发布时间", "author": "user_id"}
    with path.open("w", encoding="utf-8") as file:
        for row in objects(count):
            post = {field: row[column] for field, column in names.items()} if contract else row
            print(json.dumps(post, ensure_ascii=False), file=file)


def write_array(path, count):
    with path.open("w", encoding="utf-8") as file:
        for n, row in enumerate(objects(count)):
            file.write(",["[n == 0] + json.dumps(row, ensure_ascii=False, indent=4))
        file.write("]")


def write_parquet(path, count):
    import pyarrow as pa
    import pyarrow.parquet as pq

    found = objects(count)
    batches = iter(lambda: list(islice(found, 20_000)), [])
    pq.write_table(pa.concat_tables(map(pa.Table.from_pylist, batches)), path)


def write_workbook(path, count):
    from xlsxwriter import Workbook

    with Workbook(path, {"strings_to_urls": False, "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()  # with shared strings, as Excel saves
        for at, row in enumerate(chain([HEADINGS], cells(count))):
            sheet.write_row(at, 0, row)


FORMATS = {
    "posts.csv": write_csv,
    "gbk.csv": partial(write_csv, encoding="gb18030"),
    "utf16.tsv": partial(write_csv, encoding="utf-16", separator="\t"),
    "posts.csv.gz": write_csv,
    "contract.jsonl": partial(write_lines, contract=True),
    "posts.jsonl": write_lines,
    "posts.json": write_array,
    "posts.parquet": write_parquet,
    "posts.xlsx": write_workbook,
}


def read(path):
    """Give the rows a second, and the megabytes that reading added, its libraries included."""
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    from producers.inputs import InputFiles
    from producers.ordering import Replay

    if path.suffix == ".parquet":
        import producers.files.parquet  # noqa: F401 - start-up is in neither rate

    start = time.process_time()
    count = sum(1 for _ in Replay(InputFiles([path], ZoneInfo("Asia/Shanghai"))))
    added = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return count / (time.process_time() - start), added / 1024


def enrich_rate(path):
    """Give the posts a second that enrich would reach on two cores, which bounds the monitor."""
    from producers.inputs import InputFiles
    from stream_app.pipeline.enrich import BATCH, Enricher
    from stream_app.pipeline.pseudonyms import AuthorKey
    from stream_app.settings import Settings

    settings = Settings()
    enricher = Enricher(settings, AuthorKey("benchmark"))
    records = list(islice(InputFiles([path], settings.timezone), 25 * BATCH))
    enricher.enrich(records[:BATCH])
    start = time.process_time()
    for at in range(0, len(records), BATCH):
        enricher.enrich(records[at : at + BATCH])
    return 2 * len(records) / (time.process_time() - start)


def apart(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--only", choices=FORMATS, nargs="+", default=list(FORMATS))
    options, lines = parser.parse_args(), []
    with TemporaryDirectory() as folder:
        apart(write_csv, sample := Path(folder, "sample.csv"), 2000)
        monitor = apart(enrich_rate, sample)
        for name in options.only:
            apart(FORMATS[name], path := Path(folder, name), options.rows)
            rate, added = apart(read, path)
            size = path.stat().st_size / 2**20
            lines.append(
                (name, f"{size:,.0f}", f"{rate:,.0f}", f"{rate / monitor:.0f}", f"{added:.0f}")
            )
            path.unlink()
    print(f"enrich on two cores: {monitor:,.0f} posts a second\n")
    print_table(("File", "MB", "Rows a second", "Times enrich", "MB added"), lines)


if __name__ == "__main__":
    main()
