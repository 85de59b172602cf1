"""`windvane worker` and `windvane produce`."""

from typing import Annotated, Literal

from typer import Option

from stream_app.cli.options import Broker, Config, Database, Inputs, Language
from stream_app.cli.terminal import progress, say


def worker(
    role: Annotated[
        Literal["enrich", "track"] | None, Option(help="Take only this role. Default: both.")
    ] = None,
    config: Config = None,
    db: Database = None,
    broker: Broker = None,
    lang: Language = None,
) -> None:
    """Monitor posts from Kafka, with Faust, until stopped."""
    import asyncio
    import logging

    from stream_app.cli.wording import phrases
    from stream_app.runtime.worker import Worker
    from stream_app.settings import load_settings

    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("windvane").setLevel(logging.INFO)
    logging.getLogger("kafka").setLevel(logging.CRITICAL)  # its errors are raised as well
    running = Worker(load_settings(config, db, broker), [role] if role else ["enrich", "track"])
    asyncio.run(running.run())
    if role != "enrich":
        say(phrases(lang).counts(running.counts))


def produce(
    inputs: Inputs,
    spread: Annotated[
        bool,
        Option("--spread", help="Use every partition, so that workers share it. Order is lost."),
    ] = False,
    config: Config = None,
    broker: Broker = None,
    lang: Language = None,
) -> None:
    """Publish files or standard input to Kafka, in order."""
    from producers.lines import InputFiles
    from producers.publisher import publish
    from stream_app.cli.wording import phrases
    from stream_app.settings import load_settings

    files, words = InputFiles(inputs), phrases(lang)
    kafka, count = load_settings(config, broker=broker).kafka, 0
    with progress() as show:
        for count in publish(files, kafka.broker, kafka.posts_topic, spread):
            show(words.reading, files.position, files.size, words.posts.format(count))
    say(words.published.format(count, kafka.posts_topic))
