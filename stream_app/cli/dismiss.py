"""`windvane dismiss`."""

from typing import Annotated

from typer import Argument, Option

from stream_app.cli.options import Config, Database, Language
from stream_app.cli.terminal import say
from stream_app.cli.wording import language
from stream_app.cli.writing import writing

_DONE = {
    "en": ("Dismissed: {}.", "Back on the list: {}."),
    "zh": ("已移出待查看列表：{}。", "已放回待查看列表：{}。"),
}


def dismiss(
    items: Annotated[list[str], Argument(metavar="ITEM...", help="Ids, such as all-r314.")],
    undo: Annotated[bool, Option("--undo", help="Put them back.")] = False,
    config: Config = None,
    db: Database = None,
    lang: Language = None,
) -> None:
    """Take items off the list of what needs a look."""
    from stream_app.review import listing

    with writing(config, db) as connection:
        for item in items:
            listing.dismiss(connection, item, undo)
    say(_DONE[language(lang)][undo].format(", ".join(items)))
