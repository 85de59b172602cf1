"""The model-labelled posts for voices and figures. The list holds digests, and no text.

The test split was drawn by `draw` with `TEST_SIZES`, and labelled before any rule was written.
No post of the other split shares half of its four-character runs with a test post.
"""

import csv
import random
import re
from pathlib import Path

from benchmarks.sensitive_data import texts

FILTERS = {
    "random": "",
    "selling": "抽|奖|购|价|元|福利|链接|私信|咨询|报名|超话|代言|应援|投票|打榜|预售|招",
    "casualties": (
        r"[\d一二两三四五六七八九十百千万无多].{0,8}(死|亡|遇难|丧生|伤|失踪|失联|疏散|转移|撤离)"
        r"|(死|亡|遇难|伤|失踪|失联|疏散|转移|撤离).{0,6}[\d一二两三四五六七八九十百千万]"
    ),
}
TEST_SIZES = {  # for each filter
    "streams/bangkok_2023": (90, 25, 45),
    "streams/campus_2024": (40, 15, 0),
    "streams/checkins_2022": (10, 0, 0),
    "streams/covid_2020": (45, 10, 20),
    "events/hotsearch_written": (60, 15, 45),
    "corpus/threads": (25, 5, 20),
    "corpus/news": (10, 0, 40),
    "corpus/covid_hashtags": (20, 10, 10),
}


def draw(sizes, seed):
    """Give (file, digest, stratum) for a sample of each file's distinct texts."""
    for file, counts in sizes.items():
        left = dict(texts(file))
        for (stratum, pattern), count in zip(FILTERS.items(), counts, strict=True):
            pool = sorted(digest for digest, text in left.items() if re.search(pattern, text))
            for digest in random.Random(f"{seed} {file} {stratum}").sample(pool, count):
                del left[digest]
                yield file, digest, stratum


def labelled(split):
    """Give a split's rows with their `text`. `figures` are such as dead:3, or dead:1:part."""
    with Path(__file__).with_name("reading_labels.tsv").open(encoding="utf-8") as lines:
        chosen = [row for row in csv.DictReader(lines, delimiter="\t") if row["split"] == split]
    return [row | {"text": texts(row["file"])[row["digest"]]} for row in chosen]
