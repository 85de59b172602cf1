"""`windvane train`."""

import os
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from producers.hints import Hints
from stream_app.cli.inputs import listener, reads_files
from stream_app.cli.options import Config
from stream_app.cli.terminal import progress, say
from stream_app.errors import ServiceError


@reads_files
def train(
    labelled: Annotated[
        list[Path],
        Option("--labelled", help="A table with `text` and `label`. Repeatable."),
    ],
    output: Annotated[Path, Option("--output", "-o", help="The model folder to write.")],
    hints: Hints,
    corpus: Annotated[
        list[Path] | None, Option(help="Unlabelled `text`, with an optional `group`. Repeatable.")
    ] = None,
    held_out: Annotated[
        list[Path] | None,
        Option(help="Other labels, on which to calibrate the probabilities. Repeatable."),
    ] = None,
    bert: Annotated[
        str | None, Option(help="Train teachers from this Hugging Face BERT, by name or folder.")
    ] = None,
    full_size: Annotated[
        bool, Option("--full-size", help="With --bert: keep its size instead of distilling it.")
    ] = False,
    encoder: Annotated[Path | None, Option(help="Start from this distilled encoder.")] = None,
    teacher: Annotated[Path | None, Option(help="With --encoder: its teachers' answers.")] = None,
    recipe: Annotated[Path | None, Option(help="A TOML file of steps, sizes and rates.")] = None,
    device: Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    config: Config = None,
) -> None:
    """Train a model. With only --labelled, fine-tune the current one on your labels.

    After a stop, the same command goes on from its last checkpoint.
    """
    if full_size and (not bert or encoder):
        raise BadParameter("--full-size goes with --bert, and not with --encoder.")
    if teacher and not encoder:
        raise BadParameter("--teacher goes with --encoder.")

    from pydantic import ValidationError

    from models.training.recipe import Recipe
    from producers.tables import read_table
    from stream_app.pipeline.analysis import model_folder
    from stream_app.settings import explain, load_settings, read_toml
    from stream_app.studies.datasets import corpus_texts, labelled_texts

    model = model_folder(load_settings(config))
    try:
        numbers = Recipe(**(read_toml(recipe) if recipe else {}))
    except ValidationError as error:
        raise ServiceError(explain(error, "recipe key", "docs/training.md")) from None
    files = {
        path: labelled_texts(list(read_table(path, hints, listener=listener())), path)
        for path in labelled + (held_out or [])
    }
    for path, file in files.items():
        say(f"{path}: {file.describe()}")
    rows, kept = (
        [row for path in paths for row in files[path].rows] for paths in (labelled, held_out or [])
    )
    texts = [text for path in corpus or () for text in corpus_texts(path)]

    try:
        from transformers import logging

        from models.encoder.devices import torch_device
        from models.training import stages
    except ModuleNotFoundError as error:
        raise ServiceError(f'Training needs torch: pip install ".[torch]" ({error}).') from None
    os.environ["TOKENIZERS_PARALLELISM"] = "true"
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    start = stages.Start(model, bert, full_size, encoder, teacher)
    with progress() as show:

        def report(stage: str, done: int, total: int, loss: float | None) -> None:
            show(stage, done, total, "" if loss is None else f"loss {loss:.3f}")

        manifest = stages.train(
            rows, texts, start, numbers, output, torch_device(device), report, kept
        )
    say(f'Wrote model {manifest.version}. To use it, set model = "{output.as_posix()}".')
