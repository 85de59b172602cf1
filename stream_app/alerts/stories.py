"""One story, one alert: it fires, takes in its follow-ups, escalates and resolves."""

from collections.abc import Iterable, Sequence
from functools import cache, partial

from msgspec.structs import replace

from models.bursts.kinship import Signature
from models.bursts.voices import HOUR, Chorus, Voice
from models.concerns.harm import Harm, HarmReader
from stream_app.alerts.accounts import (
    Archive,
    account,
    news_account,
    ordinary_words,
    tellings,
    term_account,
)
from stream_app.alerts.bulletins import announcement, is_grave
from stream_app.alerts.reasons import joined, say
from stream_app.alerts.record import Notice, Update, Words
from stream_app.alerts.rules import Rules
from stream_app.alerts.severity import MOODS, Mood, harm_of, judge
from stream_app.alerts.state import Story
from stream_app.delivery.channel import SEVERITIES, Severity
from stream_app.delivery.message import Status
from stream_app.pipeline import windows
from stream_app.reading.dossier import News
from stream_app.store.as_of import CitedPost

_EARLIEST = 4
_CALM_VOICES, _CALM_OF_PEAK = 3, 0.02  # an hour
_STALE_DAYS = 3  # without growth, after which a level is the usual one
_REMEMBERED = 2 * windows.DAY
_LIFE = 7 * windows.DAY  # or a subject that keeps coming back would never be news again
_BETWEEN_STEPS = 10 * 60_000
_BETWEEN_CRITICAL_STEPS = windows.HOUR  # the desk is watching by then, and waits for facts


