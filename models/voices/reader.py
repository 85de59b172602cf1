"""Tell a post's voice by the form of its text, with a linear classifier.

>>> VoiceReader().read([
...     "【地铁2号线恢复运营】记者从市交通局获悉，今天上午，受积水影响的车站已全部开放。",
...     "保温杯券后19.9元，包邮，点击链接下单！",
...     "我家楼下又积水了，到底什么时候有人来管啊",
... ])
[<Voice.NEWS: 'news'>, <Voice.PROMOTION: 'promotion'>, <Voice.OWN: 'own'>]
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from models.compiled import compiled
from models.text.cleaning import fold, strip_markup
from models.voices.features import GRAMS, HEAD, Features, cue_counts, features
from models.voices.voice import Voice

FORMS = (Voice.OWN, Voice.NEWS, Voice.PROMOTION)
WEIGHTS_FILE = "weights.npz"
WEIGHT_UNIT = 1 / 256

_PLEA = 1.5
_WORD = re.compile(r"[^\W_]")


class VoiceReader:
    """`news` and `promotion` are the user's own words, each of which settles a post's voice."""

    def __init__(self, news: Iterable[str] = (), promotion: Iterable[str] = ()) -> None:
        lists = (Voice.PROMOTION, promotion), (Voice.NEWS, news)
        self._words = [(fold(word), voice) for voice, words in lists for word in words if word]

    def read(self, texts: Sequence[str]) -> list[Voice]:
        """Take texts as written. Only a repost that adds no word is a copy by its form alone."""
        parts = [_spoken(text) for text in texts]
        forms = scores([part for part, _ in parts]).argmax(axis=1).tolist()
        voices = [FORMS[form] for form in forms]
        if self._words:
            voices = [self._settled(text) or v for text, v in zip(texts, voices, strict=True)]
        return [
            Voice.COPY if bare and voice is not Voice.PROMOTION else voice
            for (_, bare), voice in zip(parts, voices, strict=True)
        ]

    def _settled(self, text: str) -> Voice | None:
        folded = fold(text)
        return next((voice for word, voice in self._words if word in folded), None)


def scores(texts: Sequence[str]) -> NDArray[np.float32]:
    """Give posts × `FORMS`, as log-odds."""
    found = features(texts)
    sums = _multiply(found, _weights())
    # A plea is heavy with tags and names, as a campaign is, and must not be folded away.
    sums[:, FORMS.index(Voice.PROMOTION)] -= _PLEA * cue_counts(found, "complaint")
    return sums


def _spoken(text: str) -> tuple[str, bool]:
    """Give the part to judge, and whether the post is a repost that adds nothing."""
    own, chain, _ = text[:HEAD].partition("//@")
    if not chain:
        return text, text.strip(" .。\u200b").lower() in ("转发微博", "轉發微博", "转发", "repost")
    return (own, False) if _WORD.search(strip_markup(own)) else (text, True)


@cache
def _weights() -> NDArray[np.float32]:
    with files("models.voices").joinpath(WEIGHTS_FILE).open("rb") as file:
        return np.ascontiguousarray(np.load(file)["weights"] * WEIGHT_UNIT, np.float32)


@compiled
def _multiply(found: Features, weights: NDArray[np.float32]) -> NDArray[np.float32]:
    sums = np.zeros((len(found.counts), weights.shape[1]), np.float32)
    for post in range(len(sums)):
        for form in range(weights.shape[1]):
            for at in range(found.starts[post], found.starts[post + 1]):
                sums[post, form] += found.gram_values[post] * weights[found.grams[at], form]
            for count in range(found.counts.shape[1]):
                sums[post, form] += found.counts[post, count] * weights[GRAMS + count, form]
    return sums
