"""A channel's settings. Every command imports this, so it stays light."""

import os
import re
from datetime import datetime, time
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, model_validator

from producers.addresses import is_url
from stream_app.errors import ServiceError

Kind = Literal["webhook", "dingtalk", "wecom", "feishu", "slack", "alertmanager"]
Rule = Literal["burst", "negative-surge", "sensitive-focus", "term", "forecast", "silence"]
Severity = Literal["info", "warning", "critical"]
SEVERITIES: tuple[Severity, ...] = ("info", "warning", "critical")

_Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,99}$")]
_HOURS = re.compile(r"(\d\d:\d\d) ?[-–] ?(\d\d:\d\d)")
_BASE64 = "[A-Za-z0-9+/]"
_WEBHOOK_SECRET = re.compile(f"(whsec_)?({_BASE64}{{4}})+({_BASE64}{{2,3}}={{0,2}})?")


def _span(hours: str) -> tuple[time, time]:
    if not (match := _HOURS.fullmatch(hours)) or match[1] == match[2]:
        raise ValueError("write two different times, as in 22:00-07:00")
    start, end = (time.fromisoformat(part.replace("24:00", "00:00")) for part in match.groups())
    return start, end


def _is_a_span(hours: str) -> str:
    _span(hours)
    return hours


class Channel(BaseModel):
    """Where messages go, and which ones. Without `watches` or `rules`, it takes them all."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    name: Annotated[str, Field(pattern=r"^[\w-]{1,64}$")]
    kind: Kind
    url: SecretStr | None = None
    url_env: _Variable | None = None
    secret: SecretStr | None = None
    secret_env: _Variable | None = None
    lang: Literal["en", "zh"] = "en"
    watches: tuple[str, ...] | None = None
    rules: tuple[Rule, ...] | None = None
    least_severity: Severity = "warning"
    summaries: tuple[Literal["window", "day"], ...] = ()
    quiet_hours: Annotated[str, AfterValidator(_is_a_span)] | None = None

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        if (self.url is None) == (self.url_env is None):
            raise ValueError("give either `url` or `url_env`")
        if self.secret is not None and self.secret_env:
            raise ValueError("give `secret` or `secret_env`, not both")
        if self.kind in ("wecom", "slack") and (self.secret or self.secret_env):
            raise ValueError(f"{self.kind} takes no `secret`: its URL is the secret")
        if self.kind == "alertmanager" and self.summaries:
            raise ValueError("alertmanager takes no `summaries`")
        if fault := self._fault(self._read(self.url, None), self._read(self.secret, None)):
            raise ValueError(fault)
        return self

    def credentials(self) -> tuple[str, str | None]:
        """Give the URL and the secret. Raises ServiceError if a variable is unset or wrong.

        Variables are read only here, so that commands which send nothing do not need them.
        """
        url, secret = self._read(self.url, self.url_env), self._read(self.secret, self.secret_env)
        if fault := self._fault(url, secret):
            raise ServiceError(f"The channel `{self.name}` is wrong: {fault}.")
        return url or "", secret

    def is_quiet(self, local: datetime) -> bool:
        if self.quiet_hours is None:
            return False
        start, end = _span(self.quiet_hours)
        if start < end:
            return start <= local.time() < end
        return not end <= local.time() < start

    def _read(self, value: SecretStr | None, variable: str | None) -> str | None:
        if variable is None:
            return None if value is None else value.get_secret_value()
        if found := os.environ.get(variable, "").strip():
            return found
        # Not named, in case the secret itself was pasted where the name belongs.
        key = "url_env" if variable == self.url_env else "secret_env"
        raise ServiceError(f"Set the variable that `{key}` of the channel `{self.name}` names.")

    def _fault(self, url: str | None, secret: str | None) -> str | None:
        if url is not None and not is_url(url):
            return "the URL must be a whole http:// or https:// address"
        if secret is None:
            return None
        if not re.fullmatch("[!-~]+", secret):
            return "the secret must be ASCII, with no spaces"
        if self.kind == "webhook" and not _WEBHOOK_SECRET.fullmatch(secret):
            return "a webhook's secret must be base64, with or without whsec_ before it"
        return None
