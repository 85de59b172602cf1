"""How to reach Kafka, for both client libraries. Every command imports this, so it stays light."""

import ssl
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, model_validator

from producers.errors import InputError

_File = Annotated[Path, AfterValidator(Path.expanduser)]


class Broker(BaseModel):
    """With a `username`, clients use SASL. TLS always checks the broker's certificate and name."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    broker: Annotated[str, Field(pattern=r"^[^,/\s]+:\d+(,[^,/\s]+:\d+)*$")] = "127.0.0.1:9092"
    tls: bool | None = None
    """Unset, it is on with any of the files, and with PLAIN, which sends the password as it is."""
    ca_file: _File | None = None
    certificate_file: _File | None = None
    key_file: _File | None = None
    username: Annotated[str, Field(min_length=1)] | None = None
    password: SecretStr | None = None
    mechanism: Literal["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"] = "SCRAM-SHA-512"
    partitions: Annotated[int, Field(ge=1, le=10_000)] = 12
    replicas: Annotated[int, Field(ge=1, le=10)] | None = None

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        if (self.username is None) != (self.password is None):
            raise ValueError("give both `username` and `password`, or neither")
        if self.key_file and not self.certificate_file:
            raise ValueError("`key_file` needs a `certificate_file`")
        if self.tls is False and (self.ca_file or self.certificate_file):
            raise ValueError("certificates need `tls`")
        return self

    def ssl_context(self) -> ssl.SSLContext | None:
        plain = self.username and self.mechanism == "PLAIN"
        if not ((self.ca_file or self.certificate_file or plain) if self.tls is None else self.tls):
            return None
        try:
            context = ssl.create_default_context(cafile=self.ca_file)
            if self.certificate_file:
                context.load_cert_chain(self.certificate_file, self.key_file, password="")
        except OSError as error:
            raise InputError(
                f"Kafka's certificates cannot be read ({error.strerror}); `ca_file`, "
                "`certificate_file` and `key_file` must be PEM files with no passphrase."
            ) from None
        return context

    def client_options(self) -> dict[str, Any]:
        """Give the arguments that every kafka-python client takes."""
        context = self.ssl_context()
        options: dict[str, Any] = {
            "bootstrap_servers": self.broker.split(","),
            "api_version": (2, 3),  # brokers from 2.3 to 4 speak it, and not all answer a probe
            "security_protocol": "SASL_" * bool(self.password)
            + ("SSL" if context else "PLAINTEXT"),
            "ssl_context": context,
        }
        if self.password:
            options["sasl_mechanism"] = self.mechanism
            options["sasl_plain_username"] = self.username
            options["sasl_plain_password"] = self.password.get_secret_value()
        return options
