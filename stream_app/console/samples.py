"""The few posts that stand for an event: its earliest, its most typical and its most shared."""

from collections.abc import Iterable
from dataclasses import replace

from models.events.description import members_of, rank
from stream_app.console.cards import PostView, post_view
from stream_app.console.scope import Scope, growth
from stream_app.console.shapes import View
from stream_app.store.bulk import StoredRow
from stream_app.store.search import PostFilter, Search

_SHOWN = 3
_CANDIDATES = 30  # so that some are left once copies are folded
_SAMPLE = 100


class Samples(View):
    """No text comes twice. A post's `copies` counts the others in the event that repeat it."""

    earliest: list[PostView]
    typical: list[PostView]
    most_shared: list[PostView]
    """By reposts, comments and likes; where the feed gives none, by copies."""


def samples(scope: Scope, root: int, size: int) -> Samples:
    """Choose among an event's `size` posts in the period."""
    search, wanted = Search(scope.connection, scope.watch_id), PostFilter(None, scope.period, root)
    repeated = scope.overview.repeated(root, scope.period)
    copies, shown = {row.fingerprint: row.posts - 1 for row in repeated}, set[int]()

    def numbered(numbers: tuple[int, ...]) -> list[StoredRow]:
        rows = search.page(PostFilter(numbers=numbers), len(numbers)).rows if numbers else []
        return sorted(rows, key=lambda row: numbers.index(row.sequence))

    def central() -> tuple[int, ...]:
        rows = numbered(scope.overview.spread(root, scope.period, _SAMPLE))
        order = rank(members_of(rows))[:_CANDIDATES] if rows else []
        return tuple(rows[at].sequence for at in order)

    def chosen(rows: Iterable[StoredRow]) -> list[PostView]:
        views: list[PostView] = []
        for row in rows:
            if row.fingerprint not in shown and len(views) < _SHOWN:
                shown.add(row.fingerprint)
                views.append(post_view(scope, row, copies.get(row.fingerprint, 0)))
        return views

    earliest = chosen(search.page(replace(wanted, sort="oldest"), _CANDIDATES).rows)
    reached = search.page(replace(wanted, sort="shared"), _CANDIDATES).rows
    shared = [row for row in reached if row.reposts or row.comments or row.likes]
    most_shared = chosen(shared + numbered(tuple(row.first for row in repeated[:_CANDIDATES])))
    typical = chosen(numbered(scope.memo(("typical", root, scope.period), central, growth(size))))
    return Samples(earliest=earliest, typical=typical, most_shared=most_shared)
