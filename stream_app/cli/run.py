"""`windvane run` and `windvane demo`."""

from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from stream_app.cli.options import Config, Database, Inputs, Language, Notify, Serve, WatchName
from stream_app.cli.serve import asked_to_serve
from stream_app.cli.terminal import progress, say

if TYPE_CHECKING:
    from producers.lines import Record
    from stream_app.settings import Settings

_SENDING_SECONDS = 60


def run(
    inputs: Inputs,
    notify: Notify = False,
    serve: Serve = None,
    config: Config = None,
    db: Database = None,
    watch: WatchName = None,
    lang: Language = None,
) -> None:
    """Monitor files or standard input, with no broker. Nothing is ever stored twice."""
    from producers.lines import InputFiles
    from producers.ordering import Replay
    from stream_app.settings import load_settings

    settings = asked_to_serve(load_settings(config, db), serve)
    files = InputFiles(inputs, notify)
    replay = Replay(files, settings.timezone)
    _monitor(replay, lambda: replay.count, settings, watch, lang, replay.endless, files.audible)


def demo(
    db: Annotated[str, Option("--db", help="Where to store the demo.")] = "windvane-demo.db",
    serve: Serve = None,
    config: Config = None,
    lang: Language = None,
) -> None:
    """Play a synthetic scenario: three days of a fictional typhoon."""
    from producers.demo.scenario import records
    from stream_app.cli.wording import phrases
    from stream_app.settings import load_settings

    posts, words = records(), phrases(lang)
    say(words.demo)
    settings = asked_to_serve(load_settings(config, db), serve)
    _monitor(posts, lambda: len(posts), settings, None, lang)
    say(words.next_step.format(db=Path(db) if "://" not in db else "URL"))


def _monitor(
    records: Iterable["Record"],
    total: Callable[[], int | None],
    settings: "Settings",
    watch: str | None,
    lang: Language,
    endless: bool = False,
    sends: bool = False,
) -> None:
    from stream_app.cli.alert_wording import alert_phrases
    from stream_app.cli.report import print_report
    from stream_app.cli.wording import phrases
    from stream_app.delivery.dispatcher import Dispatcher
    from stream_app.monitoring.server import serving
    from stream_app.runtime.embedded import EmbeddedRun
    from stream_app.store.database import Store

    names, words = settings.watch_names(watch), phrases(lang)
    with Store(settings.db.get_secret_value()) as store:
        monitor = EmbeddedRun(store, settings)
        sending = settings if sends else settings.model_copy(update={"channels": ()})
        try:
            with (
                serving(settings, monitor.pulse, store) as url,
                Dispatcher(store, sending) as dispatcher,
                progress() as show,
            ):
                if url:
                    say(f"Serving at {url}/metrics")
                with closing(monitor.run(records, endless)) as commits:
                    for counts in commits:
                        show(words.reading, counts.read, total(), words.posts.format(counts.read))
                jobs = 0
                for waiting in monitor.finish():
                    jobs = max(jobs, waiting)
                    show(words.summarising, jobs - waiting, jobs, "")
                unsent = dispatcher.drain(_SENDING_SECONDS)
        except KeyboardInterrupt:
            say(f"{words.counts(monitor.counts)} {words.stopped}")
            raise Exit(130) from None
        except Exception:
            if monitor.counts.read:
                say(words.counts(monitor.counts))
            raise
        print_report(store, monitor, names, settings.calendar(), lang)
    if unsent:
        say(alert_phrases(lang).waiting.format(unsent))
    elif settings.channels and not sends:
        say(alert_phrases(lang).unsent)
    if monitor.counts.rejected == monitor.counts.read > 0:
        raise Exit(1)
