"""An inverted index of characters and their pairs, which needs no word boundaries.

Texts are indexed a segment at a time. A text that holds a word holds all the word's grams, so the
index gives every match. Grams are hashed and have no places, so it may give a few more.

>>> shards = index(["台风登陆", "风大", "登台"], [[], [], ["region 北京"]])
>>> [holders(shards[shard_of(gram)], gram).tolist() for gram in grams_of("台风")]
[[0]]
>>> gram = label_gram("region 北京")
>>> holders(shards[shard_of(gram)], gram).tolist()
[2]
"""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

_PLACE_BITS, _SHARD_BITS = 12, 8
_REST_BITS = 32 - _PLACE_BITS
_GRAM_BITS = _SHARD_BITS + _REST_BITS
SEGMENT = 1 << _PLACE_BITS
"""The most texts that are indexed together."""

_MIX = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
_CHARACTERS_AT_ONCE = 1 << 18
_ASKED = 16  # of a word's grams; more would narrow the search no further
_INDEXED = np.array([chr(code).isalnum() for code in range(128)] + [True])

_Numbers = NDArray[np.uint64]


def index(texts: Sequence[str], labels: Sequence[Sequence[str]]) -> dict[int, bytes]:
    """Give the shards for folded texts, each of which can also be found by its `labels`."""
    named = [label_gram(name) << _PLACE_BITS | at for at, own in enumerate(labels) for name in own]
    postings = np.concatenate([np.array(named, np.uint64), *_postings(texts)])
    postings.sort()
    cuts = np.searchsorted(postings, np.arange((1 << _SHARD_BITS) + 1, dtype=np.uint64) << 32)
    parts = np.split(postings.astype("<u4"), cuts[1:-1])
    return {shard: _pack(part) for shard, part in enumerate(parts) if len(part)}


def grams_of(word: str) -> list[int]:
    """Give grams that any text with this folded word has: its longest, spread along it."""
    ones, twos, threes = (grams for grams, _ in _grams(_codes(word)))
    grams = np.concatenate([threes, twos]) if len(twos) else ones
    return sorted(set(grams[:: len(grams) // _ASKED + 1].tolist()))


def label_gram(label: str) -> int:
    return zlib.crc32(label.encode()) >> (32 - _GRAM_BITS)


def shard_of(gram: int) -> int:
    return gram >> _REST_BITS


def holders(shard: bytes, gram: int) -> NDArray[np.uint32]:
    """Give the places of the texts that may hold a gram."""
    steps = np.frombuffer(zlib.decompress(shard), np.uint8).reshape(4, -1).T.copy().view("<u4")
    postings: NDArray[np.uint32] = np.cumsum(steps, dtype=np.uint32)
    own: NDArray[np.uint32] = postings[postings >> _PLACE_BITS == gram % (1 << _REST_BITS)]
    return own & np.uint32(SEGMENT - 1)


def _postings(texts: Sequence[str]) -> Iterator[_Numbers]:
    """Give each text's distinct grams, with its place in the low bits, a few texts at a time."""
    lengths = np.array([len(text) + 1 for text in texts], np.int64)
    groups = np.cumsum(lengths) // _CHARACTERS_AT_ONCE
    for group in np.unique(groups):
        places = np.flatnonzero(groups == group)
        codes = _codes(" ".join(texts[places[0] : places[-1] + 1]))
        owners = np.repeat(places.astype(np.uint64), lengths[places])
        found = np.concatenate([grams << _PLACE_BITS | owners[at] for grams, at in _grams(codes)])
        found.sort()
        yield np.concatenate([found[:1], found[1:][found[1:] != found[:-1]]])


def _grams(codes: _Numbers) -> Iterator[tuple[_Numbers, NDArray[np.intp]]]:
    """Give the grams of each length, and where they start. Only ASCII, being so few, has three."""
    indexed = _INDEXED[np.minimum(codes, 128)]
    latin = indexed & (codes < 128)
    for length, starts in enumerate(
        (indexed, indexed[:-1] & indexed[1:], latin[:-2] & latin[1:-1] & latin[2:]), 1
    ):
        at = np.flatnonzero(starts)
        joined = codes[at]
        for offset in range(1, length):
            joined = joined << np.uint64(21) | codes[at + offset]
        yield joined * _MIX >> np.uint64(64 - _GRAM_BITS), at


def _codes(text: str) -> _Numbers:
    return np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.uint64)


def _pack(postings: NDArray[np.uint32]) -> bytes:
    """The steps between sorted postings are small, so their high bytes compress to nothing."""
    steps = np.diff(postings, prepend=np.uint32(0)).astype("<u4")
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return packer.compress(steps.view(np.uint8).reshape(-1, 4).T.tobytes()) + packer.flush()
