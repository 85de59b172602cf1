"""The `[review]` settings. Every command imports this, so it stays light."""

from pydantic import BaseModel, ConfigDict


class ReviewSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
