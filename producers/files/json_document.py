"""The posts in a JSON document of any size: an array, or arrays inside an object."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

from producers.columns import MEANINGS, field_of, plain
from producers.errors import DamageError, InputError, RejectError
from producers.files.table import Row
from producers.hints import Hints
from producers.limits import MAX_DEPTH, MAX_RECORD_BYTES, oversized
from producers.nesting import LENIENT, is_too_deep, too_deep

_BETWEEN = re.compile(r"(?:[\s,\ufeff]++|//[^\n]*+|```\w*+)*+")
_STRING_BODY = re.compile(r'(?:[^"\\]++|\\.)*+', re.S)
_SURE_TEXT = MEANINGS["text"][1]
_HELD = 1000  # the items of an inner array that may come before its first post
_TOO_LARGE = object()


class Finder:
    """Tells posts from what is wrapped around them."""

    def __init__(self, hints: Hints) -> None:
        self._text = re.split(r"[.+]", hints.columns.get("text", ""))[0]

    def is_post(self, value: object, inner: bool = True) -> bool:
        """Whether it has a text, by a name that settles it, or by a weaker one and a time."""
        if not isinstance(value, dict):
            return False
        if self._text:
            return self._text in value
        texts = [
            MEANINGS[plain(key)]
            for key, cell in value.items()
            if field_of(key) in ("text", "title") and not isinstance(cell, dict | list)
        ]
        if any(field == "text" and rank <= _SURE_TEXT for field, rank, _ in texts):
            return True
        if texts and any(field_of(key) == "created_at" for key in value):
            return not _lists_texts(value)  # such as {"message": "ok", "time": 1, "data": [...]}
        children = [cell for cell in _unsigned(value) if isinstance(cell, dict)] if inner else []
        return sum(self.is_post(child, False) for child in islice(children, 20)) == 1

    def holds_posts(self, value: object) -> bool:
        return any(self.is_post(row) for row in self.within(value))

    def within(self, value: object) -> Iterator[object]:
        """Give the items of each array, or object of objects, that has posts in it."""
        children = _unsigned(value) if isinstance(value, dict) else value
        if not isinstance(children, list):
            return
        posts = [self.is_post(child, isinstance(value, list)) for child in children]
        counted = isinstance(value, list) and any(posts)
        for child, post in zip(children, posts, strict=True):
            found = [child] if post else [*self.within(child)]
            yield from found or [child] * counted


def _unsigned(value: dict[str, object]) -> list[object]:
    """Leave out a profile, whose description and date of joining would pass for a post."""
    return [cell for key, cell in value.items() if not _is_profile(key, cell)]


def _is_profile(key: str, cell: object) -> bool:
    return key in ("user", "author") and isinstance(cell, dict) and not _lists_texts(cell)


def _lists_texts(value: object, depth: int = 3) -> bool:
    if isinstance(value, list):
        return any(isinstance(row, dict) and "text" in map(field_of, row) for row in value[:3])
    inner = value.values() if isinstance(value, dict) and depth else ()
    return any(_lists_texts(cell, depth - 1) for cell in inner)


class Document:
    """Decodes whole whatever is within a record's limit, and steps into what is larger."""

    def __init__(self, name: str, text: IO[str], hints: Hints) -> None:
        self._name, self._text, self._finder = name, text, Finder(hints)
        self._buffer, self._at, self._passed, self._ended = "", 0, 0, False
        self._count = 0
        self._post_keys: tuple[str, ...] | None = None

    def rows(self) -> Iterator[Row]:
        while self._peek():
            for value in self._array(0) if self._peek() == "[" else self._item(0, True):
                self._count += 1
                yield Row(self._count, value)

    def _item(self, depth: int, counted: bool, key: str | None = None) -> Iterator[object]:
        """Give the posts in the next value. If it is `counted` and has none, give it as it is."""
        start, value, member = self._passed + self._at, self._decode(), key is not None
        if key and _is_profile(key, value):
            return
        if value is _TOO_LARGE:
            found = False
            for inner in self._enter(depth + 1):
                found = True
                yield inner
            if counted and not found:
                broken = RejectError("bad_json", "the record is not valid JSON")
                yield oversized() if self._passed + self._at - start > MAX_RECORD_BYTES else broken
        elif isinstance(value, RejectError):
            yield from [value] * counted
        elif not member and isinstance(value, dict) and tuple(value) == self._post_keys:
            yield value
        elif self._finder.is_post(value, not member):
            assert isinstance(value, dict)
            self._post_keys = tuple(value) if any(map(field_of, value)) else None
            yield value
        else:
            if not depth and isinstance(value, dict):
                self._refuse_columns(value)
            yield from [*self._finder.within(value)] or [value] * counted

    def _refuse_columns(self, value: dict[str, object]) -> None:
        columns = [key for key, cell in value.items() if isinstance(cell, dict | list)]
        if {"columns", "data"} <= {*columns} or {"text", "created_at"} <= {*map(field_of, columns)}:
            raise InputError(
                f"{self._name} is laid out by column; save one object a post (orient='records')."
            )

    def _enter(self, depth: int) -> Iterator[object]:
        if depth > MAX_DEPTH:
            raise InputError(f"{self._name} is nested over {MAX_DEPTH} deep; it holds no posts.")
        match self._peek():
            case "[":
                yield from self._array(depth)
            case "{":
                yield from self._members(depth)
            case '"':
                self._skip_string()
            case _:
                raise self._damage()

    def _array(self, depth: int) -> Iterator[object]:
        self._at += 1
        held: list[object] | None = [] if depth else None
        while self._peek() != "]":
            for value in self._item(depth + 1, True):
                if held is None:
                    yield value
                elif self._finder.is_post(value):
                    yield from (*held, value)
                    held = None
                elif len(held) < _HELD:
                    held.append(value if isinstance(value, RejectError) else {})
        self._at += 1

    def _members(self, depth: int) -> Iterator[object]:
        self._at += 1
        while self._peek() != "}":
            if self._peek() != '"':
                raise self._damage()
            key = self._buffer[self._at + 1 : self._at + 9].partition('"')[0]
            self._skip_string()
            if self._peek() != ":":
                raise self._damage()
            self._at += 1
            yield from self._item(depth, False, key)
        self._at += 1

    def _decode(self) -> object:
        """Give the next value, unless it is broken or too large."""
        self._peek()
        start = self._at
        try:
            value, end = LENIENT.raw_decode(self._buffer, start)
        except ValueError, RecursionError:
            return _TOO_LARGE
        if end - start > MAX_RECORD_BYTES:
            return _TOO_LARGE
        self._at = end
        brackets = self._buffer.count("[", start, end) + self._buffer.count("{", start, end)
        return too_deep() if brackets > MAX_DEPTH and is_too_deep(value) else value

    def _skip_string(self) -> None:
        self._at += 1
        while True:
            self._pass(_STRING_BODY)
            if self._buffer.startswith('"', self._at):
                self._at += 1
                return
            if self._ended:
                raise self._damage()
            self._fill()

    def _peek(self) -> str:
        """Give the next character that matters, with a whole record after it in the buffer."""
        while True:
            self._pass(_BETWEEN)
            if self._ended or len(self._buffer) - self._at > MAX_RECORD_BYTES + 1:
                return self._buffer[self._at : self._at + 1]
            self._fill()

    def _pass(self, pattern: re.Pattern[str]) -> None:
        found = pattern.match(self._buffer, self._at)
        self._at = found.end() if found else self._at

    def _fill(self) -> None:
        more = self._text.read(MAX_RECORD_BYTES)
        self._buffer, self._passed = self._buffer[self._at :] + more, self._passed + self._at
        self._at, self._ended = 0, not more

    def _damage(self) -> DamageError:
        where = f"at character {self._passed + self._at + 1:,}" if self._peek() else "at its end"
        return DamageError(
            f"{self._name} is not valid JSON {where}, after {self._count:,} records; "
            "mend it there, or copy it again."
        )
