"""How much the events change when the posts within each minute arrive in another order."""

import random
from statistics import mean

from sklearn.metrics import adjusted_rand_score

from benchmarks.data import path, print_table, rows
from models.events.single_pass import SinglePass
from producers.times import parse_time
from stream_app.pipeline.offline import final_events
from stream_app.settings import Settings
from stream_app.studies.datasets import EventText
from stream_app.studies.evaluation import Evaluator

SEEDS = 5


def shuffled_events(features, seed):
    """Give each post's event, in the file's order, and the share of posts that moved."""
    rng = random.Random(seed)
    order = sorted(
        range(len(features)), key=lambda at: (features[at].created_at // 60_000, rng.random())
    )
    found = dict(
        zip(order, final_events(SinglePass(256), [features[at] for at in order]), strict=True)
    )
    moved = mean(at != place for place, at in enumerate(order))
    return [found[at] for at in range(len(features))], moved


def main():
    settings, lines = Settings(), []
    for name in ("events/hotsearch_written", "events/hotsearch_bare", "streams/bangkok_2023"):
        posts = rows(name)
        times = [parse_time(post["created_at"], settings.timezone)[0].timestamp() for post in posts]
        features = Evaluator(settings, lambda *_: None).features(
            [EventText(p["text"], "", round(t * 1000)) for p, t in zip(posts, times, strict=True)]
        )
        usual = final_events(SinglePass(256), features)
        others, moved = zip(
            *(shuffled_events(features, seed) for seed in range(SEEDS)), strict=True
        )
        agreement = [adjusted_rand_score(usual, other) for other in others]
        truth, spread = [post.get("event") for post in posts], ""
        if truth[0]:
            scores = [adjusted_rand_score(truth, found) for found in (usual, *others)]
            spread = f"{min(scores):.3f} to {max(scores):.3f}"
        file = path(name).name.partition(".")[0]
        lines.append((file, f"{mean(moved):.0%}", mean(agreement), min(agreement), spread))
    headings = "File", "Posts moved", "ARI with the usual order", "Lowest", "ARI with the truth"
    print_table(headings, lines)


if __name__ == "__main__":
    main()
