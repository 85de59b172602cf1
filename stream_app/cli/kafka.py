"""`windvane worker` and `windvane produce`."""

from typing import Annotated, Literal

from typer import Option

from stream_app.cli.options import Broker, Config, Database, Inputs, Language, Notify, Serve
from stream_app.cli.serve import asked_to_serve
from stream_app.cli.terminal import progress, say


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


def produce(
    inputs: Inputs,
    spread: Annotated[
        bool,
        Option("--spread", help="Use every partition, so that workers share it. Order is lost."),
    ] = False,
    notify: Notify = False,
    config: Config = None,
    broker: Broker = None,
    lang: Language = None,
) -> None:
    """Publish files, oldest post first, or standard input to Kafka."""
    from producers.lines import InputFiles
    from producers.ordering import Replay
    from producers.publisher import publishing
    from stream_app.cli.wording import phrases
    from stream_app.settings import load_settings

    settings, words, count = load_settings(config, broker=broker), phrases(lang), 0
    replay, kafka = Replay(InputFiles(inputs, notify), settings.timezone), settings.kafka
    with publishing(kafka, kafka.inputs[0], settings.timezone, spread) as publisher:
        publisher.publish(replay)
    count = publisher.confirmed
    say(words.published.format(count, kafka.inputs[0]))
