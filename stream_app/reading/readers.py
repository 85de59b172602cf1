"""Read a batch for its voices and its news, inside track's transaction."""

from collections.abc import Mapping, Sequence

from models.concerns.harm import HarmReader
from models.events.single_pass import Changes
from models.figures.reader import FigureReader
from models.voices.reader import VoiceReader
from models.voices.voice import Voice, voice_in_stream
from stream_app.pipeline.records import EnrichedPost
from stream_app.reading.clerk import Clerk
from stream_app.reading.dossier import WATCH, News
from stream_app.reading.stakes import Stakes
from stream_app.settings import Settings
from stream_app.store.readings import Readings


class Readers:
    """It keeps only word lists: each batch reads its dossiers, and writes them back."""

    def __init__(self, settings: Settings) -> None:
        self._own, rules = settings.reading, settings.alerts
        self._forms = VoiceReader(self._own.news_words, self._own.promotion_words)
        self._harm = HarmReader(rules.grave_words, rules.harm_words)
        self._harms = *rules.grave_words, *rules.harm_words
        self._named = {watch.name: watch.stakes for watch in settings.watches}
        self._by_stakes: dict[tuple[str, ...], tuple[FigureReader, Stakes]] = {}

    def voices(self, posts: Sequence[EnrichedPost], copies: Sequence[bool]) -> list[Voice]:
        return list(
            map(
                voice_in_stream,
                self._forms.read([post.text for post in posts]),
                copies,
                strict=True,
            )
        )

    def news(
        self,
        stored: Readings,
        watch: str,
        first: int,
        posts: Sequence[EnrichedPost],
        changes: Changes,
        voices: Sequence[Voice],
    ) -> Mapping[int, Sequence[News]]:
        """Store what the posts from number `first` add to their events, and give what is new.

        The posts must be stored already.
        """
        ended = {ending.id for ending in changes.ended}
        touched = {*changes.events, *ended, *(ending.into for ending in changes.ended)}
        dossiers = stored.dossiers([event for event in touched | {WATCH} if event < first])
        ended &= dossiers.keys()
        clerk = Clerk(*self._readers(watch), self._harm, dossiers, stored)
        clerk.read(first, posts, changes, voices)
        minutes = clerk.minutes
        if not posts and not changes.changed:  # a user has merged into an event that has retired
            dossiers.pop(changes.ended[0].into, None)
        stored.save_dossiers(dossiers, ended)
        news = [each for found in minutes.news.values() for each in found]
        stored.add(news, minutes.echoes, minutes.claims)
        return minutes.news

    def _readers(self, watch: str) -> tuple[FigureReader, Stakes]:
        stakes = self._named.get(watch, ())
        if stakes not in self._by_stakes:
            figures = FigureReader(self._own.officials, (*self._own.people, *stakes))
            self._by_stakes[stakes] = figures, Stakes(stakes, self._harms)
        return self._by_stakes[stakes]
