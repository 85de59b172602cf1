"""`windvane topics`."""

import re
import signal
import sys
from dataclasses import replace
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal, TextIO

from typer import Argument, BadParameter, Option

from producers.hints import Hints
from stream_app.cli.dropped import mention_dropped
from stream_app.cli.inputs import listener, mapped_columns, reads_files
from stream_app.cli.options import Bandwidth, Config, Database, Language, WatchName
from stream_app.cli.output import chosen_format, opened, spare
from stream_app.cli.terminal import progress, say
from stream_app.cli.wording import Phrases, phrases

if TYPE_CHECKING:
    from stream_app.settings import Settings
    from stream_app.studies.documents import Document
    from stream_app.studies.topics import TopicStudy

ModelName = Literal["dmmot", "ktf-btm", "lda", "dmm", "btm", "plain-lda"]
_PAIR = re.compile(r"\w+ *[=＝]")
_STDOUT = Path("-")
_COLUMNS = ("id", "created_at", "text", "topic", "probability", "topic_words")


@reads_files
def topics(
    hints: Hints,
    inputs: Annotated[
        list[Path] | None,
        Argument(
            metavar="[INPUT...]", help="Files or folders of posts, or a store. Default: --db."
        ),
    ] = None,
    model: Annotated[ModelName, Option(help="The last three are the plain forms.")] = "ktf-btm",
    k: Annotated[str, Option("--k", metavar="N|auto", help="The number of topics.")] = "auto",
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write each post's topic here; - for stdout.")
    ] = None,
    form: Annotated[
        Literal["jsonl", "csv", "xlsx"] | None,
        Option("--format", help="Default: by the output's name."),
    ] = None,
    forecast: Annotated[
        bool, Option("--forecast", help="Add each topic's sentiment, and forecast its next day.")
    ] = False,
    columns: Annotated[
        list[str] | None,
        Option(
            "--map",
            metavar="FILE|FIELD=COLUMN",
            help="Write each topic's density as GeoJSON; or read a field from a column.",
        ),
    ] = None,
    bandwidth: Bandwidth = None,
    alpha: Annotated[float | None, Option(min=1e-4, max=1000, help="The prior on topics.")] = None,
    beta: Annotated[float | None, Option(min=1e-4, max=1000, help="The prior on words.")] = None,
    sweeps: Annotated[int | None, Option(min=1, max=100_000, help="Gibbs sweeps.")] = None,
    seed: Annotated[int, Option(min=0)] = 0,
    config: Config = None,
    db: Database = None,
    watch: WatchName = None,
    lang: Language = None,
) -> None:
    """Fit a topic model to files or a store, and print its topics."""
    from models.topics.interface import MAX_TOPICS
    from stream_app.settings import load_settings
    from stream_app.studies.topics import MODELS, TopicStudy

    if k != "auto" and not (k.isdecimal() and len(k) < 9 and 1 <= int(k) <= MAX_TOPICS):
        raise BadParameter(f"give auto, or a number from 1 to {MAX_TOPICS}.", param_hint="--k")
    written, settings = chosen_format(form, output), load_settings(config, db)
    words, base = phrases(lang), MODELS[model]
    sampler = replace(base, alpha=alpha, beta=beta or base.beta, sweeps=sweeps or base.sweeps)
    sampler = replace(sampler, seed=seed, k=base.k if k == "auto" else int(k))
    pairs = [value for value in columns or () if _PAIR.match(value)]
    map_file = next((Path(value) for value in reversed(columns or ()) if value not in pairs), None)
    _check_options(output, map_file, bandwidth)
    outputs = [path for path in (output, map_file) if path]
    documents = _read(
        inputs or [], outputs, settings, watch, replace(hints, columns=mapped_columns(pairs)), lang
    )
    _check(documents, forecast, map_file)
    say(words.fitting.format(model, len(documents)))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python would wait for the sampler to return
    study = TopicStudy.run(documents, sampler, k == "auto", settings.topics.folded_synonyms())
    if model == "dmmot" and study.fit.curves is None:
        say(words.untimed)
    # Whoever reads standard output may stop early, as `head` does, so the files go first.
    for path in sorted(outputs, key=_STDOUT.__eq__):
        with opened(path) as file:
            if path == output:
                _write_posts(file, study, settings, written)
            else:
                from stream_app.trends.maps import study_layers, write_map

                write_map(file, study_layers(study), bandwidth, say)
    screen = sys.stderr if _STDOUT in outputs else sys.stdout
    _print(study, settings, words, screen)
    if forecast:
        from stream_app.cli.prospects import print_prospects

        print_prospects(study, settings, words, screen)
    if output is None:
        say(words.no_output)


