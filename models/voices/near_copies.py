"""Know a pasted text again, though its credit line or a few of its words have changed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models.compiled import compiled, inlined
from models.text.sketches import sketches

REMEMBERED = 4096
"""The posts that a post is compared with."""

_SHORTEST = 60  # characters; people often write much the same short post
_NEAR = 6  # bits of a sketch: about 80% of the character pairs are shared


class NearCopies:
    """Its state is the sketches of the latest texts. Give it those again to restore it.

    >>> report = "今天上午，受积水影响的三座地铁车站已全部恢复开放，其余线路运行正常。"
    >>> report += "运营方表示，将在雨季前更换各出入口的挡水板，并增加夜间巡查。"
    >>> NearCopies().mark([report, "地铁终于通了，今天不用再挤公交车去上班了", f"{report}（晨报）"])
    [False, False, True]
    """

    def __init__(self, latest: Sequence[str] = ()) -> None:
        self._sketches = _sketches(latest[-REMEMBERED:])

    def mark(self, texts: Sequence[str]) -> list[bool]:
        """Say of each text whether one of those just before it is nearly the same."""
        known = np.concatenate([self._sketches, _sketches(texts)])
        near: list[bool] = _mark(known, len(self._sketches)).tolist()
        self._sketches = known[-REMEMBERED:]
        return near


def _sketches(texts: Sequence[str]) -> NDArray[np.uint64]:
    return np.array(sketches([text if len(text) >= _SHORTEST else "" for text in texts]), np.uint64)


@inlined
def _bits(value: np.uint64) -> np.uint64:
    value -= (value >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    value = (value & pairs) + ((value >> np.uint64(2)) & pairs)
    value = (value + (value >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (value * np.uint64(0x0101010101010101)) >> np.uint64(56)


@compiled
def _mark(known: NDArray[np.uint64], first: int) -> NDArray[np.bool_]:
    near = np.zeros(len(known) - first, np.bool_)
    for at in range(first, len(known)):
        if known[at]:  # a text with too little prose has none
            sketch, earlier, alike = known[at], known[max(at - REMEMBERED, 0) : at], 0
            for other in range(len(earlier)):
                alike += 1 if _bits(sketch ^ earlier[other]) <= _NEAR else 0
            near[at - first] = alike > 0
    return near
