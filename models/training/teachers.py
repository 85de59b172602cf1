"""Make the two teachers from a Hugging Face BERT, and record their answers."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from transformers import BertForMaskedLM, BertModel

from models.encoder.tokens import Layout
from models.encoder.vectors import quantise
from models.text.cleaning import clean
from models.training.crops import Crops
from models.training.loop import Trainer, steps_for
from models.training.pairs import Pairs, contrastive_loss
from models.training.probed import ProbedBert
from models.training.recipe import Recipe
from models.training.targets import Answer, Example

_MASKED_SHARE = 0.15
_CHUNK = 512


@dataclass(frozen=True)
class Teachers:
    """Each is trusted for one of its probes."""

    sentiment: ProbedBert
    similarity: ProbedBert


def adapt(
    model: BertForMaskedLM, crops: Crops, layout: Layout, recipe: Recipe, trainer: Trainer
) -> BertModel:
    """Continue masked-word training, so that the BERT knows how people post."""
    plan, mask_id = recipe.masked_words, layout.tokenizer.token_to_id("[MASK]") or 0

    def loss(step: int, rng: np.random.Generator) -> Tensor:
        ids = crops.draw(plan.batch, rng, trainer.device)
        inner = np.arange(ids.numel()).reshape(ids.shape)[:, 1:-1].ravel()
        places = rng.choice(inner, 1 + int(_MASKED_SHARE * len(inner)), replace=False)
        hidden = torch.from_numpy(places).to(trainer.device, non_blocking=True)
        masked = ids.flatten().index_fill(0, hidden, mask_id).view_as(ids)
        states = model.bert(input_ids=masked).last_hidden_state.flatten(0, 1)
        return cross_entropy(model.cls(states[hidden]), ids.flatten()[hidden])

    if plan.steps:
        trainer.fit("masked words", [(model, plan.rate)], plan.steps, loss)
    return model.bert


def sentiment_teacher(
    bert: BertModel, labelled: Sequence[Example], recipe: Recipe, trainer: Trainer
) -> ProbedBert:
    """Fine-tune several times, average the weights, and refit the linear head to the average."""
    plan = recipe.sentiment_teacher
    trainer.generator("sentiment teacher")
    teacher = ProbedBert(bert, recipe.similarity_teacher.dimensions)

    def loss(model: ProbedBert, name: str, step: int, rng: np.random.Generator) -> Tensor:
        batch = [labelled[row] for row in trainer.rows(name, len(labelled), plan.batch, step)]
        # R-Drop: each text goes through twice, and the two draws of dropout must agree.
        logits = model([example.tokens for example in batch] * 2).logits
        labels = torch.tensor(np.stack([example.target[-1] for example in batch] * 2)).to(logits)
        one, other = logits.log_softmax(1).chunk(2)
        disagreement = ((one.exp() - other.exp()) * (one - other)).sum(1).mean() / 2
        total: Tensor = cross_entropy(logits, labels) + plan.agreement * disagreement
        return total

    steps, runs = steps_for(plan.epochs, len(labelled), plan.batch), []
    for number in range(1, plan.runs + 1):
        run, name = copy.deepcopy(teacher), f"sentiment teacher {number}"
        trainer.fit(name, [(run, plan.rate)], steps, partial(loss, run, name))
        runs.append(run.state_dict())
    teacher = copy.deepcopy(teacher).to(trainer.device)
    teacher.load_state_dict({key: sum(run[key] for run in runs) / len(runs) for key in runs[0]})
    parts: list[tuple[nn.Module, float]] = [(teacher.bert, 0), (teacher.sentiment, 1e-3)]
    trainer.fit("sentiment head", parts, 1 + steps // 8, partial(loss, teacher, "sentiment head"))
    return teacher.eval()


def similarity_teacher(
    bert: BertModel, pairs: Pairs, layout: Layout, recipe: Recipe, trainer: Trainer
) -> ProbedBert:
    """Fine-tune so that texts on one subject lie close together."""
    plan = recipe.similarity_teacher
    trainer.generator("similarity teacher")
    teacher = ProbedBert(copy.deepcopy(bert), plan.dimensions)

    def loss(step: int, rng: np.random.Generator) -> Tensor:
        posts = layout([post.sentences for post in pairs.draw(plan.batch, rng)])
        return contrastive_loss(teacher(posts).vectors, recipe.temperature)

    trainer.fit("similarity teacher", [(teacher, plan.rate)], plan.steps, loss)
    return teacher


@torch.no_grad()
def teach(
    teachers: Teachers, texts: Sequence[str], layout: Layout, trainer: Trainer
) -> tuple[list[Answer], NDArray[np.int8]]:
    """Give each text's vector, and probabilities for it and for each sentence read alone."""
    answers, vectors = [], []
    for start in range(0, len(texts), _CHUNK):
        chunk = texts[start : start + _CHUNK]
        posts = [clean(text).sentences for text in chunk]
        whole, alone = layout(posts), layout([[s] for post in posts for s in post])
        with trainer.autocast():
            vectors.append(quantise(teachers.similarity(whole).vectors.float().cpu().numpy()))
            probs = teachers.sentiment(whole + alone).logits.softmax(1).tolist()
        of_sentences = iter(probs[len(chunk) :])
        answers += [
            Answer(text, of_post, [((s.start, s.end), next(of_sentences)) for s in post])
            for text, post, of_post in zip(chunk, posts, probs, strict=False)
        ]
        trainer.progress("teacher answers", len(answers), len(texts), None)
    return answers, np.concatenate(vectors)
