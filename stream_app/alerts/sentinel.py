"""The rules that are tested post by post: bursts, negative surges and watched terms."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import ceil, log

from msgspec.structs import replace

from models.bursts.scan import Excess
from models.bursts.voices import HOUR, Chorus, Voice
from models.concerns.harm import Harm, HarmReader
from models.events.single_pass import Changes, Ending
from models.text.cleaning import without_hashtags
from models.text.sketches import sketches
from producers.lines import Mode
from stream_app.alerts.accounts import Archive
from stream_app.alerts.reasons import amount, say
from stream_app.alerts.record import Notice
from stream_app.alerts.rules import Rules, Term
from stream_app.alerts.state import Story, Vigil
from stream_app.alerts.stories import Stories, is_young
from stream_app.names import alert_name
from stream_app.pipeline.records import EnrichedPost, Entry
from stream_app.pipeline.watches import Matcher
from stream_app.pipeline.windows import DAY
from stream_app.reading.dossier import News

_LATE = 3 * HOUR * 60_000  # behind the stream, a post is history and no news
_LEAD = 80  # characters
_ADVICE = re.compile("如遇|如果|如发生|一旦|万一|[预谨严]防|防范|怎么办|保险")
_MARGIN = 3.0  # on the surprise, for the chance that the model understates
_SURGE_PAUSE = 10 * 60_000  # before a surge that a story explains is looked at again


class Sentinel:
    """One batch's work on a watch's state. Its results do not depend on where batches are cut."""

    def __init__(
        self,
        watch: str,
        rules: Rules,
        harm: HarmReader,
        terms: Matcher,
        vigil: Vigil,
        choruses: dict[int, Chorus],
        archive: Archive,
        past: Callable[[int, int], Sequence[News]],
    ) -> None:
        """`choruses` must have those of every event that the batch or a held voice touches.

        `past` gives an event's developments up to a post's number.
        """
        self._past, self._number = past, 0
        self._watch, self._rules, self._harm, self._matcher = watch, rules, harm, terms
        self._vigil, self._choruses, self._traffic = vigil, choruses, vigil.traffic
        self._terms = {term.query: term for term in rules.terms_of(watch)}
        self._stories = Stories(vigil.stories, rules, harm, archive)
        self._bar = self._surprise_needed()
        vigil.terms = {query: vigil.terms.get(query) or Chorus() for query in self._terms}

    def keep(
        self,
        first: int,
        entries: Sequence[Entry],
        changes: Changes,
        forms: Sequence[str],
        news: Mapping[int, Sequence[News]],
        now: int,
    ) -> Iterator[tuple[Notice, Mode]]:
        """Give each notice with the mode of the post that caused it. No post counts after `now`."""
        endings = changes.ended[::-1]
        drawn = sketches([entry.post.text for entry in entries])
        posts = zip(entries, changes.events, changes.copies, drawn, forms, strict=True)
        for number, (entry, event, copy, sketch, form) in enumerate(posts, first):
            post, self._number = entry.post, number
            time = min(post.created_at, now)
            if post.precision == "day":  # it may be as new as the stream
                time = max(time, min(self._vigil.clock.mark, time + DAY - 1))
            voice = Voice(number, time, post.author, sketch, (post.negative or 0) >= 500)
            timely, advert = time > self._vigil.clock.mark - _LATE, form == "promotion"
            if timely:
                self._take(voice, post, event, copy, advert)
            elif post.precision != "day" and not copy and not advert:
                self._remember(voice, event)
            while endings and endings[-1].sequence <= number:
                self._end(endings.pop())
            if timely and number in news:
                self._report(news[number], time)
            if self._stories.notices:
                yield from ((notice, entry.mode) for notice in self._notices())

    def merge(self, ending: Ending, news: Sequence[News]) -> list[Notice]:
        """Follow a merge that a user has asked for."""
        self._number = ending.sequence
        self._end(ending)
        self._report(news, self._vigil.clock.mark)
        return self._notices()

    def _notices(self) -> list[Notice]:
        notices = [replace(notice, number=self._number) for notice in self._stories.notices]
        self._stories.notices.clear()
        return notices

    def _recent(self, event: int) -> list[News]:
        """An event can live for months, and a new alert must not tell its past as news."""
        since = self._vigil.clock.mark - DAY
        return [news for news in self._past(event, self._number) if news.at >= since]

    def _report(self, news: Sequence[News], time: int) -> None:
        """On a quiet feed every post is a leap in time, so news waits for no second post."""
        stories = self._stories
        told = [(story, each) for each in news if (story := stories.by_event.get(each.event))]
        for story, each in told:
            stories.brief(story, [each])
        for story, _ in told:
            stories.update(min(time, self._vigil.clock.mark + 2 * DAY), story)

    def _take(self, voice: Voice, post: EnrichedPost, event: int, copy: bool, advert: bool) -> None:
        vigil = self._vigil
        # A report of harm can look like promotion, and then it counts as any text does.
        silent = advert and (copy or not self._is_grave(post.text))
        if post.precision != "day":  # or a whole day's posts would burst at midnight
            # Many people write 地震了 at once, and none of them is copying.
            counts = not silent and (
                not copy or (not voice.sketch and self._harm.read(post.text) == Harm.GRAVE)
            )
            vigil.clock.see(voice.time)
            if vigil.held or vigil.clock.ahead:
                self._hold([(voice, event)] if counts else [])
            elif silent and not copy:  # it is no voice of its event, but the stream is the busier
                self._advance(voice.time)
                self._traffic.voices.hear(voice)
            elif not (counts and self._count(voice, event, post.text)) and not advert:
                self._relay(voice, event, post.text)
            self._advance(vigil.clock.mark)
        for query in self._matcher.matches(post.text) if self._terms and not silent else ():
            if query in self._terms:
                self._term(self._terms[query], voice, post.text, copy)

    def _relay(self, voice: Voice, event: int, text: str) -> None:
        """Let each account that passes on a report of harm count, until the event has an alert."""
        if voice.sketch and event and event not in self._stories.by_event and self._is_grave(text):
            self._count(replace(voice, sketch=0), event, text)

    def _is_grave(self, text: str) -> bool:
        """Say whether a text leads with danger to life. Round-ups and safety advice do not."""
        lead = without_hashtags(text[: 3 * _LEAD]).strip()[:_LEAD]
        return self._harm.read(lead) == Harm.GRAVE and not _ADVICE.search(lead)

    def _remember(self, voice: Voice, event: int) -> None:
        """History raises no alert, but it is the past against which a lagging source is tested."""
        if event:
            self._choruses.setdefault(event, Chorus()).add(voice.minute)
        self._traffic.voices.add(voice.minute)
        if voice.negative:
            self._traffic.negative.add(voice.minute)

    def _hold(self, new: list[tuple[Voice, int]]) -> None:
        """Count the voices whose times the clock has accepted, and drop those it found stray."""
        clock, waiting = self._vigil.clock, self._vigil.held + new
        self._vigil.held = [pair for pair in waiting if pair[0].time in clock.ahead]
        for voice, event in waiting:
            if voice.time <= clock.mark:
                self._count(voice, event, None)

    def _advance(self, time: int) -> None:
        if time // 60_000 > self._traffic.voices.end:
            self._traffic.advance(time // 60_000)
            self._bar = self._surprise_needed()
            self._stories.expire(time)

    def _surprise_needed(self) -> float:
        """Each voice is a test, so a busier stream needs more to keep to its false alarms a day."""
        traffic = self._traffic
        daily = 24 * HOUR * (traffic.voices.older + 1) / (traffic.observed + 1)
        return log(max(daily, 100) / self._rules.false_alarms_per_day) + _MARGIN

    def _count(self, voice: Voice, event: int, text: str | None) -> bool:
        """Say whether it was a new voice in its event."""
        self._advance(voice.time)
        chorus = self._choruses.get(event)
        if chorus is None:
            chorus = Chorus()
            if event:
                self._choruses[event] = chorus
        if heard := chorus.hear(voice):
            self._test(voice, event, chorus, text)
        return heard

    def _test(self, voice: Voice, event: int, chorus: Chorus, text: str | None) -> None:
        story = self._stories.by_event.get(event)
        if story and story.resolved_at is None:
            self._stories.hear(story, voice, text)
            return
        ordinary = self._traffic.voices.hear(replace(voice, sketch=0))
        if event and "burst" not in self._rules.off:
            excess = self._traffic.burst(chorus, self._rules.least_authors)
            if excess and excess.surprise >= self._bar:
                self._burst(voice, event, excess, story)
                return
        if ordinary and voice.negative and self._traffic.negative.hear(voice):
            self._negative(voice, text)

    def _burst(self, voice: Voice, event: int, excess: Excess, resolved: Story | None) -> None:
        chorus, stories = self._choruses[event], self._stories
        spanned = _within(chorus, excess.minutes)
        voices = chorus.recent if chorus.older < 1 else spanned  # a new event is shown whole
        if resolved and not is_young(resolved, voice.time):
            stories.detach(event)
            resolved = None
        story = resolved or stories.kin(voices)
        if story and story.resolved_at is None:
            story.usual += excess.expected * HOUR / excess.minutes
            stories.attach(story, event, chorus)
            stories.brief(story, self._recent(event))
            stories.review(story, voice.time)
            return
        story = story or Story(alert_name(self._watch, "burst", voice.number), "burst")
        story.usual = excess.expected * HOUR / excess.minutes
        story.chorus = Chorus(chorus.end, chorus.counts.copy())
        stories.attach(story, event)
        stories.brief(story, self._recent(event))
        minutes = excess.minutes
        if len(spanned) == excess.voices:
            times = [each.time for each in spanned]
            minutes = max(1, ceil((max(times) - min(times)) / 60_000))
        expected = amount(excess.expected * minutes / excess.minutes)
        reason = say("burst", authors=excess.voices, minutes=minutes, expected=expected)
        stories.fire(story, voices, excess.voices, reason)

    def _negative(self, voice: Voice, text: str | None) -> None:
        rules, traffic, vigil = self._rules, self._traffic, self._vigil
        if story := self._stories.open("negative-surge"):
            share = sum(traffic.negative.counts) / max(sum(traffic.voices.counts), 1)
            active = share >= story.usual + rules.negative_rise / 2
            self._stories.hear(story, voice, text, active)
            return
        if "negative-surge" in rules.off or voice.time < vigil.surge_explained_at + _SURGE_PAUSE:
            return
        excess = traffic.negative_surge(2 * rules.least_authors, rules.negative_rise)
        if not excess or excess.surprise < self._bar - _MARGIN:
            return
        voices = _within(traffic.negative, excess.minutes)
        if (
            (kin := self._stories.kin(voices))
            and kin.resolved_at is None
            and kin.severity != "info"
        ):
            vigil.surge_explained_at = voice.time
            return
        name, whole = alert_name(self._watch, "negative-surge", voice.number), traffic.voices
        story = Story(name, "negative-surge", severity="warning")
        story.usual = traffic.usual_negative_share() or 0.0
        story.chorus = Chorus(traffic.negative.end, traffic.negative.counts.copy())
        everyone = whole.last(excess.minutes, whole.end)
        figures = {"whole": everyone, "share": excess.voices / everyone, "usual": story.usual}
        reason = say("negative-surge", authors=excess.voices, minutes=excess.minutes, **figures)
        self._stories.fire(story, voices, excess.voices, reason)

    def _term(self, term: Term, voice: Voice, text: str, copy: bool) -> None:
        """A term does not wait for a leap to be confirmed: in a quiet watch, every post is one."""
        stories, terms = self._stories, self._vigil.terms
        if story := stories.open("term", term.query):
            stray = story.active_at - voice.time > _LATE  # then it would never resolve
            stories.expire(2 * story.active_at if stray else voice.time, story)
        if story := stories.open("term", term.query):
            stories.hear(story, voice, text)
            return
        if copy:
            return
        if voice.minute < terms[term.query].end - HOUR:  # the last one's time was stray
            terms[term.query] = Chorus()
        chorus = terms[term.query]
        if chorus.hear(voice) and (authors := sum(chorus.counts)) >= term.authors:
            place = list(self._terms).index(term.query) + 1
            name = alert_name(self._watch, "term", voice.number, place)
            story = Story(name, "term", term.query, term.severity, chorus=chorus)
            terms[term.query] = Chorus()
            stories.fire(
                story, chorus.recent, authors, say("term", authors=authors, query=term.query)
            )

    def _end(self, ending: Ending) -> None:
        vigil, stories, into = self._vigil, self._stories, ending.into
        chorus, story = self._choruses.pop(ending.id, None), stories.detach(ending.id)
        if vigil.held:
            vigil.held = [(v, into if event == ending.id else event) for v, event in vigil.held]
        if not into:
            return
        other = stories.by_event.get(into)
        if story:
            story.bulletin.follow(ending.id, into)
        if story and other and story is not other:
            stories.join(story, other, vigil.clock.mark)
        elif story:
            stories.attach(story, into)
            stories.brief(story, self._recent(into))
        elif other and not story:
            stories.brief(other, self._recent(ending.id))
        if chorus:
            self._choruses.setdefault(into, Chorus()).absorb(chorus)


def _within(chorus: Chorus, minutes: int) -> list[Voice]:
    return [v for v in chorus.recent if v.minute > chorus.end - minutes] or chorus.recent
