"""What the rules keep of a watch between batches. A field may be added at the end, with a default.

Times are epoch milliseconds unless they are called minutes.
"""

from msgspec import Struct, field

from models.bursts.kinship import Signature
from models.bursts.scan import Traffic
from models.bursts.voices import Chorus, Voice
from models.concerns.harm import Harm
from stream_app.alerts.bulletins import Bulletin
from stream_app.alerts.severity import Mood
from stream_app.delivery.channel import Rule, Severity
from stream_app.pipeline.clock import Lane


class Story(Struct):
    """An alert that is open, or that has resolved and could still flare up."""

    id: str
    rule: Rule
    subject: str = ""
    severity: Severity = "info"
    events: list[int] = []
    """The live events whose posts are its own."""
    chorus: Chorus = field(default_factory=Chorus)
    moods: list[Mood] = []
    harm: Harm = Harm.NONE
    """The worst that its voices have reported."""
    earliest: list[int] = []
    """The numbers of its first posts."""
    signature: Signature = field(default_factory=Signature)
    heard: int = 0
    usual: float = 0.0
    """Voices an hour, or a surge's negative share, as it stood before the story began."""
    told: int = 0
    """Voices an hour at the last notice."""
    told_at: int = 0
    peak: int = 0
    active_at: int = 0
    resolved_at: int | None = None
    bulletin: Bulletin = field(default_factory=Bulletin)
    born: int | None = None
    """When it first fired. A story from release 0.2.0 has none."""


class Vigil(Struct):
    """All but the events' own choruses, which are many."""

    clock: Lane = field(default_factory=Lane)
    """It follows the fastest partition, because an alert cannot wait for the slowest."""
    held: list[tuple[Voice, int]] = []
    """The voices, with their events, whose leap in time is not yet confirmed."""
    traffic: Traffic = field(default_factory=Traffic)
    terms: dict[str, Chorus] = {}
    stories: list[Story] = []
    surge_explained_at: int = 0
    arrived_at: int | None = None
    """By the wall clock, if the last post came from a live feed."""
