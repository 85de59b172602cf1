"""`windvane worker` and `windvane produce`."""

import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Exit, Option

from producers.hints import Hints
from stream_app.cli.inputs import open_inputs, reads_files
from stream_app.cli.live import Every, Follow, LiveInputs, Origins, Stay
from stream_app.cli.options import Broker, Config, Database, Language, Notify, Serve
from stream_app.cli.serve import asked_to_serve
from stream_app.cli.terminal import Show, progress, say

if TYPE_CHECKING:
    from producers.feeds.cursors import Cursors
    from producers.feeds.sink import Sink
    from producers.feeds.supervisor import Supervisor
    from producers.lines import Record
    from producers.ordering import Replay
    from stream_app.cli.wording import Phrases
    from stream_app.settings import KafkaSettings, Settings

_SHOWN_EVERY = 100


def worker(
    role: Annotated[
        Literal["enrich", "track"] | None, Option(help="Take only this role. Default: both.")
    ] = None,
    serve: Serve = None,
    config: Config = None,
    db: Database = None,
    broker: Broker = None,
    lang: Language = None,
) -> None:
    """Monitor posts from Kafka, with Faust, until stopped."""
    from stream_app.cli.wording import phrases
    from stream_app.runtime.logs import start_logging
    from stream_app.runtime.worker import Worker
    from stream_app.settings import load_settings

    start_logging()
    settings = asked_to_serve(load_settings(config, db, broker), serve)
    running = Worker(settings, [role] if role else ["enrich", "track"])
    running.run()
    if role != "enrich":
        say(phrases(lang).counts(running.counts))


@reads_files
def produce(
    hints: Hints,
    inputs: LiveInputs = None,
    follow: Follow = False,
    every: Every = 60,
    spread: Annotated[
        bool,
        Option("--spread", help="Use every partition, so that workers share it. Order is lost."),
    ] = False,
    notify: Notify = False,
    serve: Annotated[bool, Option("--serve", help="Take posts at POST /api/posts.")] = False,
    stay: Stay = None,
    state: Annotated[
        Path, Option(metavar="FILE", help="Where to keep how far live inputs have been read.")
    ] = Path("windvane-cursors.db"),
    config: Config = None,
    broker: Broker = None,
    lang: Language = None,
) -> None:
    """Publish files, oldest post first, live feeds or posts sent over HTTP to Kafka."""
    from producers.feeds.supervisor import Supervisor
    from producers.publisher import publishing
    from producers.topics import BrokerAwayError, ensure_topics
    from stream_app.cli.wording import phrases
    from stream_app.runtime.patience import patiently
    from stream_app.runtime.stopping import interrupt, stopping_gently
    from stream_app.settings import load_settings

    settings, words = load_settings(config, broker=broker), phrases(lang)
    origins, kafka = Origins.of(inputs or (), follow, every, settings), settings.kafka
    serve, zone, topic = (
        serve or bool(stay and not origins.live),
        settings.timezone,
        kafka.inputs[0],
    )
    stays, unread = origins.stays(stay, None, serve), bool(origins.files)
    replay = open_inputs(origins.files, hints, zone, notify, lang) if origins.files else None
    publisher = None
    with stopping_gently(interrupt) as signals, suppress(KeyboardInterrupt), ExitStack() as stack:
        sources = []
        if origins.live:
            cursors = stack.enter_context(_cursors(state, kafka))
            sources = origins.sources(cursors, hints, zone, notify, not stays, lang)
        if stays:
            patiently(lambda: ensure_topics(kafka, [topic]), (BrokerAwayError,))
        publisher = stack.enter_context(publishing(kafka, topic, zone, spread))
        supervisor = Supervisor(sources, publisher, once=not stays)
        url = stack.enter_context(_taking_posts(settings, supervisor, publisher)) if serve else None
        stack.callback(supervisor.stop)
        if replay:
            with progress() as show:
                publisher.publish(_shown(replay, show, words))
            unread = False
        if stays:
            say(words.listening(origins, url))
        supervisor.run()
    say(words.published.format(publisher.confirmed if publisher else 0, topic))
    if replay and unread and not (replay.endless and signal.SIGTERM in signals):
        raise Exit(130)


@contextmanager
def _cursors(state: Path, kafka: KafkaSettings) -> Iterator[Cursors]:
    """Keep them as `run` does, in a store that holds nothing else."""
    from producers.feeds.cursors import cursor_name
    from stream_app.store.cursors import StoredCursors
    from stream_app.store.database import Store

    with Store(str(state)) as store:
        yield StoredCursors(store, cursor_name(sorted(kafka.broker.split(",")), kafka.inputs[0]))


@contextmanager
def _taking_posts(settings: Settings, supervisor: Supervisor, sink: Sink) -> Iterator[str | None]:
    from stream_app.monitoring.feeds import FeedCollector
    from stream_app.monitoring.pulse import Pulse
    from stream_app.monitoring.server import serving

    pulse = Pulse()
    pulse.registry.register(FeedCollector(supervisor.failures))
    with serving(asked_to_serve(settings, True), pulse, None, sink) as url:
        say(f"Serving at {url}/api/posts")
        yield url


def _shown(replay: Replay, show: Show, words: Phrases) -> Iterator[Record]:
    for count, record in enumerate(replay, 1):
        if count % _SHOWN_EVERY == 0:
            show(words.reading, count, replay.count, words.posts.format(count))
        yield record
