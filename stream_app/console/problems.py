"""A request that cannot be answered, in words that the reader's language decides."""

from stream_app.console.words import say
from stream_app.errors import ServiceError
from stream_app.wording.printable import printable

_LONGEST_VALUE = 200


class Problem(ServiceError):  # noqa: N818 - the HTTP term
    """`key` names its sentence in the wording."""

    def __init__(self, status: int, key: str, /, **values: object) -> None:
        self.status, self._key = status, key
        self._values = {
            name: printable(value)[:_LONGEST_VALUE] if isinstance(value, str) else value
            for name, value in values.items()
        }
        super().__init__(self.sentence("en"))

    def sentence(self, language: str) -> str:
        return say(language, self._key, **self._values)
