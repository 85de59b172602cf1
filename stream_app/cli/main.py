"""The `windvane` command."""

import gc
import os
import sys
from typing import Annotated

import typer

from models.errors import ModelError
from producers.errors import InputError
from stream_app.cli import (
    alerts,
    backtest,
    check,
    compare,
    dismiss,
    evaluate,
    explain,
    export,
    kafka,
    report,
    run,
    serve,
    topics,
    train,
)
from stream_app.cli.terminal import say
from stream_app.errors import ServiceError

app = typer.Typer(
    help="Windvane: a streaming public-opinion monitor for Chinese social media.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(run.demo, run.run, kafka.worker, kafka.produce, serve.serve),
    *(export.export, report.report, topics.topics, compare.compare, explain.explain),
    *(alerts.ack, alerts.mute, dismiss.dismiss, backtest.backtest, check.check),
    *(train.train, evaluate.evaluate),
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _global_options(
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if show_version:
        from importlib.metadata import version

        print("windvane", version("windvane"))
        raise typer.Exit


def main() -> None:
    """Run a command. An expected failure is one sentence and status 1."""
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # enrich has threads of its own
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on enrich's cores
    gc.set_threshold(50_000)  # posts are many and small, and hold no cycles
    sys.setswitchinterval(0.001)  # enrich's threads wait for the lock after every post
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app()
    except (InputError, ModelError, ServiceError) as error:
        for line in (f"Error: {error}", *getattr(error, "__notes__", ())):
            say(line)
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error.filename or 'A file'} cannot be used: {error.strerror or error}.")
        sys.exit(1)
