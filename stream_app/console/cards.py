"""A post, as pages and the API show it."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import msgpack
from pydantic import AfterValidator

from models.encoder.folder import LABELS
from stream_app.console.scope import Scope
from stream_app.console.shapes import View
from stream_app.console.ui import web_link
from stream_app.names import event_name
from stream_app.store.bulk import StoredRow

Sentiment = Literal["negative", "neutral", "positive", "unscored"]


class Quote(View):
    text: str
    """An unbroken piece of the post as written."""
    post_id: str
    source: str
    created_at: datetime
    url: Annotated[str | None, AfterValidator(web_link)]


class Sentence(View):
    """`start` and `end` count the code points of the post's text."""

    start: int
    end: int
    sentiment: str
    score: float


class PostView(View):
    key: str
    """What names the post in this API. Its `id` is the platform's."""
    id: str
    source: str
    created_at: datetime
    text: str
    url: str | None
    """Only ever http or https."""
    region: str | None
    event_id: str | None
    sentiment: Sentiment
    sentiment_score: float | None
    corrected: bool = False
    """Whether a user has set `sentiment`."""
    sentences: list[Sentence]
    voice: str | None
    """own, news, promotion or copy."""
    is_copy: bool
    copies: int = 0
    """The number of other posts, with the same text, that this one stands for."""
    likes: int | None
    reposts: int | None
    comments: int | None

    def pieces(self) -> list[tuple[str, str | None]]:
        """Cut the text into runs, each with its sentiment if it carries one."""
        pieces: list[tuple[str, str | None]] = []
        reached = 0
        for sentence in self.sentences:
            if sentence.sentiment == self.sentiment != "neutral" and sentence.start >= reached:
                pieces.append((self.text[reached : sentence.start], None))
                pieces.append((self.text[sentence.start : sentence.end], sentence.sentiment))
                reached = sentence.end
        return [piece for piece in (*pieces, (self.text[reached:], None)) if piece[0]]


def post_view(scope: Scope, row: StoredRow, copies: int = 0, corrected: bool = False) -> PostView:
    """Read a row that has the post's columns, `copy` and `root`."""
    tagged = msgpack.decode(row.sentences) if row.sentences else ()
    return PostView(
        key=row.key.hex(),
        id=row.id,
        source=row.source,
        created_at=scope.time(row.created_at),
        text=row.text,
        url=web_link(row.url),
        region=row.region,
        event_id=event_name(scope.watch, row.root) if row.root else None,
        sentiment=row.sentiment,
        sentiment_score=None if row.negative is None else (row.positive - row.negative) / 1000,
        corrected=corrected or bool(getattr(row, "corrected", False)),
        sentences=[
            Sentence(start=start, end=end, sentiment=LABELS[label], score=(up - down) / 1000)
            for start, end, label, down, _, up in tagged
        ],
        voice=getattr(row, "voice", None),
        is_copy=row.copy,
        copies=copies,
        likes=row.likes,
        reposts=row.reposts,
        comments=row.comments,
    )
