"""Texts with known answers, for training and for scoring."""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

from models.text.cleaning import clean

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class LabelledText:
    """A text, its label, and any sentences with labels of their own."""

    text: str
    label: str
    sentences: tuple[tuple[Span, str], ...] = ()


@dataclass(frozen=True, slots=True)
class CorpusText:
    """Unlabelled text. Texts of one `group` share a subject, and the `root` starts a thread."""

    text: str
    group: str | None = None
    root: bool = False


def text_key(text: str) -> int:
    """Give a 32-bit hash of a text as the model reads it, to recognise its training texts."""
    return crc32("".join(sentence.text for sentence in clean(text).sentences).encode())


def best_overlap(span: Span, candidates: Sequence[Span]) -> tuple[int, float]:
    """Give the candidate that best matches `span`, and their intersection over union."""
    shares = [
        (min(span[1], end) - max(span[0], start)) / max(1, max(span[1], end) - min(span[0], start))
        for start, end in candidates
    ]
    return max(enumerate(shares), key=lambda pair: pair[1])
