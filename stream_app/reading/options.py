"""The `[reading]` settings. Every command imports this, so it stays light."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

_Words = Annotated[
    tuple[Annotated[str, Field(pattern=r"^\S.{0,38}\S$")], ...], Field(max_length=2000)
]


class ReadingSettings(BaseModel):
    """docs/reading.md says what each does. The lists add to the bundled ones."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    news_words: _Words = ()
    promotion_words: _Words = ()
    officials: _Words = ()
    people: _Words = ()
