"""The parameters that choose posts, for the page, the API and the download alike."""

import re
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from fastapi import Depends, Path, Query
from pydantic import BeforeValidator, Field

from models.figures.figure import group_key
from producers.regions import region_name
from stream_app.console.cards import Sentiment
from stream_app.console.problems import Problem
from stream_app.console.scope import Scope
from stream_app.pipeline.windows import ALWAYS
from stream_app.query import tree
from stream_app.query.parser import QueryError, parse
from stream_app.query.tokens import normal
from stream_app.store.bulk import StoredRow
from stream_app.store.corrections_effects import Effects
from stream_app.store.search import Search
from stream_app.store.search_filter import Box, PostFilter, Sort

NO_REGION = "none"
MAX_SEARCH = 500

_KEY = "^[0-9a-f]{32}$"
_DEGREES = r"-?[0-9]{1,3}(\.[0-9]{1,20})?"
_FIGURE = "[a-z]+:[^:]*:[0-9]{1,18}"
_OPERATORS = re.compile(r"(?<![A-Za-z])(AND|OR|NOT|NEAR)(?![A-Za-z])|[|｜]")

Key = Annotated[str, Path(pattern=_KEY, description="The post's `key`.")]
_Name = Annotated[str, Field(max_length=256)]


def _several(description: str) -> Any:
    return Query(max_length=100, description=f"{description} Repeat it to allow several.")


def _one(description: str, max_length: int = 256, pattern: str | None = None) -> Any:
    return Query(description=description, max_length=max_length, pattern=pattern)


_Filled = BeforeValidator(lambda values: [value for value in values if value != ""])
_Voice = Literal["own", "news", "promotion", "copy"]


@dataclass(frozen=True)
class Choice:
    """What was asked for, as it was written."""

    q: Annotated[str, _one("Words, or a watch's query.", max_length=MAX_SEARCH)] = ""
    event: Annotated[str, _one("An event's id. Merges are followed.")] = ""
    topic: Annotated[list[_Name] | None, _Filled, _several("A topic's id.")] = None
    focus: Annotated[str, _one("A focus's id, or a named focus's name.")] = ""
    development: Annotated[str, _one("The id of a development that the posts carry.")] = ""
    figure: Annotated[
        str, _one("With `event`: KIND:GROUP:COUNT, as in `dead::2`.", pattern=f"^({_FIGURE})?$")
    ] = ""
    alert: Annotated[str, _one("The id of an alert that cites the posts.")] = ""
    sentiment: Annotated[list[Sentiment] | None, _Filled, _several("As corrected.")] = None
    voice: Annotated[list[_Voice] | None, _Filled, _several("The form of the text.")] = None
    source: Annotated[list[_Name] | None, _Filled, _several("The platform.")] = None
    region: Annotated[list[_Name] | None, _Filled, _several("A place, or `none`.")] = None
    not_region: Annotated[list[_Name] | None, _Filled, _several("A place to leave out.")] = None
    box: Annotated[
        str, _one("West, south, east, north.", pattern=rf"^({_DEGREES}(,{_DEGREES}){{3}})?$")
    ] = ""
    id: Annotated[list[_Name] | None, _Filled, _several("The platform's id of a post.")] = None
    number: Annotated[
        list[Annotated[int, Field(ge=1, le=2**53)]] | None, _several("A sequence number.")
    ] = None
    copies_of: Annotated[
        str, _one("The `key` of a post with the same text.", pattern=f"{_KEY}|^$")
    ] = ""
    copies: Annotated[bool, Query(description="False leaves out repeated texts.")] = True
    sort: Annotated[Sort, Query(description="`shared` adds up reposts, comments and likes.")] = (
        "newest"
    )


Choosing = Annotated[Choice, Depends()]


def post_filter(scope: Scope, choice: Choice) -> PostFilter:
    topics, focus = choice.topic or (), _numbered(scope, "f", choice.focus)
    models = [[n for name in topics if (n := _numbered(scope, kind, name))] for kind in "td"]
    development = _numbered(scope, "n", choice.development)
    for name in topics:
        if not (_numbered(scope, "t", name) or _numbered(scope, "d", name)):
            raise Problem(404, "posts.no_topic", id=name)
    if choice.development and not development:
        raise Problem(404, "posts.no_development", id=choice.development)
    copied = stored_post(scope, choice.copies_of)[1] if choice.copies_of else None
    return PostFilter(
        query=search_query(choice.q),
        period=ALWAYS if scope.preset == "all" else scope.period,
        event=standing_event(scope, choice.event) if choice.event else None,
        topics=tuple(models[0]),
        dmmot_topics=tuple(models[1]),
        focus=focus or choice.focus or None,
        figure=_figure(choice),
        development=development,
        numbers=_numbers(scope, choice),
        ids=tuple(choice.id or ()),
        fingerprints=(copied.fingerprint,) if copied else (),
        sentiments=tuple(choice.sentiment or ()),
        voices=tuple(choice.voice or ()),
        sources=tuple(choice.source or ()),
        regions=tuple(map(_region, choice.region or ())),
        not_regions=tuple(map(_region, choice.not_region or ())),
        box=Box(*map(float, choice.box.split(","))) if choice.box else None,
        copies=choice.copies,
        sort=choice.sort,
    )


def search_query(text: str) -> tree.Query | None:
    """Read a query. Text that is none, and has no operator, is a pasted phrase."""
    if not normal(text):
        return None
    try:
        return parse(text, "The search")
    except QueryError:
        if _OPERATORS.search(text):
            raise
        return tree.Keyword(normal(text))


def stored_post(scope: Scope, key: str) -> tuple[Scope, StoredRow]:
    """Find a post in this watch or else in another, and give it with that watch's scope."""
    others = scope.queries.watches()
    for name, number in {scope.watch: scope.watch_id, **others}.items():
        if post := Search(scope.connection, number).post(bytes.fromhex(key)):
            return replace(scope, watch=name, watch_id=number), post
    raise Problem(404, "posts.no_post", key=key)


def standing_event(scope: Scope, event_id: str) -> int:
    """Give the number of the event that merges have made of this one."""
    if not (event := Effects(scope.connection).standing(scope.watch_id, scope.number(event_id))):
        raise Problem(404, "shell.no_event", id=event_id)
    return int(event.id)


def _numbered(scope: Scope, kind: str, name: str) -> int | None:
    found = re.fullmatch(rf"{re.escape(scope.watch)}-{kind}([0-9]{{1,18}})", name)
    return int(found[1]) if found else None


def _figure(choice: Choice) -> tuple[str, str, int] | None:
    if not choice.figure:
        return None
    if not choice.event:
        raise Problem(400, "posts.figure_alone")
    kind, group, count = choice.figure.split(":")
    return kind, group_key(group), int(count)


def _numbers(scope: Scope, choice: Choice) -> tuple[int, ...] | None:
    if not choice.alert:
        return tuple(choice.number) if choice.number else None
    if not (stored := scope.queries.alerts(scope.watch_id).get(choice.alert)):
        raise Problem(404, "posts.no_alert", id=choice.alert)
    cited = ((post.created_at, post.post_id) for post in stored.alert.account.evidence)
    numbers = Search(scope.connection, scope.watch_id).numbers(cited)
    return tuple(n for n in numbers if not choice.number or n in choice.number)


def _region(written: str) -> str:
    return "" if written == NO_REGION else region_name(written) or written
