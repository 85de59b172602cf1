"""`windvane report`."""

import re
from typing import Annotated, Literal

from typer import BadParameter, Option

from stream_app.cli.options import Config, Database, Language, Output, WatchName, moment
from stream_app.cli.output import opened, spare
from stream_app.cli.terminal import say
from stream_app.cli.wording import language

_BY_SUFFIX = {".html": "html", ".htm": "html", ".md": "markdown", ".markdown": "markdown"}


def report(
    event: Annotated[
        str | None, Option(metavar="ID", help="Report on this event. Default: on a period.")
    ] = None,
    period: Annotated[
        Literal["4h", "24h", "3d", "7d", "30d", "all"] | None,
        Option(help="Back from the latest post, or from --to. Default: 7d, or an event's life."),
    ] = None,
    start: Annotated[str | None, Option("--from", metavar="TIME", help="Start here.")] = None,
    end: Annotated[str | None, Option("--to", metavar="TIME", help="Stop before this.")] = None,
    form: Annotated[
        Literal["html", "markdown", "md"] | None,
        Option("--format", help="Default: by the output's name, or else Markdown."),
    ] = None,
    link: Annotated[
        str | None, Option(metavar="URL", help="Link numbers and charts to the console here.")
    ] = None,
    output: Output = None,
    config: Config = None,
    db: Database = None,
    watch: WatchName = None,
    lang: Language = None,
) -> None:
    """Write a briefing on a period or an event: one printable HTML file, or Markdown."""
    named = output is not None and str(output) != "-"
    chosen = form or (_BY_SUFFIX.get(output.suffix.lower()) if output and named else "markdown")
    if not chosen:
        raise BadParameter("name a .html or .md file; a browser prints to PDF.", param_hint="-o")
    if period and start:
        raise BadParameter("it does not go with --from.", param_hint="--period")
    if link and not re.fullmatch(r"https?://[^\s?#<>|\\]+", link):
        raise BadParameter("give the console's http(s) address.", param_hint="--link")

    from stream_app.console import reports
    from stream_app.console.asking import Asked
    from stream_app.console.desk import Desk
    from stream_app.console.report_markdown import report_markdown
    from stream_app.console.report_page import report_page
    from stream_app.console.ui import Ui
    from stream_app.settings import load_settings
    from stream_app.store.database import Store

    settings = load_settings(config, db)
    first, after = (
        moment(start, "--from", settings.timezone),
        moment(end, "--to", settings.timezone),
    )
    spoken: Literal["en", "zh"] = "zh" if language(lang) == "zh" else "en"
    asked = Asked(watch, period, first, after, spoken, event or "", hourly=True)
    with (
        Store(settings.db.get_secret_value(), create=False) as store,
        Desk(store, settings).reading(asked, "all") as scope,
    ):
        spare(output, store)
        if not event:
            scope.queries.only_watch(watch)
        made = reports.report(scope, event or "")
        ui = Ui.of(reports.narrowed(scope, made), link and link.rstrip("/"))
        text = (report_page if chosen == "html" else report_markdown)(ui, made)
    with opened(output) as file:
        file.write(text.encode())
    if named:
        span = ui.span(made.start, made.end, True)
        say(ui.t("report.written", file=output, span=span, n=made.counts.posts))
