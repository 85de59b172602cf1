"""Train the Siamese and CRF heads together over the shared BERT."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity
from torch.nn.utils.rnn import pad_sequence

from models.encoder.crf import log_marginals
from models.encoder.folder import LABELS, Shape
from models.encoder.network import Network
from models.encoder.tokens import Layout
from models.training.loop import Trainer, steps_for
from models.training.pairs import Pairs, contrastive_loss
from models.training.probed import ProbedBert
from models.training.recipe import Recipe
from models.training.targets import Example

_VECTOR_WEIGHT = 3.0
_PAIR_WEIGHT = 0.2
_QUOTING_SHARE = 0.05


@dataclass(frozen=True)
class Lessons:
    """The data of this stage. `vectors` has a row for each of the `taught` examples."""

    labelled: Sequence[Example]
    taught: Sequence[Example]
    vectors: NDArray[np.int8]
    pairs: Pairs


def network_over(probed: ProbedBert, window: int, recipe: Recipe) -> Network:
    """Put fresh heads on a BERT, set so that they begin by answering as its probes do."""
    dimensions = probed.vector.out_features
    shape = Shape(window=window, gru_width=recipe.heads.gru_width, dimensions=dimensions)
    network = Network(probed.bert, shape)
    layers = (network.siamese.dense, probed.vector), (network.sentiment.dense, probed.sentiment)
    with torch.no_grad():
        network.siamese.attention.weight.zero_()
        for dense, probe in layers:
            dense.weight.zero_()
            dense.weight[:, : probe.in_features] = probe.weight
            dense.bias.copy_(probe.bias)
    return network


def train_heads(
    network: Network, lessons: Lessons, layout: Layout, recipe: Recipe, trainer: Trainer
) -> None:
    """Fit labels, the teachers' answers and pairs, a batch of each at every step."""
    plan = recipe.heads
    for layer in network.bert.modules():
        if isinstance(layer, nn.Dropout):
            layer.p = plan.dropout
    if trainer.device.type == "cpu":
        network.bert.set_attn_implementation("eager")  # the fused backward pass is slow there

    def loss(step: int, rng: np.random.Generator) -> Tensor:
        rows = trainer.rows("labelled", len(lessons.labelled), plan.batch, step)
        labelled = [_sometimes_quoting(lessons.labelled[row], lessons, layout, rng) for row in rows]
        rows = trainer.rows("taught", len(lessons.taught), plan.teacher_batch, step)
        taught = [lessons.taught[row] for row in rows]
        paired = layout([post.sentences for post in lessons.pairs.draw(plan.pair_batch, rng)])
        vectors, emissions = network.read([e.tokens for e in labelled + taught] + paired)
        first, second = len(labelled), len(labelled) + len(taught)
        wanted = torch.from_numpy(lessons.vectors[rows]).to(vectors)
        total = (
            _chain_loss(network, emissions[:first], labelled)
            + _chain_loss(network, emissions[first:second], taught)
            + _VECTOR_WEIGHT * (1 - cosine_similarity(vectors[first:second], wanted)).mean()
        )
        if paired:
            total = total + _PAIR_WEIGHT * contrastive_loss(vectors[second:], recipe.temperature)
        return total

    bert_rate = plan.bert_rate
    if bert_rate is None:
        bert_rate = 1e-4 * min(1, 256 / network.bert.config.hidden_size) ** 1.5
    parts = [
        (network.bert, bert_rate),
        (network.siamese, plan.rate),
        (network.sentiment, plan.rate),
    ]
    steps = max(plan.least_steps, steps_for(plan.epochs, len(lessons.labelled), plan.batch))
    trainer.fit("heads", parts, steps, loss)


def _chain_loss(network: Network, emissions: list[Tensor], batch: Sequence[Example]) -> Tensor:
    """Cross-entropy of the CRF's marginals, which sums out every unknown label."""
    scores = pad_sequence(emissions, batch_first=True, padding_side="left")
    present = pad_sequence([chain.new_ones(len(chain)) for chain in emissions], True, 0, "left")
    targets = pad_sequence([torch.from_numpy(e.target) for e in batch], True, 0, "left").to(scores)
    marginals, _ = log_marginals(torch, scores, present > 0, network.sentiment.transitions)
    surprise = -(targets * marginals).sum(2)
    known = targets[:, :-1].sum((1, 2)).clamp(min=1)
    loss: Tensor = (surprise[:, -1] + surprise[:, :-1].sum(1) / known).mean()
    return loss


def _sometimes_quoting(
    own: Example, lessons: Lessons, layout: Layout, rng: np.random.Generator
) -> Example:
    """Append another post as a repost chain, to teach that a post's feeling is its own words'."""
    other = lessons.labelled[int(rng.integers(len(lessons.labelled)))]
    unfit = not (own.sentences and other.sentences) or own.target[-1, LABELS.index("neutral")]
    if rng.random() >= _QUOTING_SHARE or unfit or own.sentences[-1].quoted:
        return own
    quoted = [replace(sentence, quoted=True) for sentence in other.sentences]
    quoted[0] = replace(quoted[0], text="//" + quoted[0].text.removeprefix("//"))
    sentences = (*own.sentences, *quoted)
    target = np.concatenate([own.target[:-1], other.target[:-1], own.target[-1:]])
    return Example(sentences, layout([sentences])[0], target)
