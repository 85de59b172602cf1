"""A DMMOT topic's fitted curves, in posts, to set beside its real counts."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import json
from scipy.special import betainc

from stream_app.pipeline.windows import Period
from stream_app.store.findings import TopicRow


class Curve(NamedTuple):
    """A beta distribution over the times of one refit's posts."""

    start: float
    end: float
    alpha: float
    beta: float

    def shares(self, edges: Sequence[int]) -> list[float]:
        """Give the share of the topic's posts that it expects between each two edges."""
        places = ((np.array(edges) - self.start) / (self.end - self.start)).clip(0, 1)
        shares: list[float] = np.diff(betainc(self.alpha, self.beta, places)).tolist()
        return shares


def expected(
    rows: Iterable[TopicRow], edges: Sequence[int], count: Callable[[Period], int]
) -> list[tuple[Curve, dict[int, float]]]:
    """Give the curves that cover some columns, each with the posts that it expects in its own.

    One refit's curve covers only that refit's posts, so a long period takes several: the latest
    first, then each time the one that reaches farthest back. A curve is scaled to `count`, the
    topic's real posts over the curve's whole span, so that only its shape is the model's.
    """
    curves = [Curve(*json.decode(row.curve)) for row in rows if row.curve]
    pieces: list[tuple[Curve, dict[int, float]]] = []
    until = len(edges) - 1
    while until and (left := [c for c in curves if c.start < edges[until] and c.end > edges[0]]):
        reaching = [curve for curve in left if curve.end >= edges[until]]
        curve = min(reaching) if pieces and reaching else max(left, key=lambda curve: curve.end)
        own = [at for at in range(until) if edges[at + 1] > curve.start and edges[at] < curve.end]
        posts, shares = count(Period(int(curve.start), int(curve.end) + 1)), curve.shares(edges)
        # Its first column is only partly its own, so an earlier curve takes that if one can.
        if own[1:] and any(c.start < curve.start <= edges[own[1]] <= c.end for c in left):
            own = own[1:]
        # A column that it barely enters would draw a dip that the model does not have.
        drawn = [at for at in own if curve.start <= (edges[at] + edges[at + 1]) / 2 <= curve.end]
        pieces.append((curve, {at: posts * shares[at] for at in drawn or own}))
        until = own[0]
    return pieces[::-1]
