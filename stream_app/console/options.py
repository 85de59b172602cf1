"""The `[console]` settings. Every command imports this, so it stays light."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict


class ConsoleSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    geojson: Annotated[Path, AfterValidator(Path.expanduser)] | None = None
    """The lines to draw under the density map."""
