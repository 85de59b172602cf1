"""Set the clusterer's parameters, on the hot-search posts before 28 May alone.

Every post in those files belongs to an event, which rewards a clusterer that never lets a post
stand alone. A real watch is mostly unrelated posts that share its keyword, so a fourth stream adds
as many unrelated posts again and puts one keyword in them all. One lucky merge moves an ARI by
0.03, so each stream is also scored as its two alternating halves.
"""

import random
from datetime import datetime
from statistics import fmean

from sklearn.metrics import adjusted_rand_score

from benchmarks.data import HOTSEARCH, TUNED_BEFORE, rows
from models.events.parameters import Parameters
from models.events.single_pass import SinglePass
from stream_app.pipeline.offline import final_events
from stream_app.settings import Settings
from stream_app.studies.datasets import EventText
from stream_app.studies.evaluation import Evaluator

GRID = {
    "join_above": [0.12, 0.14, 0.16, 0.18, 0.2],
    "merge_above": [0.31, 0.34, 0.37, 0.4, 0.43],
    "vector_weight": [0.2, 0.3, 0.4, 0.5],
    "hashtag_weight": [0.05, 0.15, 0.3],
    "conflict_weight": [0, 0.1, 0.2, 0.3],
    "smallness_weight": [0, 0.05, 0.1, 0.15],
    "activity_weight": [0.02, 0.03, 0.04],
    "activity_half_life": [150, 300, 900],
    "prior_posts": [100, 300, 1000],
}


def streams():
    found = {
        name: [
            EventText(row["text"], row["event"], int(time.timestamp() * 1000))
            for row in rows(f"events/hotsearch_{name}")
            if row["created_at"] < TUNED_BEFORE
            for time in [datetime.fromisoformat(row["created_at"])]
        ]
        for name in HOTSEARCH
    }
    rng, half = random.Random(0), found["half"]
    end = half[-1].created_at
    unrelated = [
        EventText(row["text"], f"alone {row['id']}", rng.randrange(end - 86_400_000, end))
        for row in rng.sample(rows("sentiment/smp2020_usual.train"), len(half))
    ]
    found["watched"] = [
        EventText(f"在苏州 {post.text}", post.event, post.created_at)
        for post in sorted(half + unrelated, key=lambda post: post.created_at)
    ]
    return found


def prepared():
    evaluator = Evaluator(Settings(), lambda *_: None)
    return [([p.event for p in posts], evaluator.features(posts)) for posts in streams().values()]


def scores(sets, parameters):
    parts = slice(None), slice(0, None, 2), slice(1, None, 2)
    return [
        fmean(
            adjusted_rand_score(truth[part], final_events(SinglePass(256, parameters), posts[part]))
            for part in parts
        )
        for truth, posts in sets
    ]


def search(sets, best):
    """Move one parameter at a time, refitting the join threshold, until nothing gains 0.003."""
    known = {}

    def mean(parameters):
        if parameters not in known:
            known[parameters] = scores(sets, parameters)
        return fmean(known[parameters])

    while True:
        start = best
        for name, values in GRID.items():
            trials = [
                best._replace(join_above=round(best.join_above + shift, 2))._replace(
                    **{name: value}
                )
                for value in values
                for shift in (-0.02, 0, 0.02)
            ]
            if mean(winner := max(trials, key=mean)) > mean(best) + 0.003:
                best = winner
                print(best, [round(score, 3) for score in known[best]], flush=True)
        if best == start:
            return best


if __name__ == "__main__":
    print("Chosen:", search(prepared(), Parameters()))
