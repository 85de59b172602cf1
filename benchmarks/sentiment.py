"""Sentiment through `windvane evaluate`, beside the starting encoder's linear probe."""

import json

import torch
from tokenizers import Tokenizer

from benchmarks.data import DATA, path, print_table, windvane
from models.encoder.folder import LABELS, UNSCORED, ModelFolder
from models.encoder.tokens import Layout
from models.labelled import text_key
from models.scores import score_sentiment
from models.text.cleaning import clean
from models.training.probed import ProbedBert
from producers.tables import read_table
from stream_app.studies.datasets import labelled_texts


@torch.no_grad()
def probe(texts):
    """Give the probes' labels and vectors, on the product's own cleaning."""
    layout = Layout(Tokenizer.from_file(str(ModelFolder().tokenizer)), 128)
    posts = [clean(text) for text in texts]
    reading = ProbedBert.load(DATA / "encoder")(layout([post.sentences for post in posts]))
    best = zip(posts, reading.logits.argmax(1).tolist(), strict=True)
    return [LABELS[at] if post.chinese else UNSCORED for post, at in best], reading.vectors.numpy()


def macro_f1(pairs):
    return score_sentiment(*zip(*pairs, strict=True)).macro_f1


def main():
    seen, lines = ModelFolder().read_seen(), []
    for name in ("smp2020_usual.dev", "smp2020_usual.test", "smp2020_virus.dev", "nlpcc2014.check"):
        file = path(f"sentiment/{name}")
        scores = json.loads(windvane("evaluate", "--json", file))
        rows = labelled_texts(list(read_table(file)), file).rows
        rows = [row for row in rows if text_key(row.text) not in seen]
        labels, _ = probe([row.text for row in rows])
        baseline = macro_f1(zip([row.label for row in rows], labels, strict=True))
        found, gap = scores["sentiment"]["macro_f1"], scores["calibration_error"]
        lines.append((name, len(rows), found, baseline, gap))
    print_table(("Macro-F1", "Posts", "Windvane", "Linear probe", "Calibration error"), lines)

    sentences = [
        (row.text[slice(*span)], label, row) for row in rows for span, label in row.sentences
    ]
    alone, _ = probe([text for text, _, _ in sentences])
    print_table(
        (f"Macro-F1 on {len(sentences):,} sentences of nlpcc2014.check", ""),
        [
            ("Windvane's sentence tags", scores["sentences"]["macro_f1"]),
            ("Copying Windvane's label for the post", scores["sentences_copying_post"]["macro_f1"]),
            (
                "Linear probe on each sentence alone",
                macro_f1(zip([s[1] for s in sentences], alone, strict=True)),
            ),
            (
                "Copying the post's true label",
                macro_f1((label, row.label) for _, label, row in sentences),
            ),
        ],
    )


if __name__ == "__main__":
    main()
