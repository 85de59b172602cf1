"""Siamese-BiGRU-attention and BERT-BiGRU-CRF over one shared BERT.

After "Monitoring of Public Opinion on Typhoon Disaster Using Improved Clustering Model Based on
Single-Pass Approach". Each head's dense layer also sees the BERT states directly, so that it can
start from a linear probe and learn only what the probe misses.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn.functional import normalize, pad
from torch.nn.utils.rnn import pad_sequence
from transformers import BertConfig, BertModel

from models.encoder.folder import LABELS, ModelFolder, Shape
from models.encoder.tokens import Tokens

PHRASE_BUCKETS = 131_071


@dataclass(frozen=True)
class Batch:
    """Several posts, padded on the right."""

    ids: Tensor
    """[pieces of all the posts, length]"""
    mask: Tensor
    places: Tensor
    """[posts, tokens]: where each post's tokens lie in the flattened `ids`."""
    lengths: Tensor
    nodes: Tensor
    chain_lengths: Tensor

    @classmethod
    def of(cls, posts: Sequence[Tokens], device: torch.device) -> Self:
        pieces = [piece for post in posts for piece in torch.from_numpy(post.ids)]
        ids = pad_sequence(pieces, batch_first=True, padding_value=-1)
        ids = pad(ids, (0, _padded(ids.shape[1]) - ids.shape[1]), value=-1)
        lengths = [post.ids.size for post in posts]
        places = torch.split((ids >= 0).flatten().nonzero()[:, 0], lengths)
        return cls(
            ids.clamp(min=0).to(device),
            (ids >= 0).to(device),
            pad_sequence(list(places), batch_first=True).to(device),
            torch.tensor(lengths),
            pad_sequence([torch.from_numpy(post.nodes) for post in posts], True).to(device),
            torch.tensor([len(post.nodes) for post in posts]),
        )

    def states(self, bert: nn.Module) -> Tensor:
        """Give [posts, tokens, width], a long post's pieces end to end."""
        states: Tensor = bert(input_ids=self.ids, attention_mask=self.mask).last_hidden_state
        if len(self.ids) == len(self.places):
            return states[:, : self.places.shape[1]]
        return states.flatten(0, 1)[self.places]


