"""Distil both teachers into one compact BERT."""

import copy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, cross_entropy, mse_loss
from transformers import BertConfig, BertModel

from models.errors import ModelError
from models.training.crops import Crops
from models.training.loop import Trainer
from models.training.probed import ProbedBert
from models.training.recipe import Recipe
from models.training.teachers import Teachers

_TEMPERATURE = 2.0
_VECTOR_WEIGHT = 4.0
_LAST_STATE_WEIGHT = 0.2


def distil(
    teachers: Teachers, crops: Crops, window: int, recipe: Recipe, trainer: Trainer
) -> ProbedBert:
    """Match each teacher's output, and its token states through a linear bridge.

    The states teach fastest, but a small student cannot hold them all, so their weight falls.
    """
    plan = recipe.student
    trainer.generator("student")
    student = _student(teachers.sentiment, window, recipe)
    hidden = teachers.sentiment.bert.config.hidden_size
    bridges = nn.ModuleList(nn.Linear(plan.width, hidden) for _ in range(2))
    both = [copy.deepcopy(teacher) for teacher in (teachers.sentiment, teachers.similarity)]
    if trainer.device.type == "cuda":
        for teacher in both:
            teacher.bert.half()

    def loss(step: int, rng: np.random.Generator) -> Tensor:
        ids = crops.draw(plan.batch, rng, trainer.device, plan.noise)
        states = student.bert(input_ids=ids).last_hidden_state
        own = student.probe(states.float().mean(1))
        with torch.no_grad(), torch.autocast(trainer.device.type, enabled=False):
            wanted = [teacher.bert(input_ids=ids).last_hidden_state for teacher in both]
            feeling, subject = (
                t.probe(s.mean(1).float()) for t, s in zip(both, wanted, strict=True)
            )
        apart = sum(mse_loss(bridge(states), s) for bridge, s in zip(bridges, wanted, strict=True))
        soft = cross_entropy(own.logits / _TEMPERATURE, (feeling.logits / _TEMPERATURE).softmax(1))
        total: Tensor = (
            _TEMPERATURE**2 * soft
            + _VECTOR_WEIGHT * (1 - cosine_similarity(own.vectors, subject.vectors)).mean()
            + _LAST_STATE_WEIGHT ** (step / plan.steps) * apart
        )
        return total

    trainer.fit("student", [(student, plan.rate), (bridges, plan.rate)], plan.steps, loss)
    return student


def check_fits(teacher: BertConfig, recipe: Recipe) -> None:
    """Refuse, before any training, a student that cannot be made from this BERT."""
    plan = recipe.student
    if plan.width > teacher.hidden_size or plan.width % plan.attention_heads:
        raise ModelError(
            f"student.width must be a multiple of student.attention_heads and at most the BERT's "
            f"{teacher.hidden_size}; change the recipe or pass --full-size."
        )


def _student(teacher: ProbedBert, window: int, recipe: Recipe) -> ProbedBert:
    """Start from the teacher's embeddings, projected on their principal components."""
    plan, source = recipe.student, teacher.bert.embeddings
    config = BertConfig(
        vocab_size=teacher.bert.config.vocab_size,
        hidden_size=plan.width,
        num_hidden_layers=plan.layers,
        num_attention_heads=plan.attention_heads,
        intermediate_size=plan.feed_forward,
        hidden_act="relu",  # GELU would be a tenth of the cost of serving
        max_position_embeddings=window,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )
    bert = BertModel(config, add_pooling_layer=False)
    with torch.no_grad():
        words = source.word_embeddings.weight.cpu()
        words = words - words.mean(0)
        axes = torch.linalg.eigh(words.T @ words).eigenvectors[:, -plan.width :]
        positions = source.position_embeddings.weight[:window].cpu()
        bert.embeddings.word_embeddings.weight.copy_(words @ axes)
        bert.embeddings.position_embeddings.weight.copy_(positions @ axes)
    return ProbedBert(bert, teacher.vector.out_features)
