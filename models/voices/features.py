"""What the voices' classifier sees: a text's shape, its characters and pairs, and its cue words.

Hashtags say what a post is about and not how it speaks, so only their cue words are seen.
"""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.compiled import compiled, inlined
from models.text.cleaning import HAN, fold
from models.text.hashing import extend, word_hash

GRAMS = 1 << 15
"""Features below this are hashed characters and pairs."""

HEAD, TAIL = 200, 40  # the characters that are read of a long post
_CONSTANT, _LENGTH, _SHORT, _TAGGED, _MANY_TAGS, _TAG_SHARE, _HEADLINE = range(7)
_MENTIONS, _LINKS, _EMOTICONS, _DIGITS, _LATIN, _SYMBOLS, _STOPS, _EXCLAIMS = range(7, 15)
_FIRST_CUE = 15
_LONGEST_NAME, _LONGEST_TAG, _LONGEST_EMOTICON = 15, 64, 12
_HASH, _AT, _OPEN, _CLOSE, _BRACKET, _ZERO, _SPACE, _H, _T = map(ord, "#@[]【0 ht")
_HAN_FIRST, _HAN_LAST = ord(HAN[0]), ord(HAN[-1])


class Features(NamedTuple):
    """For each post: its hashed n-grams, as a sparse row of equal values, and its counts."""

    grams: NDArray[np.int32]
    starts: NDArray[np.int64]
    gram_values: NDArray[np.float32]
    counts: NDArray[np.float32]


class _Tables(NamedTuple):
    folded: NDArray[np.uint32]
    cue_hashes: NDArray[np.uint64]
    cue_classes: NDArray[np.int64]
    cue_lengths: NDArray[np.uint8]
    """For each character, the length of the longest cue that starts with it."""


def features(texts: Sequence[str]) -> Features:
    ends = [t if len(t) <= HEAD + TAIL else f"{t[:HEAD]} {t[-TAIL:]}" for t in texts]
    codes = np.frombuffer("".join(ends).encode("utf-32-le", "replace"), np.uint32)
    bounds, tables = np.cumsum([0, *map(len, ends)], dtype=np.int64), _tables()
    found = Features(
        np.empty(2 * len(codes), np.int32),
        np.zeros_like(bounds),
        np.empty(len(ends), np.float32),
        np.zeros((len(ends), _FIRST_CUE + 2 * len(_classes())), np.float32),
    )
    _extract(codes, bounds, tables, found)
    return found


def cue_counts(found: Features, name: str) -> NDArray[np.float32]:
    """Count each post's cues of one class, in its prose and its hashtags."""
    first = _FIRST_CUE + [*_classes()].index(name)
    return np.asarray(np.expm1(found.counts[:, first :: len(_classes())]).sum(axis=1))


@cache
def _classes() -> dict[str, list[str]]:
    text = files("models.voices").joinpath("cues.toml").read_text("utf-8")
    return {name: words.split() for name, words in tomllib.loads(text).items()}


@cache
def _tables() -> _Tables:
    folded = np.arange(1 << 16, dtype=np.uint32)
    wide = [*range(0x41, 0x5B), *range(0x4E00, 0xA000), *range(0xFF01, 0xFF5F), ord("￥")]
    for code, plain in zip(wide, fold(" ".join(map(chr, wide))).split(" "), strict=True):
        folded[code] = min(ord(plain[0]), 0xFFFF)
    cues = {word: number for number, words in enumerate(_classes().values()) for word in words}
    hashes, lengths = np.array([*map(word_hash, cues)], np.uint64), np.zeros(1 << 16, np.uint8)
    for word in sorted(cues, key=len):
        lengths[ord(word[0])] = len(word)
    order = hashes.argsort()
    return _Tables(folded, hashes[order], np.array([*cues.values()])[order], lengths)


@inlined
def _closing(text: NDArray[np.uint32], at: int, mark: int, reach: int) -> int:
    """Give the place of the mark that closes the one at `at`, or else `at`."""
    for ahead in range(at + 1, min(at + reach + 2, len(text))):
        if text[ahead] == mark:
            return ahead
    return at