def similar_lengths(posts: Sequence[Tokens], device: torch.device) -> Iterator[list[int]]:
    """Group positions for padding: a CPU pays for each token, and a GPU for each call."""
    tokens = 2048 if device.type == "cpu" else 49_152
    order = sorted(range(len(posts)), key=lambda index: -posts[index].ids.size)
    while order:
        rows = max(1, tokens // _padded(posts[order[0]].ids.size))
        yield order[:rows]
        del order[:rows]


def _padded(length: int) -> int:
    """Round a length up. torch compiles a kernel for each new shape, so few shapes are faster."""
    return -(-length // 8) * 8


def within(lengths: Tensor, like: Tensor) -> Tensor:
    """Mark the steps of a padded [posts, steps, ...] tensor that are real."""
    return torch.arange(like.shape[1], device=like.device) < lengths.to(like.device)[:, None]


class BiGru(nn.Module):
    """A bidirectional GRU that never reads padding first; `lengths` is None where there is none.

    Two plain GRUs stand in for a packed one, whose backward pass on a CPU is quadratic.
    """

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.onward = nn.GRU(inputs, width, batch_first=True)
        self.backward = nn.GRU(inputs, width, batch_first=True)

    def forward(self, steps: Tensor, lengths: Tensor | None) -> Tensor:
        backward = _reverse(self.backward(_reverse(steps, lengths))[0], lengths)
        return torch.cat([self.onward(steps)[0], backward], 2)


def _reverse(steps: Tensor, lengths: Tensor | None) -> Tensor:
    if lengths is None:
        return steps.flip(1)
    order = (lengths[:, None] - 1 - torch.arange(steps.shape[1])) % steps.shape[1]
    return steps.gather(1, order.to(steps.device)[..., None].expand_as(steps))


class SiameseHead(nn.Module):
    """Token states → BiGRU → attention pooling → dense layer → unit vector."""

    def __init__(self, hidden: int, shape: Shape) -> None:
        super().__init__()
        self.narrow = nn.Linear(hidden, shape.gru_width)  # halves the cost of the GRU
        self.context = BiGru(shape.gru_width, shape.gru_width)
        self.attention = nn.Linear(2 * shape.gru_width, 1)
        self.dense = nn.Linear(hidden + 2 * shape.gru_width, shape.dimensions)

    def forward(self, states: Tensor, lengths: Tensor | None = None) -> Tensor:
        context = self.context(self.narrow(states), lengths)
        scores = self.attention(context).transpose(1, 2)
        if lengths is not None:
            scores = scores.masked_fill(~within(lengths, states)[:, None], -torch.inf)
        weights = scores.softmax(2)
        pooled = torch.cat([weights @ states, weights @ context], 2)[:, 0]
        return normalize(self.dense(pooled), dim=1)


def phrase_buckets(ids: Tensor) -> Tensor:
    """Give [posts, tokens, 2]: the hash of each token, and of it with the token before."""
    before = torch.cat([ids[:, :1], ids[:, :-1]], 1)
    return torch.stack([ids, (before * 21_139 + ids) * 40_503], 2) % PHRASE_BUCKETS


class SentimentHead(nn.Module):
    """Sentence vectors and the post's → BiGRU → the emissions and transitions of `crf`.

    Fixed `phrases` weights add the evidence of single tokens and token pairs.
    """

    def __init__(self, hidden: int, shape: Shape) -> None:
        super().__init__()
        self.kind = nn.Embedding(3, hidden)
        self.context = BiGru(hidden, shape.gru_width)
        self.dense = nn.Linear(hidden + 2 * shape.gru_width, len(LABELS))
        self.transitions = nn.Parameter(torch.zeros(2, len(LABELS), len(LABELS)))
        self.phrases = nn.Embedding(PHRASE_BUCKETS, len(LABELS)).requires_grad_(False)
        nn.init.zeros_(self.kind.weight)
        nn.init.zeros_(self.phrases.weight)

    def forward(
        self, ids: Tensor, states: Tensor, nodes: Tensor, lengths: Tensor | None = None
    ) -> Tensor:
        position = torch.arange(states.shape[1], device=states.device)
        inside = ((position >= nodes[..., 0:1]) & (position < nodes[..., 1:2])).to(states.dtype)
        sizes = inside.sum(2, keepdim=True).clamp(min=1)
        steps = inside @ states / sizes + self.kind(nodes[..., 2])
        evidence: Tensor = inside @ self.phrases(phrase_buckets(ids)).sum(2) / sizes.sqrt()
        emissions: Tensor = self.dense(torch.cat([steps, self.context(steps, lengths)], 2))
        return emissions + evidence


class Network(nn.Module):
    """The shared BERT and both heads."""

    def __init__(self, bert: BertModel, shape: Shape) -> None:
        super().__init__()
        self.bert, self.shape = bert, shape
        self.siamese = SiameseHead(bert.config.hidden_size, shape)
        self.sentiment = SentimentHead(bert.config.hidden_size, shape)

    def forward(self, ids: Tensor, nodes: Tensor) -> tuple[Tensor, Tensor]:
        """Give one post's vector and emissions, with no padding. This is the exported graph."""
        states = self.bert(input_ids=ids).last_hidden_state
        states = states.reshape(1, -1, self.bert.config.hidden_size)
        return self.siamese(states)[0], self.sentiment(ids.reshape(1, -1), states, nodes[None])[0]

    def read(self, posts: Sequence[Tokens]) -> tuple[Tensor, list[Tensor]]:
        """Give the vectors of many posts, and each one's emissions."""
        results: dict[int, tuple[Tensor, Tensor]] = {}
        for group in similar_lengths(posts, self.bert.device):
            batch = Batch.of([posts[index] for index in group], self.bert.device)
            states = batch.states(self.bert).float()
            # The heads' many small products gain nothing from half precision.
            with torch.autocast(states.device.type, enabled=False):
                vectors = self.siamese(states, batch.lengths)
                ids = batch.ids.flatten()[batch.places]
                emissions = self.sentiment(ids, states, batch.nodes, batch.chain_lengths)
            for index, vector, padded in zip(group, vectors, emissions, strict=True):
                results[index] = vector, padded[: len(posts[index].nodes)]
        ordered = [results[index] for index in range(len(posts))]
        return torch.stack([vector for vector, _ in ordered]), [chain for _, chain in ordered]

    def save(self, folder: ModelFolder) -> None:
        self.bert.config.to_json_file(folder.bert_config)
        weights = {name: value.half().cpu() for name, value in self.state_dict().items()}
        folder.weights.write_bytes(save(weights))  # save_file would make it private to this user

    @classmethod
    def load(cls, folder: ModelFolder, shape: Shape) -> Self:
        config = BertConfig.from_json_file(folder.bert_config)
        network = cls(BertModel(config, add_pooling_layer=False), shape)
        network.load_state_dict(load_file(folder.weights))
        return network.eval()
