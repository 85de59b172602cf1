"""The expected failures of this package."""


class InputError(Exception):
    """An input or a broker cannot be used at all. The message names the cause and the mend."""


class RejectError(ValueError):
    """One record is no Post. `cause` is a stable code, and the message never quotes an author."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause


class DamageError(InputError):
    """A file breaks off. What came before the damage is still good."""


class NoPostsError(InputError):
    """A table has no text or no time. Among the files of a folder, it is passed over."""


class AmbiguousTimeError(RejectError):
    """A time could mean several moments. The message names the option that settles it."""

    def __init__(self, detail: str) -> None:
        super().__init__("bad_time", detail)