class Stories:
    """Works on a watch's list of stories in place, and gathers `notices`."""

    def __init__(self, stories: list[Story], rules: Rules, harm: HarmReader, archive: Archive):
        self._stories, self._rules, self._harm, self._archive = stories, rules, harm, archive
        self.by_event = {event: story for story in stories for event in story.events}
        self.notices: list[Notice] = []
        self._ordinary = cache(partial(ordinary_words, archive))  # a story is signed as it doubles

    def open(self, rule: str, subject: str = "") -> Story | None:
        return next((s for s in self._stories if (s.rule, s.subject) == (rule, subject)), None)

    def kin(self, voices: Sequence[Voice]) -> Story | None:
        """Give the burst that these voices follow up, if there is one.

        Danger to life follows up nothing milder: a typhoon's talk must not drown a trapped family.
        """
        time = max((voice.time for voice in voices), default=0)
        if not (bursts := [s for s in self._stories if s.rule == "burst" and is_young(s, time)]):
            return None
        posts = self._archive([voice.number for voice in voices])
        if harm_of(self._moods(posts)) == Harm.GRAVE:
            bursts = [story for story in bursts if story.harm == Harm.GRAVE]
        told = tellings(posts, self._harm)
        scores = [story.signature.kinship(told) for story in bursts]
        return bursts[scores.index(max(scores))] if any(scores) else None

    def fire(self, story: Story, voices: Sequence[Voice], authors: int, reason: Words) -> None:
        """Open a new story, or a resolved one, with its `chorus` set and these voices to show."""
        again = story.resolved_at is not None
        if again:
            story.severity, story.resolved_at, story.moods = "info", None, []
        else:
            self._stories.append(story)
        story.chorus.recent, story.peak = list(voices), 0
        story.earliest = [v.number for v in sorted(voices, key=lambda v: v.time)[:_EARLIEST]]
        self._feel(story, voices)
        if not again:
            self._sign(story)
        story.active_at = max(voice.time for voice in voices)
        story.born = story.born or story.active_at
        story.harm = max(story.harm, harm_of(story.moods))
        severity, ground = self._judge(story)
        reason = joined(say("again") if again else None, reason, ground)
        self._tell(story, "firing", severity, story.active_at, authors, reason)

    def attach(self, story: Story, event: int, chorus: Chorus | None = None) -> None:
        """Make an event's posts the story's own, and those of its last hour too."""
        if event not in story.events:
            story.events.append(event)
        self.by_event[event] = story
        if chorus:
            story.chorus.absorb(replace(chorus, older=0.0))
            moods = self._feel(story, chorus.recent)
            if harm_of(moods) > story.harm:  # then the next notice is about the follow-up
                story.moods, story.chorus.recent = moods, chorus.recent.copy()
            self.notices.append(Notice(story.id, story.rule, None, events=(event,)))

    def detach(self, event: int) -> Story | None:
        if story := self.by_event.pop(event, None):
            story.events.remove(event)
        return story

    def hear(self, story: Story, voice: Voice, text: str | None, active: bool = True) -> None:
        """Count a voice. Without its `text`, that is read from the store."""
        if not story.chorus.hear(voice):
            return
        story.heard += 1
        if story.rule == "burst" and story.heard >= 8 and story.heard.bit_count() == 1:
            self._sign(story)
        if story.severity != "critical" and text is not None:
            story.moods = [*story.moods[1 - MOODS :], (self._harm.read(text), voice.negative)]
        elif story.severity != "critical":
            self._feel(story, [voice])
        hourly = sum(story.chorus.counts)
        story.peak = max(story.peak, hourly)
        if active and self._is_astir(story, hourly, voice.time):
            story.active_at = max(story.active_at, voice.time)
        self.review(story, voice.time)

    def review(self, story: Story, time: int) -> None:
        """Escalate a story that has turned graver, or grown by a clear step."""
        hourly, (severity, ground) = sum(story.chorus.counts), self._judge(story)
        step = self._rules.escalate_by * max(story.told, self._rules.least_authors)
        pause = _BETWEEN_CRITICAL_STEPS if story.severity == "critical" else _BETWEEN_STEPS
        grown = hourly >= step and time - story.told_at >= pause
        story.harm = max(story.harm, harm_of(story.moods))
        if grown or severity != story.severity:
            size = "growth" if hourly > story.told else "level"
            reason = joined(say(size, authors=hourly, before=story.told), ground)
            story.active_at = max(story.active_at, time)
            self._tell(story, "escalated", severity, max(time, story.told_at), hourly, reason)

    def brief(self, story: Story, news: Iterable[News]) -> None:
        """Give a story developments of its events. Its next notice tells those that are new."""
        for each in news:
            story.bulletin.admit(each)

    def update(self, time: int, only: Story | None = None) -> None:
        """Tell the developments that have waited long enough. They reopen a resolved story."""
        pause = round(self._rules.update_minutes * 60_000)
        for story in [only] if only else self._stories:
            if story.bulletin.is_due(time, pause, story.severity == "critical"):
                status: Status = "escalated" if story.resolved_at is None else "firing"
                at = max(time, story.told_at, story.resolved_at or 0)
                story.resolved_at, story.active_at = None, max(story.active_at, at)
                self._tell(story, status, story.severity, at, None, None)

    def join(self, one: Story, other: Story, time: int) -> Story:
        """Fold two stories whose events have merged into the open, graver or else older one."""
        gone, kept = sorted(
            (one, other),
            key=lambda s: (s.resolved_at is None, _rank(s.severity), -self._stories.index(s)),
        )
        for event in gone.events:
            self.attach(kept, event)
        self.notices.append(Notice(kept.id, kept.rule, None, events=tuple(gone.events)))
        kept.bulletin.absorb(gone.bulletin)
        if gone.resolved_at is None:
            kept.chorus.absorb(gone.chorus)
            kept.told, kept.active_at = kept.told + gone.told, max(kept.active_at, gone.active_at)
            self._resolve(gone, max(time, gone.told_at), say("joined", id=kept.id))
        self._stories.remove(gone)
        return kept

    def expire(self, time: int, only: Story | None = None) -> None:
        """Resolve the stories that have been calm, and forget those that have long been so."""
        self.update(time, only)
        calm = round(self._rules.resolve_hours * windows.HOUR)
        for story in [only] if only else self._stories.copy():
            if story.resolved_at is None and time >= story.active_at + calm:
                reason = say("calm", hours=self._rules.resolve_hours, peak=story.peak)
                if story.chorus.end * 60_000 > story.told_at + _STALE_DAYS * windows.DAY:
                    reason = say("usual", days=_STALE_DAYS)
                self._resolve(story, story.active_at + calm, reason)
            if story.resolved_at is not None and (
                story.rule != "burst" or time > story.resolved_at + _REMEMBERED
            ):
                self._stories.remove(story)
                for event in story.events:
                    del self.by_event[event]

    def _is_astir(self, story: Story, hourly: int, time: int) -> bool:
        if story.rule == "term":
            return True
        if time - story.told_at > _STALE_DAYS * windows.DAY:
            return False
        usual = story.usual if story.rule == "burst" else 0
        return hourly >= max(_CALM_VOICES, 2 * usual, _CALM_OF_PEAK * story.peak)

    def _judge(self, story: Story) -> tuple[Severity, Words | None]:
        """Severity never falls while a story is open."""
        if story.severity == "critical":
            return "critical", None
        moods, hourly = story.moods, sum(story.chorus.counts)
        if story.rule == "negative-surge":  # its voices were chosen for being negative
            moods = [(harm, False) for harm, _ in moods]
        severity, ground = judge(moods, hourly, self._rules.critical_authors)
        return max(severity, story.severity, key=_rank), ground

    def _feel(self, story: Story, voices: Sequence[Voice]) -> list[Mood]:
        voices = sorted(voices, key=lambda voice: (voice.time, voice.number))[-MOODS:]
        moods = self._moods(self._archive([voice.number for voice in voices]))
        story.moods = (story.moods + moods)[-MOODS:]
        return moods

    def _moods(self, posts: Sequence[CitedPost]) -> list[Mood]:
        return [(self._harm.read(post.text), (post.negative or 0) >= 500) for post in posts]

    def _sign(self, story: Story) -> None:
        if story.rule == "burst":
            shown = self._shown(story)
            told = tellings(self._archive(shown), self._harm)
            story.signature = Signature.of(told, self._ordinary(min(shown)))

    def _shown(self, story: Story) -> list[int]:
        return [*{*story.earliest, *(voice.number for voice in story.chorus.recent[-MOODS:])}]

    def _tell(
        self,
        story: Story,
        status: Status,
        severity: Severity,
        at: int,
        authors: int | None,
        reason: Words | None,
    ) -> None:
        news = story.bulletin.send(at)
        if any(map(is_grave, news)):
            severity = max(severity, "warning", key=_rank)
        story.severity, story.told_at = severity, at
        story.told = story.chorus.last(HOUR, story.chorus.end)
        story.peak = max(story.peak, story.told)
        posts = self._archive(self._shown(story))
        if story.rule == "term":
            told = term_account(posts, story.subject)
        else:
            told = news_account(posts, news, self._archive) if news else account(posts)
        reason, named = joined(reason, announcement(news)), tuple(each.id for each in news)
        update = Update(at, status, severity, reason, told.title, authors, named)
        self.notices.append(
            Notice(story.id, story.rule, update, told, tuple(story.events), story.subject)
        )

    def _resolve(self, story: Story, at: int, reason: Words) -> None:
        story.resolved_at, story.chorus, story.moods = at, Chorus(), []
        update = Update(at, "resolved", story.severity, reason)
        self.notices.append(Notice(story.id, story.rule, update))


def is_young(story: Story, time: int) -> bool:
    """Say whether a new burst can still be part of this story."""
    return time < (story.born or story.told_at) + _LIFE


def _rank(severity: Severity) -> int:
    return SEVERITIES.index(severity)
