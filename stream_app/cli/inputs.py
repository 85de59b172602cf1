"""The options of every command that reads files of posts, and the one way to open them."""

import inspect
from collections.abc import Callable, Sequence
from datetime import tzinfo
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import BadParameter, Option

from producers.hints import FIELDS, DateOrder, Hints

if TYPE_CHECKING:
    from producers.ordering import Replay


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
    mapped = {}
    for pair in columns or ():
        field, equals, column = pair.replace("＝", "=").partition("=")
        if not equals or field.strip() not in FIELDS:
            raise BadParameter(
                f"write FIELD=COLUMN, where FIELD is one of {', '.join(FIELDS)}.",
                param_hint="--map",
            )
        mapped[field.strip()] = column.strip()
    return Hints(mapped, year, date_order, crawled_at, source, sheet, encoding)


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reader's options in place of its parameter `hints`."""
    options, own = inspect.signature(_hints).parameters, inspect.signature(command).parameters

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
) -> "Replay":
    """Give the records of files in time order, printing the columns that each is read by."""
    from producers.lines import InputFiles
    from producers.ordering import Replay

    files = InputFiles(paths, notify)
    replay = Replay(files, zone)
    replay.audible = files.audible
    return replay
