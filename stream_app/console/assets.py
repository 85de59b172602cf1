"""The style sheet, the script and the icon."""

from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).with_name("static")


class Asset(NamedTuple):
    text: str
    media_type: str


@cache
def stylesheet() -> str:
    """Join the shell's rules and each area's."""
    files = sorted(_FOLDER.glob("*.css"), key=lambda file: (file.stem != "console", file.stem))
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


@cache
def assets() -> dict[str, Asset]:
    files = {"console.js": "text/javascript", "icon.svg": "image/svg+xml"}
    return {"console.css": Asset(stylesheet(), "text/css")} | {
        name: Asset((_FOLDER / name).read_text(encoding="utf-8"), kind)
        for name, kind in files.items()
    }


@cache
def asset_url(name: str) -> str:
    """Give an address that changes with the content, so that a browser may keep it for good."""
    return f"/static/{name}?v={sha256(assets()[name].text.encode()).hexdigest()[:10]}"
