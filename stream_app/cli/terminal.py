"""Messages and progress on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from stream_app.wording.printable import printable

_LOG_SECONDS = 10

Show = Callable[[str, float, float | None, str], None]
"""Takes a task's name, the work done, the work in all if known, and a note."""


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


@contextmanager
def progress() -> Iterator[Show]:
    """Draw bars on a terminal; elsewhere, log a line every few seconds."""
    if not sys.stderr.isatty():
        logged = time.monotonic()

        def log(task: str, done: float, total: float | None, note: str) -> None:
            nonlocal logged
            if time.monotonic() - logged >= _LOG_SECONDS:
                logged = time.monotonic()
                say(" ".join(filter(None, [task, f"{done / total:.0%}" if total else "", note])))

        yield log
        return

    from rich.console import Console
    from rich.progress import Progress, TaskID, TextColumn

    columns = (*Progress.get_default_columns(), TextColumn("{task.fields[note]}", markup=False))
    tasks: dict[str, TaskID] = {}
    with Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=4
    ) as bars:

        def draw(task: str, done: float, total: float | None, note: str) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(task, total=total, note=note)
            bars.update(tasks[task], completed=done, total=total, note=note)

        yield draw
