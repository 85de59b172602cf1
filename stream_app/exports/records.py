"""Posts, events and rejects."""

from collections.abc import Callable, Iterator
from functools import cache

from msgspec import msgpack, to_builtins

from models.encoder.folder import LABELS
from stream_app.exports.readings import development_record
from stream_app.exports.request import Export, Request, Values
from stream_app.names import event_name, focus_name, topic_name
from stream_app.pipeline.records import EnrichedPost, Reject
from stream_app.reading.chronicle import Chronicle
from stream_app.settings import LexiconSettings
from stream_app.store.bulk import StoredRow
from stream_app.store.queries import EventSummary


def _posts(request: Request) -> Iterator[Values]:
    for watch, number in request.watches():
        for post in request.queries.posts(number):
            yield labelled_post_values(request, watch, post)


def labelled_post_values(request: Request, watch: str, post: StoredRow) -> Values:
    labels = (
        post.topic and topic_name(watch, post.topic),
        post.dmmot_topic and topic_name(watch, post.dmmot_topic, "dmmot"),
        post.focus and focus_name(watch, post.focus),
        post.named.split(",") if post.named else [],
    )
    voice = post.voice or _voice_reader()(post.text, post.copy)
    return post_values(request, watch, post, post.root, post.copy, voice, labels)


@cache
def _voice_reader() -> Callable[[str, bool], str]:
    """Read the voice of a post that was stored without one."""
    from models.voices.reader import VoiceReader
    from models.voices.voice import voice_in_stream

    reader = VoiceReader()
    return lambda text, copy: str(voice_in_stream(reader.read([text])[0], copy))


def post_values(
    request: Request,
    watch: str,
    post: EnrichedPost | StoredRow,
    event: int | None,
    copy: bool,
    voice: str | None,
    labels: Values = (None, None, None, ()),
) -> Values:
    """A post has no `labels` before its window's job."""
    text = post.text
    sentences = [
        {
            "text": text[start:end],
            "start": start,
            "end": end,
            "sentiment": LABELS[label],
            "score": (positive - negative) / 1000,
        }
        for start, end, label, negative, _, positive in msgpack.decode(post.sentences)
    ]
    score = None if post.negative is None else ((post.positive or 0) - post.negative) / 1000
    return (
        *(post.id, watch, post.source, request.time(post.created_at)),
        *(text, post.region, event_name(watch, event) if event else None),
        *(post.sentiment, score, sentences, copy, post.author, post.url),
        *(post.parent_id, post.lat, post.lon, post.likes, post.reposts, post.comments),
        *(post.model, *labels, voice),
    )


def with_lexicon(settings: LexiconSettings) -> Export:
    """Give the posts with the lexicon's second opinion, which is worked out now."""
    from models.text.cleaning import clean
    from stream_app.trends.lexicon import OPINION_COLUMNS, lexicon_scorer, opinion_values

    scorer, text = lexicon_scorer(settings), POSTS.columns.index("text")

    def rows(request: Request) -> Iterator[Values]:
        return (
            (*row, *opinion_values(scorer.score(clean(str(row[text]))))) for row in _posts(request)
        )

    return Export(POSTS.columns + OPINION_COLUMNS, rows)


def _events(request: Request) -> Iterator[Values]:
    for watch, number in request.watches():
        for event in request.queries.events(number):
            yield event_values(request, watch, number, event)


def event_values(request: Request, watch: str, number: int, event: EventSummary) -> Values:
    share, typical = event.negative_share, event.representative
    chronicle = Chronicle(request.queries.readings(number), watch, request.calendar)
    timeline = chronicle.developments(event.id)
    tolls = chronicle.figures(event.id) if any(entry.figures for entry in timeline) else []
    return (
        *(event_name(watch, event.id), watch),
        *(event.description.title, event.description.keywords),
        *(request.time(event.first_seen), request.time(event.last_seen)),
        *(event.posts, event.copies, share and round(share, 4)),
        *(event.negative, event.neutral, event.positive),
        *((typical.id, typical.text) if typical else (None, None)),
        event.retired,
        [event_name(watch, merged) for merged in event.merged],
        event.stage,
        chronicle.voices(event.id),
        [development_record(entry, request.language) for entry in timeline],
        to_builtins(tolls),
    )


def _rejects(request: Request) -> Iterator[Values]:
    return map(reject_values, request.queries.rejects())


def reject_values(reject: Reject | StoredRow) -> Values:
    return reject.place, reject.cause, reject.detail, reject.id, reject.excerpt


POSTS = Export(
    (
        *("id", "watch", "source", "created_at", "text", "region", "event_id", "sentiment"),
        *("sentiment_score", "sentences", "copy", "author", "url", "parent_id", "lat", "lon"),
        *("likes", "reposts", "comments", "model", "topic_id", "dmmot_topic_id", "focus_id"),
        *("sensitive_foci", "voice"),
    ),
    _posts,
)
EVENTS = Export(
    (
        *("id", "watch", "title", "keywords", "first_seen", "last_seen", "posts", "copies"),
        *("negative_share", "negative", "neutral", "positive", "representative_id"),
        *("representative", "retired", "merged_ids", "stage", "voices", "developments", "figures"),
    ),
    _events,
)
REJECTS = Export(("place", "cause", "detail", "id", "excerpt"), _rejects)
