"""What 200 watches cost: matching beside enrich, and a whole run beside one watch."""

import json
import random
import resource
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import print_table, rows, run_parts, windvane

FILE, POSTS, WATCHES = "events/hotsearch_written", 3000, 200


def sample():
    return sorted(rows(FILE), key=lambda post: post["created_at"])[:POSTS]


def queries(posts, size):
    """Draw each query's `size` keywords from the posts' own words, so that they do occur."""
    from models.text.cleaning import clean
    from stream_app.pipeline.analysis import segmenter
    from stream_app.settings import Settings

    split = segmenter(Settings()).post_words
    held = Counter(word for post in posts for word in {*split(clean(post["text"]))})
    words = sorted(word for word, n in held.items() if n > 2 and len(word) > 1 and word.isalpha())
    chance = random.Random(0)

    def some(share):
        return "|".join(f'"{word}"' for word in chance.sample(words, round(size * share)))

    shapes = "({})+({})-({})", "({}) NEAR/20 ({}) NOT ({})", "({}|{})-({})"
    return {
        f"w{at}": shapes[at % 3].format(some(0.4), some(0.4), some(0.2)) for at in range(WATCHES)
    }


def cpu(work, argument):
    start = time.process_time()
    return work(argument), time.process_time() - start


def matching():
    from producers.lines import Record
    from stream_app.pipeline.enrich import BATCH, Enricher
    from stream_app.pipeline.pseudonyms import AuthorKey
    from stream_app.pipeline.watches import Matcher
    from stream_app.settings import Settings

    posts, enricher = sample(), Enricher(Settings(), AuthorKey("benchmark"))
    records = [Record("sample", json.dumps(post).encode()) for post in posts]
    enricher.enrich(records[:BATCH])
    matchers = {size: Matcher(queries(posts, size)) for size in (5, 20, 100)}
    spent, taken = Counter(), Counter()
    for at in range(0, POSTS, BATCH):  # in turns, so that a busy machine slows all alike
        spent["enrich"] += cpu(enricher.enrich, records[at : at + BATCH])[1]
        texts = [post["text"] for post in posts[at : at + BATCH]]
        for size, matcher in matchers.items():
            found, seconds = cpu(list, map(matcher.matches, texts))
            spent[size] += seconds
            taken[size] += sum(map(len, found))
    micro = {name: round(seconds / POSTS * 1e6) for name, seconds in spent.items()}
    lines = [
        (
            n,
            f"{taken[n] / POSTS:.1f}",
            micro[n],
            micro["enrich"],
            f"{spent[n] / spent['enrich']:.1%}",
        )
        for n in matchers
    ]
    headings = "Keywords a watch", "Watches a post", "Matching, µs", "Enrich, µs", "Share"
    print_table(headings, lines)


def whole_run():
    posts, lines = sample(), []
    many = [{"name": name, "query": query} for name, query in queries(posts, 5).items()]
    with TemporaryDirectory() as folder:
        file = Path(folder, "posts.jsonl")
        file.write_text("".join(json.dumps(post) + "\n" for post in posts))
        for watches in ([{"name": "all"}], many):
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            db = Path(folder, f"{len(watches)}.db")
            windvane("run", file, "--db", db, WINDVANE_WATCHES=json.dumps(watches))
            used = resource.getrusage(resource.RUSAGE_CHILDREN)
            lines.append((len(watches), f"{sum(used[:2]) - before:.1f}", used.ru_maxrss // 1024))
    print_table(("Watches", "CPU seconds", "Peak MB"), lines)


if __name__ == "__main__":
    run_parts(__doc__, matching, whole_run)
