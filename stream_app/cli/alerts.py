"""`windvane ack` and `windvane mute`."""

from typing import Annotated

from typer import Argument, Option

from stream_app.cli.alert_wording import alert_phrases
from stream_app.cli.options import Config, Database, Language
from stream_app.cli.terminal import say
from stream_app.cli.writing import writing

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

    with writing(config, db) as connection:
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

    with writing(config, db) as connection:
        for alert in alerts:
            answers.mute(connection, alert, hours, undo)
    words = alert_phrases(lang)
    say((words.undone if undo else words.muted).format(", ".join(alerts)))
