"""The `[review]` settings. Every command imports this, so it stays light."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

_Places = Annotated[int, Field(ge=0, le=100)]
_Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=50)]


class ReviewSettings(BaseModel):
    """Once a kind's places for 24 hours are taken, a new item must outrank one that took them."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    complaints: _Places = 2
    grievances: _Places = 1
    reach: _Places = 1
    least_reach: Annotated[int, Field(ge=1)] = 2000
    """Likes, reposts and comments together."""
    wrongs: Annotated[tuple[_Word, ...], Field(max_length=1000)] = ()
    """More words for what people complain of."""
