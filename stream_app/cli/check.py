"""`windvane check`."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Exit, Option

from producers.hints import Hints
from stream_app.cli.alert_wording import AlertPhrases, alert_phrases
from stream_app.cli.inputs import reads_files
from stream_app.cli.options import Config, Database, Language, WatchName
from stream_app.cli.preview import preview
from stream_app.cli.terminal import say

if TYPE_CHECKING:
    from stream_app.settings import Settings

_HIDDEN = "**********"
_CREDENTIALS = re.compile(r"(?<=://)[^/?#]*(?=@)")
_VALUES = re.compile(r"([?&#][^=&#]*=)(?!\{\w+\}(?:[&#]|$))[^&#]+")  # but for a template's fields


@reads_files
def check(
    hints: Hints,
    inputs: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE...]", help="Preview the posts of these that match."),
    ] = None,
    query: Annotated[
        str | None, Option(metavar="Q", help="Try this query. Default: the watches' own.")
    ] = None,
    limit: Annotated[int, Option(min=0, metavar="N", help="Print this many matches.")] = 50,
    watch: WatchName = None,
    send_test: Annotated[
        bool, Option("--send-test", help="Send a test message to each channel.")
    ] = False,
    config: Config = None,
    db: Database = None,
    lang: Language = None,
) -> None:
    """Validate and print the settings. Secrets are hidden, and each channel's state follows.

    With files or --query, preview what a query matches instead.
    """
    import tomli_w

    from stream_app.settings import load_settings

    settings, words = load_settings(config, db), alert_phrases(lang)
    if inputs or query is not None or watch:
        if send_test:
            raise BadParameter("it does not go with a preview.", param_hint="--send-test")
        if watch and query is not None:
            raise BadParameter("it does not go with --query.", param_hint="--watch")
        own = {name: settings.queries()[name] for name in settings.watch_names(watch)}
        queries = own if query is None else {"": query}
        return preview(queries, inputs or (), hints, limit, lang)
    if send_test and not settings.channels:
        raise BadParameter("there are no channels; see docs/channels.md.", param_hint="--send-test")
    from stream_app.store.database import store_name  # which a preview need not load

    _validate(settings)
    shown = _without_secrets(settings.model_dump(mode="json", exclude_none=True))
    print(tomli_w.dumps(shown | {"db": store_name(settings.db.get_secret_value())}), flush=True)
    say(words.valid)
    if not settings.channels:
        return say(words.no_channels)
    passed = not send_test or _test(settings, words)
    _show_states(settings, words)
    raise Exit(0 if passed else 1)


def _without_secrets(value: Any) -> Any:
    """Hide what an address may carry: a password, or a key among its parameters."""
    if isinstance(value, dict):
        return {key: _without_secrets(item) for key, item in value.items()}
    if isinstance(value, list):
        return [*map(_without_secrets, value)]
    if isinstance(value, str) and re.match(r"\w+://", value):
        return _VALUES.sub(rf"\1{_HIDDEN}", _CREDENTIALS.sub(_HIDDEN, value))
    return value


def _validate(settings: Settings) -> None:
    """Load what the settings name, as a run would."""
    from stream_app.pipeline.analysis import model_folder, segmenter
    from stream_app.studies.outlines import outlines
    from stream_app.trends.lexicon import lexicon_scorer

    for channel in settings.channels:
        channel.credentials()
    for feed in settings.feeds:
        feed.credentials()
    model_folder(settings).read_manifest()
    if settings.text.model_fields_set:
        segmenter(settings)
    if settings.lexicon.model_fields_set:
        lexicon_scorer(settings.lexicon)
    if settings.console.geojson:
        outlines(settings.console.geojson)


def _test(settings: Settings, words: AlertPhrases) -> bool:
    from stream_app.delivery.sending import send_test

    with ThreadPoolExecutor(len(settings.channels)) as pool:
        outcomes = list(pool.map(lambda c: send_test(c, settings.timezone), settings.channels))
    for channel, outcome in zip(settings.channels, outcomes, strict=True):
        verdict = words.test_passed if outcome.delivered else words.test_failed
        say(verdict.format(channel.name, outcome.error))
    return all(outcome.delivered for outcome in outcomes)


def _show_states(settings: Settings, words: AlertPhrases) -> None:
    from stream_app.errors import NoStoreError
    from stream_app.store.database import Store
    from stream_app.store.outbox import channel_states

    try:
        with Store(settings.db.get_secret_value(), create=False) as store, store.read() as reading:
            states = channel_states(reading)
    except NoStoreError:  # nothing has run yet
        return
    for name, state in states.items():
        say(words.channel.format(name, state))
        if state.last_error and state.last_error_at:
            when = state.last_error_at.astimezone(settings.timezone)
            say("  " + words.last_error.format(state.last_error, when))
        if state.stopped:
            say("  " + words.stopped)
