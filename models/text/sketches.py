"""Sketches that differ in few bits for near-copies of one text: one-bit MinHash, 64 times."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models.compiled import compiled

NEAR = 13
"""The bits in which two texts differ when about 60% of their character pairs are shared."""

_READ = 240  # characters
_LEAST_PAIRS = 12
_LONGEST_MARK = 48  # characters of a hashtag or an emoticon
_MULTIPLIERS = np.array([pow(0x9E3779B1, n, 2**32) for n in range(1, 65)], np.uint32)
_HASH, _OPEN, _CLOSE, _AT = map(ord, "#[]@")


def sketches(texts: Sequence[str]) -> list[int]:
    """Read only the writer's own Chinese prose. A text with too little of it gets 0.

    >>> advert = "正宗乳胶枕头限时特价，天然材质透气护颈，全国包邮到家"
    >>> one, other, short = sketches([advert, f"#好物# 快看{advert}x7Qa", "地震了"])
    >>> (one ^ other).bit_count() <= NEAR, short
    (True, 0)
    """
    own = [text[:_READ].partition("//@")[0] for text in texts]
    codes = np.frombuffer("".join(own).encode("utf-32-le", "replace"), np.uint32)
    ends = np.cumsum([len(text) for text in own], dtype=np.int64)
    found: list[int] = _sketch(codes, ends, _MULTIPLIERS).tolist()
    return found


@compiled
def _sketch(
    codes: NDArray[np.uint32], ends: NDArray[np.int64], multipliers: NDArray[np.uint32]
) -> NDArray[np.uint64]:
    found, least, at = np.zeros(len(ends), np.uint64), np.empty(64, np.uint32), 0
    for text, end in enumerate(ends):
        least[:], pairs, previous, named = 0xFFFFFFFF, 0, np.int64(0), False
        while at < end:
            code, at = codes[at], at + 1
            if code in (_HASH, _OPEN):
                for close in range(at, min(end, at + _LONGEST_MARK)):
                    if codes[close] == (_HASH if code == _HASH else _CLOSE):
                        at = close + 1
                        break
            if not 0x3400 <= code <= 0x9FFF:
                named = code == _AT or (named and 0x30 <= code <= 0x7A and code != ord(":"))
            elif not named:
                mixed = ((previous << 16) | np.int64(code)) * 0x45D9F3B
                pair = np.uint32(mixed ^ (mixed >> 23))
                for bit in range(64):
                    least[bit] = min(least[bit], np.uint32(pair * multipliers[bit]))
                pairs, previous = pairs + 1, np.int64(code)
        if pairs >= _LEAST_PAIRS:
            for bit in range(64):
                found[text] |= np.uint64((least[bit] >> 11) & 1) << np.uint64(bit)
    return found
