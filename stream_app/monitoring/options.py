"""The `[http]` settings. Every command imports this, so it stays light."""

from pydantic import BaseModel, ConfigDict


class HttpSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)
