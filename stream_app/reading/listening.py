"""Follow the angles of each event's talk, post by post."""

from collections.abc import Sequence

from models.concerns.harm import HarmReader
from models.events.angles import (
    ALONE,
    LEAST,
    MARKS,
    OPENING,
    Gist,
    body_words,
    carries,
    stands_alone,
)
from models.events.description import members_of
from models.events.tolls import Report
from models.text.quotes import quotation
from stream_app.pipeline.records import EnrichedPost
from stream_app.reading.dossier import Angle, Dossier
from stream_app.reading.minutes import Minutes
from stream_app.reading.records import Finding
from stream_app.store.readings import Passage, Readings

_ANGLES = 24  # that one event follows
_SHARED = 32  # words of an angle


class AngleClerk:
    def __init__(self, harm: HarmReader, stored: Readings, minutes: Minutes) -> None:
        self._harm, self._stored, self._minutes = harm, stored, minutes

    def read(self, post: EnrichedPost, event: int, dossier: Dossier, copy: bool) -> None:
        if len(dossier.opening) < OPENING:
            dossier.opening += [self._minutes.number] * (not copy)
            self._open(dossier)
            if not dossier.angles:
                return
        if copy and not dossier.angles:
            return
        words = body_words(post.words, post.hashtags)
        held = {*words}
        for angle in [a for a in dossier.angles if not held.isdisjoint(a.marks)]:
            if carries(held, angle.marks):
                self._minutes.echo(angle.development, post)
                dossier.angles = [*(a for a in dossier.angles if a is not angle), angle]
        if not copy and dossier.vocabulary.posts and dossier.opening[-1] != self._minutes.number:
            seen: set[int] = set()
            for word, numbers in dossier.vocabulary.hear(words, self._minutes.number):
                known = any(word in angle.shared for angle in dossier.angles)
                if not known and 2 * len(seen.intersection(numbers)) <= len(numbers):
                    seen.update(numbers)
                    self._angle(event, dossier, self._stored.passages(numbers), counted=True)

    def absorb(self, event: int, kept: Dossier, gone: Dossier) -> None:
        """An event that merges away brings its angles along, and may itself be one."""
        if kept.vocabulary.posts and len(gone.opening) >= LEAST:
            self._angle(event, kept, self._stored.passages(gone.opening), counted=False)
        if gone.vocabulary.posts > kept.vocabulary.posts:
            kept.vocabulary, gone.vocabulary = gone.vocabulary, kept.vocabulary
            kept.harmless, kept.gist = gone.harmless, gone.gist
        kept.vocabulary.absorb(gone.vocabulary)
        kept.opening = (kept.opening + gone.opening)[:OPENING]
        self._open(kept)
        kept.angles = (gone.angles + kept.angles)[-_ANGLES:]

    def _open(self, dossier: Dossier) -> None:
        """Learn an event's words once it has enough posts. Most events never do."""
        if len(dossier.opening) >= OPENING and not dossier.vocabulary.posts:
            opening = self._stored.passages(dossier.opening)
            for passage in opening:
                dossier.vocabulary.hear(body_words(passage.words, passage.hashtags), passage.number)
            dossier.vocabulary.posts, dossier.gist = OPENING, _gist(opening)
            dossier.harmless = sum(bool(self._harm.read(post.text)) for post in opening) < 3

    def _angle(self, event: int, dossier: Dossier, posts: Sequence[Passage], counted: bool) -> None:
        """Make an entry of what these posts share, unless it is known or too few people say it."""
        read = [body_words(post.words, post.hashtags) for post in posts]
        shared = dossier.vocabulary.marks(read, counted)
        said = dict.fromkeys(word for words in read for word in words)
        marks = tuple(word for word in said if word in shared[:MARKS])
        bearers = [post for post, words in zip(posts, read, strict=True) if carries(words, marks)]
        authors, alone = {post.author or post.number for post in bearers}, len(marks) == 1
        if not marks or len(authors) < (ALONE if alone else LEAST) - 1:
            return
        gist = _gist(bearers)
        if (alone and not stands_alone(marks[0])) or not gist.departs(dossier.gist):
            return
        first = min(bearers, key=lambda post: (post.created_at, post.number))
        for angle in dossier.angles:
            if (
                angle.first == first.number
                or len({*shared} & {*angle.shared}) >= min(2, len(shared), len(angle.shared))
                or gist.repeats(angle.gist, dossier.gist)
            ):
                angle.shared = tuple(dict.fromkeys(angle.shared + shared))[:_SHARED]
                return
        quote = quotation(first.text, marks)
        start = first.text.find(quote)
        marks = tuple(sorted(marks, key=lambda word: word not in quote))  # the first ones name it
        report = Report(0, first.number, first.created_at, span=(start, start + len(quote)))
        development = self._minutes.add(event, Finding(kind="angle", words=marks), report, [])
        self._minutes.spread(development, [(post.number, post.created_at) for post in bearers])
        angle = Angle(development, marks, shared, first.number, gist)
        dossier.angles = [*dossier.angles[1 - _ANGLES :], angle]


def _gist(posts: Sequence[Passage]) -> Gist:
    return Gist.of([member.vector for member in members_of(posts)] if posts else [])
