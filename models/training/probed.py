"""A BERT with two linear probes: the form of both teachers and of the distilled student."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.functional import normalize
from transformers import BertModel

from models.encoder.folder import LABELS
from models.encoder.network import Batch, similar_lengths, within
from models.encoder.tokens import Tokens
from models.errors import ModelError

_PROBES = "probes.safetensors"


@dataclass(frozen=True)
class Reading:
    """A probed BERT's view of some posts."""

    means: Tensor
    logits: Tensor
    vectors: Tensor


class ProbedBert(nn.Module):
    """`sentiment` and `vector` are linear in the mean of all token states."""

    def __init__(self, bert: BertModel, dimensions: int) -> None:
        super().__init__()
        self.bert = bert
        self.sentiment = nn.Linear(bert.config.hidden_size, len(LABELS))
        self.vector = nn.Linear(bert.config.hidden_size, dimensions)

    def probe(self, means: Tensor) -> Reading:
        vectors = normalize(self.vector(means).float(), dim=1)
        return Reading(means, self.sentiment(means).float(), vectors)

    def forward(self, posts: Sequence[Tokens]) -> Reading:
        means, order = [], []
        for group in similar_lengths(posts, self.bert.device):
            batch = Batch.of([posts[index] for index in group], self.bert.device)
            means.append(mean_state(batch.states(self.bert), batch.lengths))
            order += group
        return self.probe(torch.cat(means)[torch.tensor(order).argsort()])

    def save(self, folder: Path) -> None:
        self.bert.save_pretrained(folder)
        probes = {k: v.cpu() for k, v in self.state_dict().items() if not k.startswith("bert.")}
        save_file(probes, folder / _PROBES)

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / _PROBES).is_file():
            raise ModelError(f"{folder} needs {_PROBES} to serve as --encoder.")
        probes = load_file(folder / _PROBES)
        bert = BertModel.from_pretrained(folder, add_pooling_layer=False, dtype=torch.float32)
        probed = cls(bert, len(probes["vector.bias"]))
        probed.load_state_dict(probes, strict=False)
        return probed.eval()


def mean_state(states: Tensor, lengths: Tensor) -> Tensor:
    """Average each post's real token states."""
    real = within(lengths, states)[..., None]
    return (states.float() * real).sum(1) / real.sum(1)
