"""Enrich: parse, match watches, clean, segment and encode. It keeps no state."""

from collections.abc import Mapping, Sequence
from hashlib import blake2b
from os.path import basename

from msgspec import msgpack

from models.text.cleaning import CleanText, clean
from producers.errors import RejectError
from producers.lines import Record
from producers.post import MAX_TEXT_CHARACTERS, Post, decode_record, parse_post
from stream_app.pipeline.analysis import Analyser, Analysis
from stream_app.pipeline.pseudonyms import AuthorKey
from stream_app.pipeline.records import EnrichedBatch, EnrichedPost, Entry, Reject
from stream_app.pipeline.watches import Matcher
from stream_app.pipeline.windows import milliseconds
from stream_app.settings import Settings

BATCH = 64
"""The records to give one call: enough to spread its fixed costs."""

_EXCERPT = 120
_PLAIN = "今天天气很好。"


class Enricher:
    """Turns raw records into batches for track. It may be called from several threads."""

    def __init__(self, settings: Settings, key: AuthorKey) -> None:
        self._zone, self._key = settings.timezone, key
        self._id_key = key.digest(b"derived ids")
        self._watches = settings.watch_names()
        self._matcher = Matcher(settings.queries())
        self._analyser = Analyser(settings)

    def enrich(self, records: Sequence[Record]) -> list[EnrichedBatch]:
        """Give a batch for each watch that has something. Bad input becomes a reject."""
        matched: list[tuple[Post, CleanText, list[str], Record]] = []
        rejects = []
        for record in records:
            fields: Mapping[str, object] = {}
            try:
                fields = decode_record(record.raw)
                post = parse_post(fields, self._zone, self._id_key)
                if watches := self._matcher.matches(post.text):
                    matched.append((post, _clean(post.text), watches, record))
            except RejectError as error:
                rejects.append(self._reject(record, fields, error))
            except Exception as error:  # noqa: BLE001 - one post must not stop the stream
                rejects.append(self._reject(record, fields, self._blame(error)))

        entries: dict[str, list[Entry]] = {watch: [] for watch in self._watches}
        unmatched = len(records) - len(matched) - len(rejects)
        analyses = self._analyse([text for _, text, _, _ in matched])
        for (post, _, watches, record), analysis in zip(matched, analyses, strict=True):
            if isinstance(analysis, RejectError):
                rejects.append(self._reject(record, {"id": post.id, "text": post.text}, analysis))
                continue
            enriched = self._join(post, analysis)
            alias = post.alias and blake2b(post.alias, digest_size=12).digest()
            for watch in watches:
                counted = watch == watches[0]
                entries[watch].append(Entry(enriched, record.lane, counted, record.mode, alias))

        manifest, first = self._analyser.manifest, self._watches[0]
        return [
            EnrichedBatch(
                watch,
                manifest.version,
                manifest.shape.dimensions,
                self._key.fingerprint,
                tuple(posts),
                tuple(rejects) if watch == first else (),
                unmatched if watch == first else 0,
            )
            for watch, posts in entries.items()
            if posts or (watch == first and (rejects or unmatched))
        ]

    def _analyse(self, texts: Sequence[CleanText]) -> Sequence[Analysis | RejectError]:
        try:
            return self._analyser.analyse(texts)
        except Exception as error:  # noqa: BLE001 - the posts are tried one by one
            if len(texts) < 2:
                return [self._blame(error)] * len(texts)
        return [analysis for text in texts for analysis in self._analyse([text])]

    def _blame(self, error: Exception) -> RejectError:
        """Put a failure down to its post, unless the models fail on a plain one too."""
        if isinstance(error, MemoryError):
            raise error
        self._analyser.analyse([clean(_PLAIN)])
        return RejectError("model_failed", f"the models failed on it with {type(error).__name__}")

    def _join(self, post: Post, analysis: Analysis) -> EnrichedPost:
        verdict, created_at = analysis.verdict, milliseconds(post.created_at)
        identity = post.identity
        negative, _, positive = verdict.per_mille or (None, None, None)
        return EnrichedPost(
            key=created_at.to_bytes(6) + blake2b(identity, digest_size=10).digest(),
            text_key=blake2b(identity + post.text.encode(), digest_size=12).digest(),
            source=post.source,
            id=post.id,
            created_at=created_at,
            precision=post.precision,
            text=post.text,
            author=post.author and self._key.pseudonym(post.source, post.author),
            url=post.url,
            parent_id=post.parent_id,
            region=post.region,
            lat=post.lat,
            lon=post.lon,
            likes=post.likes,
            reposts=post.reposts,
            comments=post.comments,
            words=analysis.words,
            hashtags=analysis.hashtags,
            fingerprint=analysis.fingerprint,
            model=self._analyser.manifest.version,
            vector=verdict.vector,
            sentiment=verdict.label,
            negative=negative,
            positive=positive,
            sentences=msgpack.encode(verdict.sentences),
        )

    def _reject(self, record: Record, fields: Mapping[str, object], error: RejectError) -> Reject:
        # Without its folder, a file's rejects are the same wherever it is read from.
        key = self._key.digest(basename(record.place).encode() + b"\0" + (record.raw or b""))
        post_id, text = _excerpt(fields.get("id")), _excerpt(fields.get("text"))
        return Reject(key, record.place, error.cause, str(error), post_id, text)


def _clean(text: str) -> CleanText:
    post = clean(text)
    if sum(len(sentence.text) for sentence in post.sentences) > 2 * MAX_TEXT_CHARACTERS:
        raise RejectError("oversized", "`text` is too long once its emoji are written as words")
    return post


def _excerpt(value: object) -> str | None:
    if not isinstance(value, str | int):
        return None
    return str(value)[:_EXCERPT].encode(errors="replace").decode().replace("\0", "?")
