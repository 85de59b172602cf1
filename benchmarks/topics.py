"""The topic models: clustering against true labels, the KTF-BTM paper's table, and speed."""

import json
import time
from dataclasses import replace
from functools import cache, partial
from statistics import mean, median

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.data import path, print_table, rows, run_parts, windvane
from models.text.cleaning import clean
from models.text.words import Segmenter
from models.topics.corpus import Corpus
from models.topics.dmmot import Dmmot
from models.topics.interface import Fit
from models.topics.ktf_btm import KtfBtm, pair
from models.topics.lda import Lda
from models.topics.quality import coherence, diversity

SEEDS = range(3)


@cache
def corpus(name):
    segmenter = Segmenter()
    posts = dict.fromkeys(segmenter.post_words(clean(row["text"])) for row in rows(name))
    return Corpus.build(list(posts)).pruned(2)


def clustering():
    """Score `windvane topics` with its defaults. Posts with no topic count as one cluster."""
    lines = []
    for name, model, k in (
        *(("mstream_news", "dmm", 500), ("mstream_tweets", "dmm", 500)),
        *(("hotsearch_half", "dmm", 84), ("hotsearch_half", "dmmot", 84)),
    ):
        truth, scores = [row["event"] for row in rows(f"events/{name}")], []
        for seed in SEEDS:
            options = "--model", model, "--k", k, "--seed", seed, "-o", "-"
            written = windvane("topics", path(f"events/{name}"), *options).split("\n")[:-1]
            found = [json.loads(line)["topic"] or 0 for line in written]
            scores.append(normalized_mutual_info_score(truth, found))
        lines.append((name, model, k, mean(scores), f"{min(scores):.3f} to {max(scores):.3f}"))
    print_table(("File", "Model", "K", "NMI", "Three seeds"), lines)


def comparison():
    """Rerun figures 4 and 5 of the KTF-BTM paper: α = 50/K, β = 0.01 and λ = 5."""
    posts, ks = corpus("streams/bangkok_2023"), (5, 10, 15, 20, 25, 30, 40, 50)
    models = {
        "KTF-BTM": KtfBtm(boost=5),
        "BTM": KtfBtm(boost=0),
        "LDA": Lda(weighted=False),
        "DMM": Dmmot(time_weight=0),
    }
    fits = {
        name: [
            [replace(model, k=k, alpha=50 / k, beta=0.01, seed=seed).fit(posts) for seed in SEEDS]
            for k in ks
        ]
        for name, model in models.items()
    }
    for title, score in (
        ("Coherence", lambda fit: coherence(fit, posts)),
        ("Diversity", diversity),
    ):
        lines = [(name, *(mean(map(score, runs)) for runs in by_k)) for name, by_k in fits.items()]
        print_table((f"{title}, K =", *ks), lines)


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def as_fit(posts, phi, words):
    """Put a peer's topics × words in our form, so that one function scores both."""
    counts = np.zeros((len(posts.vocabulary), len(phi)), np.float32)
    counts[[int(word) for word in words]] = np.asarray(phi).T
    return Fit(posts.vocabulary, counts, np.ones(len(phi)), 0.01, np.arange(len(phi)))


def numbered(posts):
    return [
        list(map(str, post)) for post in np.split(posts.tokens, posts.starts[1:-1]) if len(post)
    ]


def bitermplus(posts, model):
    import bitermplus

    texts = [" ".join(post) for post in numbered(posts)]
    matrix, words, numbers = bitermplus.get_words_freqs(texts, token_pattern=r"\S+")
    renumber = np.array([numbers[str(word)] for word in range(len(words))])
    biterms, _ = pair(posts.starts, posts.tokens, model.window, np.zeros(len(posts), np.int64))
    biterms = [np.sort(renumber[biterms]).tolist()]
    peer = bitermplus.BTM(matrix, words, model.k, alpha=50 / model.k, seed=model.seed + 1)
    seconds, _ = timed(lambda: peer.fit(biterms, iterations=model.sweeps, verbose=False))
    return seconds, as_fit(posts, peer.matrix_topics_words_, words)


def tomotopy(posts, model):
    import tomotopy

    peer = tomotopy.LDAModel(k=model.k, alpha=0.1, eta=0.01, seed=model.seed)
    peer.optim_interval = 0
    for post in numbered(posts):
        peer.add_doc(post)
    seconds, _ = timed(lambda: peer.train(model.sweeps, workers=1))
    phi = [peer.get_topic_word_dist(topic) for topic in range(model.k)]
    return seconds, as_fit(posts, phi, peer.used_vocabs)


def speed():
    """Time whole fits on one core. Ours include pairing words and labelling the posts."""
    posts, lines = corpus("events/hotsearch_half"), []
    for name, model, peer in (
        ("BTM; bitermplus", KtfBtm(k=45, boost=0, sweeps=50), bitermplus),
        ("LDA; tomotopy", Lda(k=45, weighted=False, sweeps=200), tomotopy),
        ("DMMOT; tomotopy's LDA", Dmmot(k=20, sweeps=200), tomotopy),
    ):
        timed_posts = replace(posts, times=np.arange(len(posts), dtype=float))  # in file order
        replace(model, sweeps=1).fit(timed_posts)
        runs = []
        for seeded in (replace(model, seed=seed) for seed in range(5)):
            ours, theirs = timed(partial(seeded.fit, timed_posts)), peer(posts, seeded)
            runs.append((ours[0], theirs[0], *(coherence(fit, posts) for _, fit in (ours, theirs))))
        ours, theirs, *coherences = zip(*runs, strict=True)
        times = median(ours), median(theirs), f"{median(theirs) / median(ours):.1f}"
        spreads = (f"{mean(scores):.2f} ± {np.std(scores, ddof=1):.2f}" for scores in coherences)
        lines.append((name, model.k, model.sweeps, *times, *spreads))
    headings = "Seconds", "Peer's seconds", "Times as fast", "Coherence", "Peer's coherence"
    print_table(("Model; peer", "K", "Sweeps", *headings), lines)


if __name__ == "__main__":
    run_parts(__doc__, clustering, comparison, speed)
