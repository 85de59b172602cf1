"""What every request may say: its watch, its period and its language."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import Depends, Query, Request
from pydantic import BeforeValidator

from stream_app.console.words import Language

Preset = Literal["4h", "24h", "3d", "7d", "30d", "all"]

HOURS: dict[Preset, int] = {"4h": 4, "24h": 24, "3d": 72, "7d": 168, "30d": 720}
LANGUAGE_COOKIE = "windvane_language"


@dataclass(frozen=True)
class Asked:
    """With no `watch`, the one that `subject` is an id in is meant, or else the first."""

    watch: str | None = None
    period: Preset | None = None
    start: datetime | None = None
    end: datetime | None = None
    language: Language = "en"
    subject: str = ""
    hourly: bool = False
    """Whether to widen the period to whole hours, which is all that roll-ups can count."""


def language_of(request: Request) -> Language:
    """Go by the address, then by the reader's last choice, then by the browser's languages."""
    accepted = request.headers.get("accept-language", "").lower().split(",")
    wishes = request.query_params.get("lang"), request.cookies.get(LANGUAGE_COOKIE)
    known = (w for w in (*wishes, *(a.strip()[:2] for a in accepted)) if w in ("en", "zh"))
    return "zh" if next(known, None) == "zh" else "en"


def _unless_blank(value: Any) -> Any:
    return None if value == "" else value


Blankable = BeforeValidator(_unless_blank)
"""Reads a form's empty field as one that was not given."""

_Moment = Annotated[datetime | None, Blankable]


async def _asked(
    request: Request,
    watch: Annotated[str | None, Query(max_length=64, description="Default: the first.")] = None,
    period: Annotated[
        Preset | None, Blankable, Query(description="Whole hours, back from the data's time.")
    ] = None,
    start: Annotated[_Moment, Query(description="With no offset, in the store's zone.")] = None,
    end: Annotated[_Moment, Query(description="The first moment that is left out.")] = None,
    lang: Annotated[Language | None, Query(description="Default: `Accept-Language`.")] = None,
) -> Asked:
    subject = next(iter(request.path_params.values()), request.query_params.get("event", ""))
    return Asked(watch or None, period, start, end, lang or language_of(request), str(subject))


Asking = Annotated[Asked, Depends(_asked)]
