"""Hand each post of a batch, and each merge, to those who keep the events' dossiers."""

from collections.abc import Sequence

from models.concerns.harm import HarmReader
from models.events.single_pass import Changes, Ending
from models.figures.reader import FigureReader
from models.text.roundups import is_roundup
from models.voices.voice import Voice
from stream_app.pipeline.records import EnrichedPost
from stream_app.reading.counting import FigureClerk
from stream_app.reading.dossier import Dossier
from stream_app.reading.listening import AngleClerk
from stream_app.reading.minutes import Minutes
from stream_app.reading.stakes import Stakes
from stream_app.reading.statements import StatementClerk
from stream_app.store.readings import Readings


class Clerk:
    """One batch's work on the dossiers. Its results do not depend on where batches are cut."""

    def __init__(
        self,
        figures: FigureReader,
        stakes: Stakes,
        harm: HarmReader,
        dossiers: dict[int, Dossier],
        stored: Readings,
    ) -> None:
        """`dossiers` must have those of every event that the batch touches."""
        self._dossiers, self._stored = dossiers, stored
        minutes = self.minutes = Minutes()
        self._figures = FigureClerk(figures, stakes, dossiers, stored, minutes)
        self._statements = StatementClerk(figures, stakes, minutes)
        self._angles = AngleClerk(harm, stored, minutes)

    def read(
        self, first: int, posts: Sequence[EnrichedPost], changes: Changes, voices: Sequence[Voice]
    ) -> None:
        endings = changes.ended[::-1]
        assigned = zip(posts, changes.events, voices, changes.copies, strict=True)
        for number, (post, event, voice, copy) in enumerate(assigned, first):
            self.minutes.turn_to(number)
            if event and voice != Voice.PROMOTION:
                self._take(post, event, voice, copy)
            while endings and endings[-1].sequence <= number:
                self._end(endings.pop())
        while endings:  # a user's merge comes with no post
            ending = endings.pop()
            self.minutes.turn_to(ending.sequence, self._stored.found_at(ending.sequence))
            self._end(ending)

    def _take(self, post: EnrichedPost, event: int, voice: Voice, copy: bool) -> None:
        """Only an exact `copy` adds nothing: a bulletin is often sent again with one change."""
        dossier, founds = self._dossier(event), event == self.minutes.number
        if not is_roundup(post.text):  # or one story's facts would be pinned on another
            stated = self._figures.read(post, event, dossier, voice, copy)
            self._statements.mention(post, event, dossier)
            if not any(figure.source and figure.source.official for figure in stated):
                self._statements.confirm(post, event, dossier, voice)
        if not founds:
            self._angles.read(post, event, dossier, copy)
        if not founds or dossier.tallies or dossier.threads:
            self._dossiers[event] = dossier

    def _dossier(self, event: int) -> Dossier:
        return self._dossiers.get(event) or Dossier([event])

    def _end(self, ending: Ending) -> None:
        gone = self._dossiers.pop(ending.id, None) or Dossier([ending.id])
        if ending.into:
            kept = self._dossiers[ending.into] = self._dossier(ending.into)
            self._angles.absorb(ending.into, kept, gone)
            self._statements.absorb(kept, gone)
            self._figures.absorb(ending.into, kept, gone)
