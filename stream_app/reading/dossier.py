"""What is kept of a live event between batches. A field may be added at the end, with a default."""

from msgspec import Struct, field

from models.events.angles import Gist, Vocabulary
from models.events.tolls import Report, Tally
from stream_app.reading.records import Finding

WATCH = 0
"""In place of an event, for what is kept of the whole watch."""
A_POST = 100
"""The most developments of one post, so that an id is the post's number and a place."""


class News(Struct, frozen=True, array_like=True):
    """A row of `developments`. It was recognised at post `found`, and began with post `first`."""

    id: int
    event: int
    found: int
    first: int
    at: int
    start: int
    end: int
    finding: Finding


class Angle(Struct, array_like=True):
    development: int
    marks: tuple[str, ...]
    shared: tuple[str, ...]
    """Its marks, and the other new words of its first posts."""
    first: int
    gist: Gist


class Thread(Struct, array_like=True):
    """The posts that name a stake or cite an authority, until they make a development."""

    reports: list[Report] = []
    development: int = 0


class Dossier(Struct, array_like=True):
    """An event of one post has none, unless that post gives a figure or names a stake."""

    opening: list[int] = []
    """The numbers of its first posts, without copies and promotion."""
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    angles: list[Angle] = []
    """From the longest unheard."""
    tallies: dict[str, Tally] = {}
    """By the figure's kind, a space, and its group's key."""
    groups: dict[str, tuple[str, str | None]] = {}
    """For each group's key: how it was last written, and the stake that it is."""
    threads: dict[str, Thread] = {}
    harmless: bool = False
    """Whether its opening reports no harm. Then a lone post that does has likely strayed in."""
    gist: Gist = field(default_factory=Gist)
    """The opening's."""
    superseded: list[str] = []
    """Only in that of `WATCH`: the figures lately replaced in any event, with their authorities."""


def bounded[Kept](ours: dict[str, Kept], theirs: dict[str, Kept], most: int) -> dict[str, Kept]:
    """Add their entries to ours, while there is room."""
    new = [(name, value) for name, value in theirs.items() if name not in ours]
    return ours | dict(new[: max(most - len(ours), 0)])
