"""Batches of unlabelled text for the long stages, cheap enough to keep a GPU busy."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from models.encoder.tokens import Layout
from models.text.cleaning import clean

_CHUNK = 10_000
_ROWS = 4  # the most rows in a batch, as a multiple of the usual number


class Crops:
    """Holds every text's tokens end to end. A batch's rows are of one length, so none is padded.

    The last `favoured` texts make up at least `share` of what is drawn.
    """

    def __init__(self, texts: Sequence[str], layout: Layout, favoured: int, share: float) -> None:
        parts = []
        sizes: list[int] = []
        for start in range(0, len(texts), _CHUNK):
            posts = [clean(text).sentences for text in texts[start : start + _CHUNK]]
            cleaned = ["".join(sentence.text for sentence in post) for post in posts]
            rows = [layout.ids(text) or [layout.last] for text in cleaned]
            parts.append(np.fromiter(chain.from_iterable(rows), np.int32))
            sizes += map(len, rows)
        repeats = np.ones(len(texts), np.int64)
        if favoured:
            others = len(texts) - favoured
            repeats[others:] = max(1, round(share / (1 - share) * others / favoured))
        order = np.argsort(sizes, kind="stable")
        order = np.repeat(order, repeats[order])
        self._tokens, self._layout = np.concatenate(parts), layout
        self._starts = (np.cumsum(sizes) - sizes)[order]
        self._sizes = np.array(sizes)[order]
        self._usual = float(np.minimum(self._sizes, layout.window - 2).mean())

    def draw(
        self, count: int, rng: np.random.Generator, device: torch.device, noise: float = 0
    ) -> Tensor:
        """Give about as many tokens as `count` texts hold: half whole texts, half stretches.

        With `noise`, half of the rows have that share of their tokens swapped for others, and
        some end in another text's words, so that a student sees more than the corpus holds.
        """
        length = min(int(rng.choice(self._sizes)), self._layout.window - 2)
        rows = int(np.clip(count * self._usual / length, 2, _ROWS * count))
        first, longer = np.searchsorted(self._sizes, [length, length + 1])
        whole = rng.integers(first, max(longer, first + 1), rows)
        chosen = np.where(
            rng.random(rows) < 0.5, whole, rng.integers(first, len(self._sizes), rows)
        )
        starts = self._starts[chosen] + rng.integers(self._sizes[chosen] - length + 1)
        ids = self._tokens[starts[:, None] + np.arange(length)]
        if noise:
            cuts = np.where(rng.random(rows) < 2 * noise, rng.integers(length, size=rows), length)
            ids = np.where(np.arange(length) < cuts[:, None], ids, np.roll(ids, 1, 0))
            swapped = rng.random(ids.shape) < noise * rng.integers(2, size=(rows, 1))
            ids[swapped] = rng.choice(self._tokens, swapped.sum())
        ends = ((0, 0), (self._layout.first, self._layout.last))
        framed = np.pad(ids, ((0, 0), (1, 1)), constant_values=ends).astype(np.int64)
        return torch.from_numpy(framed).to(device, non_blocking=True)
