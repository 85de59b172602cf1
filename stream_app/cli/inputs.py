"""The options of every command that reads files of posts, and the one way to open them."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import tzinfo
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import BadParameter, Option

from producers.hints import FIELDS, DateOrder, Hints
from stream_app.cli.terminal import say
from stream_app.cli.wording import language

if TYPE_CHECKING:
    from producers.inputs import Listener, Placed
    from producers.layout import Layout
    from producers.ordering import Replay

_COLUMNS = {"en": "Columns of {}: {}", "zh": "{} 的字段对应：{}"}
_SKIPPED = {"en": "Passed over: {}", "zh": "已跳过：{}"}


def _hints(
    columns: Annotated[
        list[str] | None,
        Option("--map", metavar="FIELD=COLUMN", help="Read a field from this column. Repeatable."),
    ] = None,
    year: Annotated[
        int | None, Option(min=2000, max=2999, metavar="YYYY", help="For dates that have none.")
    ] = None,
    date_order: Annotated[
        DateOrder | None, Option(help="For dates such as 01/02/2024, if the file does not show it.")
    ] = None,
    crawled_at: Annotated[
        str | None, Option(metavar="TIME", help="When times such as 5分钟前 were seen.")
    ] = None,
    source: Annotated[
        str | None, Option(metavar="NAME", help="The platform, if the file does not show it.")
    ] = None,
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="Default: every sheet that holds posts.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="For text that is not UTF-8, GBK or UTF-16.")
    ] = None,
) -> Hints:
    return Hints(
        mapped_columns(columns or ()), year, date_order, crawled_at, source, sheet, encoding
    )


def mapped_columns(pairs: Iterable[str]) -> dict[str, str]:
    mapped = {}
    for pair in pairs:
        field, equals, column = pair.replace("＝", "=").partition("=")
        if not equals or field.strip() not in FIELDS:
            raise BadParameter(
                f"write FIELD=COLUMN, where FIELD is one of {', '.join(FIELDS)}.",
                param_hint="--map",
            )
        mapped[field.strip()] = column.strip()
    return mapped


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reader's options that it lacks, in place of its parameter `hints`."""
    own = inspect.signature(command).parameters
    options = {n: p for n, p in inspect.signature(_hints).parameters.items() if n not in own}

    @wraps(command)
    def wrapper(**given: Any) -> None:
        hints = _hints(**{name: given.pop(name) for name in options if name in given})
        command(hints=hints, **given)

    parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name, parameter in (*own.items(), *options.items())
        if name != "hints"
    ]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


def open_inputs(
    paths: Sequence[Path], hints: Hints, zone: tzinfo, notify: bool = False, lang: str | None = None
) -> Replay:
    """Give the records of files in time order, printing the columns that each is read by."""
    from producers.inputs import InputFiles
    from producers.ordering import Replay

    return Replay(InputFiles(paths, zone, hints, notify, listener(lang)))


def open_rows(paths: Sequence[Path], hints: Hints, lang: str | None = None) -> Iterator[Placed]:
    """Give the rows of files as they stand, with their times unread. A bad row has no text."""
    from producers.inputs import InputFiles

    hints = replace(hints, columns={"created_at": "", **hints.columns})
    return InputFiles(paths, None, hints, listener=listener(lang)).fields(strict=False)


def listener(lang: str | None = None) -> Listener:
    from producers.inputs import Listener

    return Listener(announcer(lang), lambda error: say(_SKIPPED[language(lang)].format(error)))


def announcer(lang: str | None = None) -> Callable[[Layout], None]:
    """Give a function that prints a mapping, once for all the files that share it."""
    shown: set[str] = set()

    def announce(layout: Layout) -> None:
        if (mapping := layout.describe()) and mapping not in shown:
            shown.add(mapping)
            say(_COLUMNS[language(lang)].format(layout.name, mapping))

    return announce
