"""What the heads learn from: labels, and the teachers' answers on unlabelled text."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from models.encoder.folder import LABELS
from models.encoder.tokens import Layout, Tokens
from models.errors import ModelError
from models.labelled import LabelledText, Span, best_overlap
from models.text.cleaning import Sentence, clean

_LABELS, _VECTORS = "labels.jsonl.gz", "vectors.npy"
_SAME_SENTENCE = 0.8  # the overlap at which a label given to one span holds for another


@dataclass(frozen=True, slots=True)
class Answer:
    """Sentiment probabilities for a text and for some of its sentences."""

    text: str
    post: Sequence[float]
    sentences: Sequence[tuple[Span, Sequence[float]]]


@dataclass(frozen=True, slots=True)
class Example:
    """A post ready for the network."""

    sentences: tuple[Sentence, ...]
    tokens: Tokens
    target: NDArray[np.float32]
    """[sentences + 1, labels]; a row of zeros is an unknown label."""


def certain(row: LabelledText) -> Answer:
    """Turn labels into probabilities of one."""
    one_hot = dict(zip(LABELS, np.eye(len(LABELS)).tolist(), strict=True))
    sentences = [(span, one_hot[label]) for span, label in row.sentences]
    return Answer(row.text, one_hot[row.label], sentences)


def examples(answers: Sequence[Answer], layout: Layout) -> list[Example]:
    """Clean and tokenise as serving does, and match the known spans to the sentences found."""
    posts = [clean(answer.text).sentences for answer in answers]
    return [
        Example(sentences, tokens, _target(answer, sentences))
        for answer, sentences, tokens in zip(answers, posts, layout(posts), strict=True)
    ]


def _target(answer: Answer, sentences: Sequence[Sentence]) -> NDArray[np.float32]:
    target = np.zeros((len(sentences) + 1, len(LABELS)), np.float32)
    target[-1] = answer.post
    if answer.sentences:
        spans = [span for span, _ in answer.sentences]
        for row, sentence in enumerate(sentences):
            match, share = best_overlap((sentence.start, sentence.end), spans)
            if share >= _SAME_SENTENCE:
                target[row] = answer.sentences[match][1]
    return target


def write_teacher_folder(
    folder: Path, answers: Sequence[Answer], vectors: NDArray[np.int8]
) -> None:
    """Write the teachers' answers. The vectors come last, and mark the folder as whole."""
    folder.mkdir(exist_ok=True)
    with gzip.open(folder / _LABELS, "wt", encoding="utf-8") as lines:
        for answer in answers:
            sentences = [{"span": span, "probs": probs} for span, probs in answer.sentences]
            row = {"text": answer.text, "probs": answer.post, "sentences": sentences}
            print(json.dumps(row, ensure_ascii=False), file=lines)
    np.save(folder / "partial.npy", vectors)
    (folder / "partial.npy").replace(folder / _VECTORS)


def is_teacher_folder(folder: Path) -> bool:
    return (folder / _LABELS).is_file() and (folder / _VECTORS).is_file()


def read_teacher_folder(folder: Path) -> tuple[list[Answer], NDArray[np.int8]]:
    if not is_teacher_folder(folder):
        raise ModelError(f"{folder} needs {_LABELS} and {_VECTORS} to serve as --teacher.")
    with gzip.open(folder / _LABELS, "rt", encoding="utf-8") as lines:
        answers = [
            Answer(row["text"], row["probs"], [(s["span"], s["probs"]) for s in row["sentences"]])
            for row in map(json.loads, lines)
        ]
    return answers, np.load(folder / _VECTORS)
