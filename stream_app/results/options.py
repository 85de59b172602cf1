"""The `[results]` settings. Every command imports this, so it stays light."""

from pydantic import BaseModel, ConfigDict


class ResultSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def topics(self) -> dict[str, str]:
        """Give the topic of each kind of result that is published."""
        return {}
