"""How grave a story is, by what its latest voices report and how they feel."""

from collections.abc import Sequence

from models.concerns.harm import Harm
from stream_app.alerts.reasons import say
from stream_app.alerts.record import Words
from stream_app.delivery.channel import Severity

MOODS = 30
"""The latest voices that count."""

Mood = tuple[Harm, bool]
"""What a voice reports, and whether it is negative."""

_GRAVE_SHARE, _HARM_SHARE = 0.5, 0.4
_ANGER_SHARE, _ANGRY_VOICES = 0.7, 15
_FURY_SHARE, _FURY_AN_HOUR = 0.8, 500


def harm_of(moods: Sequence[Mood]) -> Harm:
    """Give the harm that enough of the voices report."""
    grave, harmed = _harms(moods)
    if grave >= _GRAVE_SHARE * max(len(moods), 1):
        return Harm.GRAVE
    return Harm.LESSER if harmed >= _HARM_SHARE * max(len(moods), 1) else Harm.NONE


def judge(moods: Sequence[Mood], hourly: int, critical: int) -> tuple[Severity, Words | None]:
    """Give the severity and its ground. `critical` voices of grave harm make it critical."""
    whole, (grave, harmed) = len(moods), _harms(moods)
    angry = [negative for _, negative in moods].count(True)
    if (level := harm_of(moods)) == Harm.GRAVE:
        enough = hourly * grave >= critical * whole
        return "critical" if enough else "warning", say("grave", part=grave, whole=whole)
    if angry >= _FURY_SHARE * whole and hourly >= _FURY_AN_HOUR:
        return "critical", say("anger", part=angry, whole=whole)
    if level:
        return "warning", say("harm", part=harmed, whole=whole)
    if angry >= _ANGER_SHARE * whole and whole >= _ANGRY_VOICES:
        return "warning", say("anger", part=angry, whole=whole)
    return "info", None


def _harms(moods: Sequence[Mood]) -> tuple[int, int]:
    """Count the voices that report grave harm, and those that report any."""
    harms = [harm for harm, _ in moods]
    return harms.count(Harm.GRAVE), len(harms) - harms.count(Harm.NONE)
