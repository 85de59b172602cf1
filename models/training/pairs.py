"""Pairs of texts that share a subject, and the contrastive loss over them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from models.labelled import CorpusText
from models.text.cleaning import CleanText, clean, without_hashtags

_LONGEST = 64  # characters of each side


class Pairs:
    """Draws two posts of a group without their hashtags, a reply and its thread's root,
    a post and its hashtag, or the two halves of a post."""

    def __init__(self, corpus: Sequence[CorpusText]) -> None:
        groups: dict[str, list[CorpusText]] = defaultdict(list)
        for row in sorted(corpus, key=lambda row: not row.root):
            if row.group is not None:
                groups[row.group].append(row)
        self._groups = [rows for rows in groups.values() if len(rows) > 1]
        self._long = [row.text for row in corpus if len(without_hashtags(row.text)) >= 24]

    def __bool__(self) -> bool:
        return bool(self._groups or self._long)

    def draw(self, count: int, rng: np.random.Generator) -> list[CleanText]:
        """Give up to `count` first sides, then their partners. No group is drawn twice."""
        grouped = min(len(self._groups), count // 2 if self._long else count)
        single = min(len(self._long), count - grouped)
        pairs = [
            self._from_group(self._groups[index], rng)
            for index in rng.choice(len(self._groups), grouped, replace=False)
        ] + [
            self._from_post(self._long[index], rng)
            for index in rng.choice(len(self._long), single, replace=False)
        ]
        return [clean(text[:_LONGEST]) for side in zip(*pairs, strict=True) for text in side]

    @staticmethod
    def _from_group(rows: list[CorpusText], rng: np.random.Generator) -> tuple[str, str]:
        first, second = sorted(rng.choice(len(rows), 2, replace=False))
        partner = rows[0] if rows[0].root else rows[first]
        return without_hashtags(rows[second].text), without_hashtags(partner.text)

    @staticmethod
    def _from_post(text: str, rng: np.random.Generator) -> tuple[str, str]:
        post = clean(text[: 3 * _LONGEST])
        if post.hashtags and rng.random() < 0.3:
            return post.body, f"#{max(post.hashtags, key=len)}#"
        cut = int(min(len(post.body), 2 * _LONGEST) * rng.uniform(0.3, 0.7))
        return post.body[:cut], post.body[cut:]


def contrastive_loss(vectors: Tensor, temperature: float) -> Tensor:
    """InfoNCE, both ways, over unit vectors in the order that `Pairs.draw` gives."""
    first, second = vectors.chunk(2)
    scores = (first @ second.T).float() / temperature
    partners = torch.arange(len(scores), device=scores.device)
    return (cross_entropy(scores, partners) + cross_entropy(scores.T, partners)) / 2
