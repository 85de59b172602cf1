"""What every live source needs to know to read its posts."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import tzinfo

from producers.hints import Hints
from producers.layout import Layout
from producers.lines import Mode


@dataclass(frozen=True)
class Reading:
    hints: Hints
    zone: tzinfo
    history: Mode
    """The mode of what a source held when it was first read."""
    announce: Callable[[Layout], None]
    """Tells the user of a mapping."""
