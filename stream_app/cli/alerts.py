"""`windvane ack` and `windvane mute`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from stream_app.cli.alert_wording import alert_phrases
from stream_app.cli.options import Config, Database, Language
from stream_app.cli.terminal import say

if TYPE_CHECKING:
    from stream_app.store.outbox import Transaction

Alerts = Annotated[list[str], Argument(metavar="ALERT...", help="Ids, such as all-burst-3141.")]
Undo = Annotated[bool, Option("--undo", help="Take it back.")]


def ack(
    alerts: Alerts,
    undo: Undo = False,
    config: Config = None,
    db: Database = None,
    lang: Language = None,
) -> None:
    """Acknowledge alerts. Mere growth is no longer sent; a graver turn and the end still are."""
    from stream_app.alerts.answers import acknowledge

    with _writing(config, db) as connection:
        for alert in alerts:
            acknowledge(connection, alert, undo)
    words = alert_phrases(lang)
    say((words.undone if undo else words.acknowledged).format(", ".join(alerts)))


def mute(
    alerts: Alerts,
    hours: Annotated[
        float | None, Option(min=0.001, max=100_000, help="How long. Default: for good.")
    ] = None,
    undo: Undo = False,
    config: Config = None,
    db: Database = None,
    lang: Language = None,
) -> None:
    """Mute alerts. Only a turn to critical and the end are still sent."""
    from stream_app.alerts import answers

    with _writing(config, db) as connection:
        for alert in alerts:
            answers.mute(connection, alert, hours, undo)
    words = alert_phrases(lang)
    say((words.undone if undo else words.muted).format(", ".join(alerts)))


@contextmanager
def _writing(config: Config, db: Database) -> Iterator["Transaction"]:
    from stream_app.settings import load_settings
    from stream_app.store.database import Store

    location = load_settings(config, db).db.get_secret_value()
    with Store(location, create=False) as store, store.write() as connection:
        yield connection
