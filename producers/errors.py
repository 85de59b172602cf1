"""The expected failures of this package."""


class InputError(Exception):
    """An input or a broker cannot be used at all. The message names the cause and the mend."""


class RejectError(ValueError):
    """One record is no Post. `cause` is a stable code, and the message never quotes an author."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause
