"""A poll that failed."""


class FeedError(Exception):
    """The message completes "The feed `name` ...", and quotes no URL, header or answer.

    A `lasting` failure will not pass by itself. `wait` is the pause that the server asked for.
    """

    def __init__(self, cause: str, lasting: bool = False, wait: float = 0) -> None:
        super().__init__(cause)
        self.lasting, self.wait = lasting, wait


class NoPageError(FeedError):
    """Many servers answer so when asked for a page past their last."""
