"""`windvane evaluate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from producers.hints import Hints
from stream_app.cli.inputs import listener, reads_files
from stream_app.cli.options import Config
from stream_app.cli.terminal import progress

if TYPE_CHECKING:
    from stream_app.studies.evaluation import Evaluation


@reads_files
def evaluate(
    file: Annotated[Path, Argument(help="A table of `text`, and `label` or `event`.")],
    hints: Hints,
    model: Annotated[
        Path | None, Option(help="A model folder. Default: the `model` setting.")
    ] = None,
    keep_seen: Annotated[
        bool, Option("--keep-seen", help="Also score texts that the model was trained on.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the scores as JSON.")] = False,
    config: Config = None,
) -> None:
    """Score sentiment and events against a labelled file."""
    from stream_app.settings import load_settings
    from stream_app.studies.evaluation import Evaluator

    settings = load_settings(config)
    settings = settings.model_copy(update={"model": model or settings.model})
    with progress() as show:
        evaluator = Evaluator(settings, lambda done, total: show("Scoring", done, total, ""))
        result = evaluator.evaluate(file, keep_seen, hints, listener())
    print(json.dumps(asdict(result), indent=2) if as_json else "\n".join(_lines(result)))


def _lines(result: Evaluation) -> list[str]:
    lines = [
        f"Model {result.model}. Left out: {result.left_out:,} rows without text or a usable label, "
        f"and {result.seen_in_training:,} seen in training."
    ]
    for name, scores in (("Sentiment", result.sentiment), ("Sentence tags", result.sentences)):
        if scores:
            lines += [
                f"\n{name}, {scores.count:,} texts: "
                f"macro-F1 {scores.macro_f1:.3f}, accuracy {scores.accuracy:.3f}",
                "true \\ found"
                + "".join(
                    f"{label:>10}" for label in (*next(iter(scores.confusion.values())), "F1")
                ),
            ]
            for label, found in scores.confusion.items():
                cells = "".join(f"{count:>10,}" for count in found.values())
                lines.append(f"{label:<12}{cells}{scores.f1[label]:>10.3f}")
    if (gap := result.calibration_error) is not None:
        lines.append(f"A post's confidence differs from its accuracy by {gap:.3f}, on average.")
    if copied := result.sentences_copying_post:
        lines.append(f"Copying the post's label to each sentence gives {copied.macro_f1:.3f}.")
    if result.lexicon:
        lines.append(f"\nLexicon score: macro-F1 {result.lexicon.macro_f1:.3f}")
    if best := result.best_lexicon_thresholds:
        lines.append(f"The best `lexicon.thresholds` here: [{best.negative:g}, {best.positive:g}]")
    if events := result.events:
        lines += [
            f"\nEvents, {events.count:,} posts: "
            f"{events.true_events:,} true, {events.found_events:,} found",
            f"RI {events.ri:.3f}, ARI {events.ari:.3f}, pair F {events.pair_f:.3f}, "
            f"accuracy {events.accuracy:.3f}, NMI {events.nmi:.3f}",
        ]
    return lines
