"""Rename and merge events, correct a post's sentiment, and see what has been corrected."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import Field

from stream_app.console.cards import Sentiment
from stream_app.console.desk import desk_of
from stream_app.console.downloads import DOWNLOAD, Form, download, exporting
from stream_app.console.post_filters import Key, standing_event, stored_post
from stream_app.console.problems import Problem
from stream_app.console.routing import action, view
from stream_app.console.scope import Asking, Scope
from stream_app.console.shapes import Body, Limit, Paged, View
from stream_app.corrections.applying import Corrector
from stream_app.exports.corrections import CORRECTIONS
from stream_app.names import event_name
from stream_app.pipeline.windows import wall_time
from stream_app.store.corrections import Correction, Corrections, Kind
from stream_app.store.search import Search
from stream_app.wording.printable import printable

MAX_TITLE = 100


def _seen_through(request: Request) -> Iterator[None]:
    """An action only queues its command. Hold the answer until that has been applied."""
    yield
    desk = desk_of(request)
    Corrector(desk.store, desk.settings).see_through()
    desk.forget()


router = APIRouter(tags=["corrections"])
_actions = APIRouter(dependencies=[Depends(_seen_through, scope="function")])


class Renaming(Body):
    title: Annotated[str, Field(max_length=MAX_TITLE)] = ""
    """Empty gives the event its automatic title back."""


class Merging(Body):
    into: Annotated[str, Field(max_length=100)]
    """The id of the event that is to stand for both."""


class Relabelling(Body):
    sentiment: Sentiment


class CorrectionView(View):
    number: int
    kind: Kind
    made_at: datetime
    """By the wall clock."""
    event_id: str | None
    """The event that was renamed, or merged away."""
    event_title: str | None
    """In the list, what that event or the one that it merged into is called now."""
    title: str | None
    into: str | None
    post: str | None
    """The post's `key`."""
    text: str | None
    """The post's, until retention drops it."""
    sentiment: str | None
    model_sentiment: str | None


class CorrectionPage(Paged[CorrectionView]):
    """The latest first."""


@action(_actions, "/events/{event_id}/rename")
def rename_event(scope: Scope, event_id: str, body: Renaming) -> CorrectionView:
    """Give an event a title.

    Pages, exports, and later alerts and summaries use it.
    """
    title = " ".join(printable(body.title).split())
    return _queued(
        scope,
        _command(scope, "rename")._replace(event=standing_event(scope, event_id), value=title),
    )


@action(_actions, "/events/{event_id}/merge")
def merge_event(scope: Scope, event_id: str, body: Merging) -> CorrectionView:
    """Merge an event into another.

    Its posts, past and future, count under that one, and its id leads there. It cannot be undone.
    """
    gone, kept = standing_event(scope, event_id), standing_event(scope, body.into.strip())
    if gone == kept:
        raise Problem(409, "corrections.same", id=event_name(scope.watch, kept))
    return _queued(scope, _command(scope, "merge")._replace(event=gone, target=kept))


@action(_actions, "/posts/{key}/sentiment")
def correct_sentiment(scope: Scope, key: Key, body: Relabelling) -> CorrectionView:
    """Set a post's sentiment.

    It holds in all the post's watches. Setting the model's own label brings its score back.
    """
    scope, post = stored_post(scope, key)
    earlier = Corrections(scope.connection).of_post(post.key)
    command = _command(scope, "sentiment")._replace(post=post.key, value=body.sentiment)
    return _queued(scope, command._replace(was=earlier.was if earlier else post.sentiment))


@view(router, "/corrections", "corrections.html")
def corrections(
    scope: Scope, cursor: Annotated[int | None, Query(ge=1, lt=2**31)] = None, limit: Limit = 50
) -> CorrectionPage:
    """List the corrections made in a watch, the latest first."""
    found = Corrections(scope.connection).latest(scope.watch_id, limit + 1, cursor)
    return CorrectionPage(
        items=[_view(scope, correction) for correction in found[:limit]],
        next=str(found[limit - 1].number) if len(found) > limit else None,
    )


@router.get("/api/corrections/export", summary="Download the corrected posts.", **DOWNLOAD)
def export_corrections(request: Request, asked: Asking, form: Form = "csv") -> Response:
    """The file is one that `windvane train --labelled` takes. It covers all watches, or `watch`."""
    with desk_of(request).reading(asked) as scope:
        only = asked.watch if scope.watch_id else None
        rows = CORRECTIONS.rows(exporting(scope, only))
        return download("corrections", form, CORRECTIONS.columns, rows)


router.include_router(_actions)


def _command(scope: Scope, kind: Kind) -> Correction:
    return Correction(scope.watch_id, kind, wall_time())


def _queued(scope: Scope, command: Correction) -> CorrectionView:
    return _view(scope, command._replace(number=Corrections(scope.connection).add(command)))


def _view(scope: Scope, correction: Correction) -> CorrectionView:
    key, event, into = correction.post, correction.event, correction.target
    post = Search(scope.connection, scope.watch_id).post(key) if key else None
    root = (
        scope.queries.roots(scope.watch_id, [event])[event]
        if event and correction.applied_at
        else None
    )
    return CorrectionView(
        number=correction.number,
        kind=correction.kind,
        made_at=scope.time(correction.made_at),
        event_id=event_name(scope.watch, event) if event else None,
        event_title=scope.titles([root])[root].title if root else None,
        title=correction.value if correction.kind == "rename" else None,
        into=event_name(scope.watch, into) if into else None,
        post=key.hex() if key else None,
        text=(post.text or None) if post else None,
        sentiment=correction.value if key else None,
        model_sentiment=correction.was,
    )
