"""Run the recipe's stages in order, from whichever starting point was given."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoTokenizer, BertForMaskedLM

from models.encoder.folder import Manifest, ModelFolder
from models.encoder.network import Network
from models.encoder.tokens import Layout
from models.encoder.vectors import quantise
from models.errors import ModelError
from models.labelled import CorpusText, LabelledText, text_key
from models.training import targets, teachers
from models.training.calibration import best_sharpness
from models.training.crops import Crops
from models.training.distil import check_fits, distil
from models.training.export import export
from models.training.heads import Lessons, network_over, train_heads
from models.training.loop import Progress, Trainer
from models.training.pairs import Pairs
from models.training.phrases import blend_phrases
from models.training.probed import ProbedBert
from models.training.recipe import Recipe
from models.training.targets import Example

DEFAULT_BERT = "google-bert/bert-base-chinese"
_SAMPLE = 2000


@dataclass(frozen=True)
class Start:
    """Where training begins: a distilled `encoder`, else a `bert`, else an existing `model`."""

    model: ModelFolder = field(default_factory=ModelFolder)
    bert: str | None = None
    """With an `encoder`, this supplies only the tokenizer."""
    full_size: bool = False
    encoder: Path | None = None
    teacher: Path | None = None


def train(
    labelled: Sequence[LabelledText],
    corpus: Sequence[CorpusText],
    start: Start,
    recipe: Recipe,
    output: Path,
    device: torch.device,
    progress: Progress,
    held_out: Sequence[LabelledText] = (),
) -> Manifest:
    """Write a model folder at `output`. Called again after a stop, it goes on where it was.

    The probabilities are calibrated on `held_out`, if there is any.
    """
    folder = ModelFolder(output)
    checkpoints = _claim(folder, repr((labelled, corpus, start, recipe)))
    trainer = Trainer(checkpoints, device, recipe.seed, progress)
    corpus = [*corpus, *(CorpusText(row.text) for row in labelled)]
    texts, pairs = [row.text for row in corpus], Pairs(corpus)
    answers = [targets.certain(row) for row in labelled]
    seen, teacher, centre = {text_key(row.text) for row in labelled}, start.teacher, None
    sharpness = 1.0

    if start.encoder is None and start.bert is None:
        manifest = start.model.read_manifest()
        network, centre = Network.load(start.model, manifest.shape), manifest.centre
        layout = Layout(Tokenizer.from_file(str(start.model.tokenizer)), manifest.shape.window)
        seen |= start.model.read_seen()
        sharpness = manifest.sharpness
        gold = targets.examples(answers, layout)
    else:
        name = start.bert or DEFAULT_BERT
        layout = _layout(name, start.encoder, recipe)
        gold = targets.examples(answers, layout)
        if start.encoder:
            probed = ProbedBert.load(start.encoder)
        else:
            teacher = output / "teacher"
            probed = _from_bert(name, start.full_size, gold, texts, pairs, layout, recipe, trainer)
        trainer.generator("new heads")
        network = network_over(probed, layout.window, recipe)

    network.to(device)
    if teacher:
        taught_answers, vectors = targets.read_teacher_folder(teacher)
        if vectors.shape != (len(taught_answers), network.shape.dimensions):
            raise ModelError(f"The vectors in {teacher} do not fit this encoder; use its own.")
        taught = targets.examples(taught_answers, layout)
    else:  # hold the vectors where they are, so that new labels do not move the events
        unknown = [targets.Answer(text, (0, 0, 0), ()) for text in _sample(texts, 10 * _SAMPLE)]
        taught = targets.examples(unknown, layout)
        vectors = quantise(_vectors(network, taught))
    train_heads(network, Lessons(gold, taught, vectors, pairs), layout, recipe, trainer)

    progress("export", 0, 1, None)
    if centre is None:  # the heads are new
        blend_phrases(network, gold, recipe.phrases)
        centre = _vectors(network, gold[:: len(gold) // _SAMPLE + 1]).mean(0).tolist()
    if unseen := [targets.certain(row) for row in held_out if text_key(row.text) not in seen]:
        sharpness = best_sharpness(network, targets.examples(unseen, layout))
    folder.write_seen(seen)
    manifest = export(network, layout.tokenizer, centre, folder, sharpness)
    shutil.rmtree(checkpoints)
    progress("export", 1, 1, None)
    return manifest


def _from_bert(
    name: str,
    full_size: bool,
    gold: Sequence[Example],
    texts: Sequence[str],
    pairs: Pairs,
    layout: Layout,
    recipe: Recipe,
    trainer: Trainer,
) -> ProbedBert:
    """Train the teachers, keep their answers, and give the BERT that the heads will sit on."""
    if not pairs:
        raise ModelError("The similarity teacher needs longer or grouped texts; add a --corpus.")
    trainer.generator("load")
    model = BertForMaskedLM.from_pretrained(name, dtype=torch.float32)
    if not full_size:
        check_fits(model.config, recipe)
    crops = Crops(texts, layout, len(gold), recipe.labelled_share)
    bert = teachers.adapt(model, crops, layout, recipe, trainer)
    both = teachers.Teachers(
        teachers.sentiment_teacher(bert, gold, recipe, trainer),
        teachers.similarity_teacher(bert, pairs, layout, recipe, trainer),
    )
    output = trainer.folder.parent
    if not targets.is_teacher_folder(output / "teacher"):
        answers = teachers.teach(both, _sample(texts, recipe.heads.teacher_texts), layout, trainer)
        targets.write_teacher_folder(output / "teacher", *answers)
    if full_size:
        return both.sentiment
    student = distil(both, crops, layout.window, recipe, trainer)
    student.save(output / "encoder")
    return student


def _layout(bert: str, encoder: Path | None, recipe: Recipe) -> Layout:
    try:
        config = AutoConfig.from_pretrained(encoder or bert)
        tokenizer = AutoTokenizer.from_pretrained(bert).backend_tokenizer
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise ModelError(f"Cannot load {encoder or bert}: {cause}") from error
    if config.model_type != "bert":
        raise ModelError(f"{encoder or bert} is a {config.model_type} model; name a BERT.")
    if tokenizer.get_vocab_size() > config.vocab_size:
        raise ModelError(
            f"The tokenizer of {bert} does not fit {encoder}; name its own with --bert."
        )
    return Layout(tokenizer, min(recipe.window, config.max_position_embeddings // 8 * 8))


def _claim(folder: ModelFolder, inputs: str) -> Path:
    """Give the checkpoint folder, refusing an output that holds anything else."""
    checkpoints, digest = folder.path / "checkpoints", sha256(inputs.encode()).hexdigest()
    stamp = checkpoints / "inputs.json"
    if not stamp.exists():
        if folder.path.exists() and any(path != checkpoints for path in folder.path.iterdir()):
            raise ModelError(f"{folder.path} is not empty; choose a new folder for --output.")
    elif json.loads(stamp.read_bytes()) != digest and any(checkpoints.glob("*.pt")):
        raise ModelError(
            f"{folder.path} holds an unfinished run with other data or options; "
            "repeat that command, or choose a new folder for --output."
        )
    checkpoints.mkdir(parents=True, exist_ok=True)
    stamp.write_text(json.dumps(digest), encoding="utf-8")
    return checkpoints


def _sample(texts: Sequence[str], count: int) -> list[str]:
    return [texts[row] for row in np.random.default_rng(0).permutation(len(texts))[:count]]


@torch.no_grad()
def _vectors(network: Network, examples: Sequence[Example]) -> NDArray[np.float32]:
    return network.eval().read([example.tokens for example in examples])[0].cpu().numpy()