@inlined
def _cue(text: NDArray[np.uint32], at: int, tables: _Tables) -> tuple[int, int]:
    """Give the class and the length of the longest cue at a place, or -1 and 0."""
    value, found, length = np.uint64(0), -1, 0
    for size in range(1, min(int(tables.cue_lengths[text[at]]), len(text) - at) + 1):
        value = extend(value, text[at + size - 1])
        low, high = 0, len(tables.cue_hashes) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if tables.cue_hashes[middle] < value else (low, middle)
        if tables.cue_hashes[low] == value:
            found, length = tables.cue_classes[low], size
    return found, length


@inlined
def _markup_end(text: NDArray[np.uint32], at: int, counts: NDArray[np.float32]) -> int:
    """Count an @name, a link or an emoticon that starts at `at`, and give where it ends."""
    if text[at] == _AT:
        counts[_MENTIONS] += 1
        for end in range(at + 1, len(text)):
            if end > at + _LONGEST_NAME or not (text[end] >= _HAN_FIRST or _is_latin(text[end])):
                return end
        return len(text)
    if at + 2 < len(text) and text[at] == _H and text[at + 1] == _T and text[at + 2] == _T:
        counts[_LINKS] += 1
        for end in range(at + 1, len(text)):
            if text[end] <= _SPACE or text[end] > 0x7E or text[end] == _HASH:
                return end
        return len(text)
    close = _closing(text, at, _CLOSE, _LONGEST_EMOTICON) if text[at] == _OPEN else at
    counts[_EMOTICONS] += close > at
    return close + (close > at)


@inlined
def _is_latin(code: int) -> bool:
    return 0x61 <= code <= 0x7A or _ZERO <= code <= _ZERO + 9


@inlined
def _count_character(code: int, counts: NDArray[np.float32]) -> None:
    if code == _ZERO:
        counts[_DIGITS] += 1
    elif _is_latin(code):
        counts[_LATIN] += 1
    elif code == 0x3002:
        counts[_STOPS] += 1
    elif code in (0x21, 0x3F):
        counts[_EXCLAIMS] += 1
    elif 0x2100 <= code < 0x3000 or code == 0xFFFF:
        counts[_SYMBOLS] += 1


@compiled
def _extract(
    codes: NDArray[np.uint32], bounds: NDArray[np.int64], tables: _Tables, found: Features
) -> None:
    classes, used = (found.counts.shape[1] - _FIRST_CUE) // 2, 0
    last_post = np.full(GRAMS, -1, np.int32)
    plain = tables.folded[np.minimum(codes, 0xFFFF)]
    for post in range(len(bounds) - 1):
        text, counts = plain[bounds[post] : bounds[post + 1]], found.counts[post]
        tag_end = markup_end = cue_end = prose = tagged = tags = 0
        last = _SPACE
        for at in range(len(text)):
            code = int(text[at])
            if at >= tag_end and code == _HASH:
                close = _closing(text, at, _HASH, _LONGEST_TAG)
                tag_end, tags = close + 1, tags + 1
            if at >= cue_end:
                own, length = _cue(text, at, tables)
                if own >= 0:
                    counts[_FIRST_CUE + own + classes * (at < tag_end)] += 1
                    cue_end = at + length
            if at >= max(markup_end, tag_end):
                markup_end = _markup_end(text, at, counts)
            if at < tag_end or at < markup_end or code == 0x200B or code == 0xFFFD:
                tagged, last = tagged + (at < tag_end), _SPACE
                continue
            code = _ZERO if _ZERO <= code <= _ZERO + 9 else max(code, _SPACE)
            counts[_HEADLINE] += code == _BRACKET and prose < 3
            _count_character(code, counts)
            prose += _HAN_FIRST <= code <= _HAN_LAST
            for value in (extend(np.uint64(0), code), extend(extend(np.uint64(0), last), code)):
                gram = np.int64(value >> np.uint64(49))
                if last_post[gram] != post:
                    last_post[gram], found.grams[used], used = post, gram, used + 1
            last = code
        counts[_TAGGED], counts[_MANY_TAGS] = min(tags, 1), max(tags - 2, 0)
        counts[:] = np.log1p(counts)
        counts[_CONSTANT], counts[_LENGTH], counts[_SHORT] = 3, np.log1p(prose) / 3, prose < 12
        counts[_TAG_SHARE] = tagged / (len(text) + 1)
        for shape in (_DIGITS, _LATIN):
            counts[shape] /= 2
        found.starts[post + 1] = used
        # A long post holds many n-grams by chance, so each counts for less.
        found.gram_values[post] = 2.5 / np.sqrt(used - found.starts[post] + 10)
