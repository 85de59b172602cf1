"""An event's developments and figures, each with its sentence in the reader's language."""

from datetime import datetime

from stream_app.console.cards import Quote
from stream_app.console.scope import Scope
from stream_app.console.shapes import View
from stream_app.reading import records
from stream_app.reading.chronicle import Chronicle
from stream_app.reading.wording import counts_text, development_text
from stream_app.store.readings import Readings


class Development(View):
    id: str
    kind: records.DevelopmentKind
    text: str
    first_seen: datetime
    official: bool
    posts: int
    """Those of the period that carry it, copies included."""
    quote: Quote | None


class Claim(View):
    """One value of a figure."""

    text: str
    count: int
    since: datetime
    cited: str | None
    official: bool
    posts: int
    quote: Quote | None


class Toll(View):
    """What posts say of the dead, injured, missing or evacuated, in all or of one `group`."""

    kind: str
    group: str
    latest: Claim
    earlier: list[Claim]
    """The values that it replaced, oldest first."""
    conflicts: list[Claim]
    """The other values that posts give, the most repeated first."""


class Story(View):
    developments: list[Development]
    figures: list[Toll]


def story(scope: Scope, root: int) -> Story:
    chronicle = Chronicle(Readings(scope.connection, scope.watch_id), scope.watch, scope.calendar)
    developments = [
        Development.of_record(found, text=development_text(found, scope.language))
        for found in chronicle.developments(root, scope.period)
    ]
    tolls = [_toll(toll, scope.language) for toll in chronicle.figures(root, scope.period)]
    return Story(developments=developments, figures=tolls)


def _toll(toll: records.Toll, language: str) -> Toll:
    def claim(found: records.Claim) -> Claim:
        count = records.Count(toll.kind, toll.group, found.count, None, found.bound)
        return Claim.of_record(found, text=counts_text([count], language))

    return Toll.of_record(
        toll,
        latest=claim(toll.latest),
        earlier=[*map(claim, toll.earlier)],
        conflicts=[*map(claim, toll.conflicts)],
    )
