"""The `[[feeds]]` settings. Every command imports this, so it stays light."""

import os
import re
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator, model_validator

from producers.addresses import is_url
from producers.errors import InputError
from producers.hints import FIELDS

_Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,99}$")]
_Name = Annotated[str, Field(min_length=1, max_length=200)]
_HEADER_NAME, _HEADER_VALUE = re.compile(r"[A-Za-z0-9_.-]+"), re.compile(r"[!-~]([ -~]*[!-~])?")


class Feed(BaseModel):
    """An address to poll. Whether it is RSS, Atom or JSON is read from each answer."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    name: Annotated[str, Field(pattern=r"^[\w.:#-]{1,80}$")]
    url: SecretStr | None = None
    url_env: _Variable | None = None
    headers: dict[str, SecretStr] = {}
    headers_env: dict[str, _Variable] = {}
    every_seconds: Annotated[float, Field(ge=0.1, le=86_400)] = 60
    timeout_seconds: Annotated[float, Field(ge=0.1, le=600)] = 30
    source: Annotated[str, Field(min_length=1, max_length=64)] | None = None
    items: _Name | None = None
    """The dotted path to a JSON answer's list of posts."""
    map: dict[str, _Name] = {}
    """Each field of a post, and its dotted path in an item."""
    html: bool | None = None
    """Whether a JSON item's text is HTML. Unset, it is if it has a tag or an entity."""
    next: _Name | None = None
    """The dotted path to the next page's address or, with `page_parameter`, its token."""
    page_parameter: _Name | None = None
    offset_parameter: _Name | None = None
    most_pages: Annotated[int, Field(ge=1, le=1000)] = 20

    @field_validator("map")
    @classmethod
    def _fields_exist(cls, paths: dict[str, str]) -> dict[str, str]:
        if unknown := paths.keys() - set(FIELDS):
            raise ValueError(f"a post has no field `{min(unknown)}`")
        return paths

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        if (self.url is None) == (self.url_env is None):
            raise ValueError("give either `url` or `url_env`")
        if self.offset_parameter and (self.page_parameter or self.next):
            raise ValueError("`offset_parameter` goes with neither `page_parameter` nor `next`")
        if not all(map(_HEADER_NAME.fullmatch, [*self.headers, *self.headers_env])):
            raise ValueError("a header's name must be letters, digits and hyphens")
        if fault := _fault(self._written_url(), self._written_headers()):
            raise ValueError(fault)
        return self

    def credentials(self) -> tuple[str, dict[str, str]]:
        """Give the URL and the headers. Raises InputError if a variable is unset or wrong.

        Variables are read only here, so that commands which poll nothing do not need them.
        """
        url = self._written_url() or self._variable("url_env", self.url_env or "")
        headers = self._written_headers() | {
            name: self._variable("headers_env", variable)
            for name, variable in self.headers_env.items()
        }
        if fault := _fault(url, headers):
            raise InputError(f"The feed `{self.name}` is wrong: {fault}.")
        return url, headers

    def _written_url(self) -> str | None:
        return None if self.url is None else self.url.get_secret_value()

    def _written_headers(self) -> dict[str, str]:
        return {name: value.get_secret_value() for name, value in self.headers.items()}

    def _variable(self, key: str, variable: str) -> str:
        if found := os.environ.get(variable, "").strip():
            return found
        # Not named, in case the secret itself was pasted where the name belongs.
        raise InputError(f"Set each variable that `{key}` of the feed `{self.name}` names.")


def _fault(url: str | None, headers: dict[str, str]) -> str | None:
    if url is not None and not is_url(url):
        return "the URL must be a whole http:// or https:// address"
    if not all(map(_HEADER_VALUE.fullmatch, headers.values())):
        return "a header's value must be one line of ASCII"
    return None
