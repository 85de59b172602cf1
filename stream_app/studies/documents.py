"""The posts of a study, from files or from a store."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from sys import intern

from msgspec import Struct

from producers.errors import InputError
from producers.hints import Hints
from producers.inputs import InputFiles, Listener
from producers.post import MAX_TEXT_CHARACTERS, parse_position
from producers.times import parse_time
from stream_app.pipeline.windows import milliseconds
from stream_app.settings import Settings
from stream_app.store.queries import Queries

MAX_DOCUMENTS = 2_000_000
_SQLITE_MARK = b"SQLite format 3\0"


class Document(Struct, frozen=True, gc=False):
    """A post, with its content words. `time` is epoch milliseconds."""

    id: str
    text: str
    time: int | None
    words: tuple[str, ...]
    fingerprint: int
    lat: float | None
    lon: float | None


def collect(source: Iterable[Document], report: Callable[[int], None]) -> list[Document]:
    """Read a source whole, reporting the count now and then."""
    documents = []
    for document in source:
        documents.append(document)
        if len(documents) % 1000 == 0:
            report(len(documents))
        if len(documents) > MAX_DOCUMENTS:
            raise InputError(f"There are over {MAX_DOCUMENTS:,} posts; study a part of them.")
    return documents


def is_store(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SQLITE_MARK)) == _SQLITE_MARK


def from_files(
    paths: Sequence[Path], settings: Settings, watch: str | None, hints: Hints, listener: Listener
) -> Iterator[Document]:
    """Give the rows with a text, if they match any `watch`. One with no `id` takes its number."""
    from models.text.cleaning import clean
    from models.text.copies import fingerprint
    from stream_app.pipeline.analysis import segmenter
    from stream_app.pipeline.watches import Matcher

    settings.watch_names(watch)
    post_words, matcher = segmenter(settings).post_words, Matcher(settings.queries())
    rows = InputFiles(paths, settings.timezone, hints, listener=listener).fields()
    for number, (place, row) in enumerate(rows, 1):
        text = _text(row.get("text"))
        if len(text) > MAX_TEXT_CHARACTERS:
            raise InputError(f"{place}: the text is over {MAX_TEXT_CHARACTERS:,} characters.")
        if not text or (watch and watch not in matcher.matches(text)):
            continue
        time = None
        if row.get("created_at"):
            time = milliseconds(parse_time(row["created_at"], settings.timezone)[0])
        post, name = clean(text), _text(row.get("id")) or str(number)
        words = tuple(map(intern, post_words(post)))
        yield Document(name, text, time, words, fingerprint(post), *parse_position(row))


def _text(value: object) -> str:
    return "" if value is None else str(value).encode(errors="replace").decode()


def from_store(queries: Queries, watch: str | None) -> Iterator[Document]:
    for post in queries.posts(queries.only_watch(watch)[1]):
        words = tuple(map(intern, post.words.split()))
        yield Document(
            post.id, post.text, post.created_at, words, post.fingerprint, post.lat, post.lon
        )
