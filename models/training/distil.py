"""Distil both teachers into one compact BERT."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, cross_entropy, mse_loss
from transformers import BertConfig, BertModel

from models.encoder.network import Batch, within
from models.encoder.tokens import Layout
from models.errors import ModelError
from models.training.loop import Trainer
from models.training.probed import ProbedBert, mean_state
from models.training.recipe import Recipe
from models.training.teachers import Teachers, crops


def distil(
    teachers: Teachers, texts: Sequence[str], layout: Layout, recipe: Recipe, trainer: Trainer
) -> ProbedBert:
    """Match each teacher's output, and its token states through a linear bridge."""
    plan = recipe.student
    trainer.generator("student")
    student = _student(teachers.sentiment, layout.window, recipe)
    hidden = teachers.sentiment.bert.config.hidden_size
    bridges = nn.ModuleList(nn.Linear(plan.width, hidden) for _ in range(2))

    def loss(step: int, rng: np.random.Generator) -> Tensor:
        batch = Batch.of(crops(texts, plan.batch, layout, rng), trainer.device)
        states = batch.states(student.bert)
        real, own = within(batch.lengths, states), student.probe(mean_state(states, batch.lengths))
        taught, total = [], states.new_zeros((), dtype=torch.float32)
        for teacher, bridge in zip((teachers.sentiment, teachers.similarity), bridges, strict=True):
            with torch.no_grad():
                wanted = batch.states(teacher.bert)
                taught.append(teacher.probe(mean_state(wanted, batch.lengths)))
            total = total + mse_loss(bridge(states[real]), wanted[real])
        total = total + cross_entropy(own.logits, taught[0].logits.softmax(1))
        return total + 2 * (1 - cosine_similarity(own.vectors, taught[1].vectors)).mean()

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
