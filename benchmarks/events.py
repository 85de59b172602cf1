"""Event ARI through `windvane run` and `export`, beside its peers.

A peer with a threshold gets the best one for each file, chosen on the scored posts themselves.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from sklearn.cluster import DBSCAN, KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score
from umap import UMAP

from benchmarks.data import HOTSEARCH, MINILM, TUNED_BEFORE, path, print_table, rows, windvane
from benchmarks.sentiment import probe
from models.encoder.vectors import quantise, unit
from models.events.parameters import Parameters
from models.events.single_pass import SinglePass
from producers.tables import read_table
from stream_app.pipeline.offline import final_events
from stream_app.settings import Settings
from stream_app.studies.datasets import event_texts
from stream_app.studies.evaluation import Evaluator


def monitor(file, posts):
    with TemporaryDirectory() as folder:
        windvane("run", file, "--db", Path(folder, "events.db"))
        lines = windvane("export", "posts", "--db", Path(folder, "events.db")).split("\n")[:-1]
    events = {post["id"]: post["event_id"] or post["id"] for post in map(json.loads, lines)}
    return [events[post["id"]] for post in posts]


def tfidf_single_pass(matrix, threshold):
    """The textbook algorithm: cosine to each running centroid."""
    sums, squares, found = np.zeros((matrix.shape[1], len(matrix.indptr)), np.float32), [], []
    for start, end in zip(matrix.indptr, matrix.indptr[1:], strict=False):
        words, weights = matrix.indices[start:end], matrix.data[start:end]
        products = weights @ sums[words, : len(squares)]
        cosines = products / np.sqrt(np.maximum(squares, 1e-9))
        if squares and cosines.max() > threshold:
            best = int(cosines.argmax())
            squares[best] += 2 * products[best] + 1
        else:
            best = len(squares)
            squares.append(1.0)
        sums[words, best] += weights
        found.append(best)
    return found


def alone_if_noise(labels):
    return [label if label >= 0 else -at for at, label in enumerate(labels, 1)]


def bertopic(texts, embeddings):
    """Its multilingual default with a fixed seed, with and without outlier reduction."""
    reducer = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0)
    model = BERTopic(language="multilingual", umap_model=reducer)
    topics, _ = model.fit_transform(texts, embeddings)
    reduced = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=embeddings)
    return [alone_if_noise(topics), reduced]


def candidates(name, posts, minilm):
    """Give each method's clusterings of one file."""
    file, texts, settings = path(f"events/hotsearch_{name}"), [p["text"] for p in posts], Settings()
    timed = event_texts(list(read_table(file)), file, settings.timezone)
    features = Evaluator(settings, lambda *_: None).features(timed)
    head = unit(np.stack([np.frombuffer(p.vector or bytes(256), np.int8) for p in features]))
    _, probed = probe(texts)
    probed = unit(
        probed - probe([r["text"] for r in rows("sentiment/smp2020_usual.train")[::14]])[1].mean(0)
    )
    swapped = [
        p._replace(vector=v.tobytes()) for p, v in zip(features, quantise(probed), strict=True)
    ]
    tfidf = TfidfVectorizer(analyzer=str.split, dtype=np.float32).fit_transform(
        p.words for p in features
    )
    embeddings = minilm.encode(texts, normalize_embeddings=True)
    k_means = KMeans(len({post["event"] for post in posts}), n_init=3, random_state=0).fit_predict
    words_only = [Parameters(join, join + 0.1, vector_weight=0) for join in (0.06, 0.1, 0.14, 0.2)]
    return {
        "Windvane": [monitor(file, posts)],
        "Windvane with the linear probe's vectors": [final_events(SinglePass(256), swapped)],
        "Windvane without vectors": [
            final_events(SinglePass(256, p), features) for p in words_only
        ],
        "TF-IDF single pass": [tfidf_single_pass(tfidf, t) for t in (0.06, 0.1, 0.15, 0.2)],
        "BERTopic": bertopic(texts, embeddings),
        "k-means on MiniLM, told the true k": [k_means(embeddings)],
        "k-means on the Siamese head, told the true k": [k_means(head)],
        "k-means on the linear probe, told the true k": [k_means(probed)],
        "DBSCAN on the Siamese head": [
            alone_if_noise(DBSCAN(eps, min_samples=10).fit_predict(head))
            for eps in (0.5, 0.6, 0.7, 0.8)
        ],
    }


def main():
    minilm, whole, later = SentenceTransformer(MINILM, device="cpu"), {}, {}
    for name in HOTSEARCH:
        posts = rows(f"events/hotsearch_{name}")
        truth = np.array([post["event"] for post in posts])
        unseen = np.array([post["created_at"] >= TUNED_BEFORE for post in posts])
        for method, clusterings in candidates(name, posts, minilm).items():
            for table, part in ((whole, slice(None)), (later, unseen)):
                best = max(adjusted_rand_score(truth[part], np.array(c)[part]) for c in clusterings)
                table.setdefault(method, []).append(best)
    headings = ("ARI", *HOTSEARCH, *(f"{name}, from 28 May" for name in HOTSEARCH))
    print_table(headings, [(method, *whole[method], *later[method]) for method in whole])


if __name__ == "__main__":
    main()
