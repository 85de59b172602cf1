"""The expected failures of this package."""


class InputError(Exception):
    """An input or a broker cannot be used at all. The message names the cause and the mend."""


class RejectError(ValueError):
    """One record is no Post. `cause` is a stable code, and the message never quotes an author."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause


def no_text() -> RejectError:
    return RejectError("no_text", "`text` is missing or empty")


def no_time() -> RejectError:
    return RejectError("no_time", "`created_at` is missing")


def no_object() -> RejectError:
    return RejectError("bad_json", "the record is not a JSON object; write one post a line")


class DamageError(InputError):
    """A file breaks off. What came before the damage is still good."""


class NoPostsError(InputError):
    """A table has no text or no time. Among the files of a folder, it is passed over."""


class AmbiguousTimeError(RejectError):
    """A time could mean several moments. The message names the option that settles it."""

    def __init__(self, detail: str) -> None:
        super().__init__("bad_time", detail)
