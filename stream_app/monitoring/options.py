"""The `[http]` settings. Every command imports this, so it stays light."""

from ipaddress import ip_address
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator

DEFAULT_ADDRESS = "127.0.0.1:8750"


class HttpSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    address: Annotated[str, Field(pattern=r"^([\w.-]+|\[[0-9A-Fa-f:.]+\]):[0-9]{1,5}$")] | None = (
        None
    )
    serve: bool | None = None
    """Whether `run` and `worker` listen. Unset, they do if there is an `address`."""
    token: Annotated[SecretStr, Field(min_length=16)] | None = None
    stall_seconds: Annotated[float, Field(ge=1, le=86_400)] = 300
    store_metrics: bool = True
    top_events: Annotated[int, Field(ge=0, le=50)] = 10
    ranking_seconds: Annotated[float, Field(ge=1, le=86_400)] = 60

    @field_validator("address")
    @classmethod
    def _port_exists(cls, address: str | None) -> str | None:
        if address and int(address.rpartition(":")[2]) > 65_535:
            raise ValueError("the port must be at most 65535")
        return address

    @property
    def wanted(self) -> bool:
        return self.address is not None if self.serve is None else self.serve

    def endpoint(self) -> tuple[str, int]:
        host, _, port = (self.address or DEFAULT_ADDRESS).rpartition(":")
        return host.strip("[]"), int(port)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
