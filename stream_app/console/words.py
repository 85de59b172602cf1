"""What the console says. Each file in `wording/` maps a key to its English and its Chinese."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from stream_app.wording.plurals import Counting

Language = Literal["en", "zh"]

FOLDER = Path(__file__).with_name("wording")


def say(language: str, key: str, /, **values: object) -> str:
    """Give the text of `AREA.NAME`. It is plain text, so a page escapes its values."""
    area, _, name = key.partition(".")
    text = wording(area)[name][language == "zh"]
    return (Counting(text) if ":#" in text else text).format(**values)


@cache
def wording(area: str) -> dict[str, list[str]]:
    return tomllib.loads((FOLDER / f"{area}.toml").read_text(encoding="utf-8"))