def _check_options(output: Path | None, map_file: Path | None, bandwidth: float | None) -> None:
    if bandwidth and not map_file:
        raise BadParameter("it goes with --map.", param_hint="--bandwidth")
    if output and map_file and output.resolve() == map_file.resolve():
        raise BadParameter("give it another file than --output.", param_hint="--map")
    for option, path in (("--output", output), ("--map", map_file)):
        if path and (path.is_dir() or not path.parent.is_dir()):
            raise BadParameter("name a file in a folder that exists.", param_hint=option)


def _check(documents: list[Document], forecast: bool, map_file: Path | None) -> None:
    """Refuse before the fit, which may take minutes."""
    if forecast and all(document.time is None for document in documents):
        raise BadParameter("no post has a `created_at`.", param_hint="--forecast")
    if map_file and all(document.lat is None for document in documents):
        raise BadParameter("no post has `lat` and `lon`.", param_hint="--map")


def _read(
    inputs: list[Path],
    outputs: list[Path],
    settings: Settings,
    watch: str | None,
    hints: Hints,
    lang: Language,
) -> list[Document]:
    from stream_app.store.database import Store
    from stream_app.store.queries import Queries
    from stream_app.studies.documents import collect, from_files, from_store, is_store

    words = phrases(lang)
    stores = [str(path) for path in inputs if is_store(path)]
    if stores and len(inputs) > 1:
        raise BadParameter("give one store, or only files.", param_hint="INPUT")
    if any(o.exists() and i.exists() and o.samefile(i) for o in outputs for i in inputs):
        raise BadParameter("that file is an input.", param_hint="--output")
    with progress() as show:

        def report(count: int) -> None:
            show(words.reading, count, None, words.posts.format(count))

        if inputs and not stores:
            return collect(from_files(inputs, settings, watch, hints, listener(lang)), report)
        location = stores[0] if stores else settings.db.get_secret_value()
        with Store(location, create=False) as store, store.read() as connection:
            for output in outputs:
                spare(output, store)
            mention_dropped(Queries(connection), settings.calendar(), "posts")
            return collect(from_store(Queries(connection), watch), report)


def _write_posts(file: BinaryIO, study: TopicStudy, settings: Settings, form: str) -> None:
    from stream_app.exports.formats import WRITERS

    local = settings.calendar().local
    rows = (
        (d.id, d.time and local(d.time).isoformat(), d.text, t and t.number, p, t and t.words[:5])
        for d, t, p in study.assignments()
    )
    WRITERS[form](file, _COLUMNS, rows, say)


def _print(study: TopicStudy, settings: Settings, words: Phrases, file: TextIO) -> None:
    from stream_app.cli.tables import print_table

    local, timed = settings.calendar().local, study.fit.curves is not None
    rows = [
        (
            *(str(topic.number), f"{topic.posts:,}", f"{topic.posts / len(study.documents):.1%}"),
            *([f"{local(topic.peak or 0):%Y-%m-%d %H:%M}"] if timed else []),
            " ".join(topic.words),
        )
        for topic in study.topics
    ]
    number, posts, share, peak, top = words.topic_headings
    print_table((number, posts, share, *[peak] * timed, top), rows, file, numeric=(0, 1, 2))
    scores = (f"{name} {score:.3f}" for name, score in study.scores().items() if not isnan(score))
    unplaced = int((study.numbers == 0).sum())
    print("\n" + words.fitted.format(study.model.k, len(study.fitted), unplaced), file=file)
    print(", ".join(scores), file=file)
