"""Choose the columns that each field is read from."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, timedelta
from functools import partial
from itertools import islice

from producers.columns import KINDS, MEANINGS, own_link, plain, platform_of
from producers.errors import InputError, RejectError
from producers.hints import Hints
from producers.post import parse_count
from producers.sources import is_origin, mostly_clients
from producers.times import SERIALS, is_clock, parse_time, serial_time

Cells = Mapping[str, object]
Getter = Callable[[Cells], object]

LABELS = ("label", "event")
_CHAINED = ("id", "author", "parent_id", "region")  # a row that lacks one column takes the next
_OF_USER = ("id", "_id", "uid", "screen_name", "nick_name", "nickname", "name")
_DOUBTFUL_TEXT = MEANINGS["comment"][1]  # the rank of names that may head a count
_VAGUE_TIME = MEANINGS["time"][1]  # from this rank on, it may be the time of the crawl
_NO_COUNT = ("评论", "无", "-")
_PROSE = re.compile(r"[\u4e00-\u9fff].*[，。！？,.!?]|(?:[a-z]+ ){5}")


@dataclass(frozen=True, slots=True)
class Plan:
    """How to read the rows that have one set of keys."""

    columns: dict[str, tuple[str, ...]]
    """Each field's columns, best first."""
    computed: dict[str, Getter]
    """The columns that are no key of the row: nested values, and joins."""
    platform: str | None
    contract: bool
    """Whether it has the Post contract's own `text` and `created_at`."""
    absent: tuple[str, ...]
    """The columns that the user named, and that no row of the sample has."""


def choose(
    name: str, row: Cells, sample: Sequence[Cells], hints: Hints, exact: bool, labelled: bool
) -> Plan:
    """Plan for rows like `row`. If `exact`, a key that is a field's own name settles a tie.

    Raises InputError where two columns have an equal claim.
    """
    return _Chooser(name, row, [row, *sample], hints, exact).plan(labelled)


def listed(row: Cells) -> str:
    shown = ", ".join(heading[:30] for heading in islice(row, 25))
    return shown + ", …" * (len(row) > 25)


class _Chooser:
    def __init__(
        self, name: str, row: Cells, sample: Sequence[Cells], hints: Hints, exact: bool
    ) -> None:
        self._name, self._row, self._sample = name, row, sample
        self._hints, self._exact = hints, exact and "text" in row
        self._getters: dict[str, Getter] = {}
        self._absent: list[str] = []
        self._names = self._known(row, ())
        if not self._ranked("text"):  # such as {"card_type": 9, "mblog": {"text": ...}}
            for key, inner in row.items():
                if isinstance(inner, dict) and not self._ranked("text"):
                    self._names = self._known(row, ()) | self._known(inner, (key,))
        self._contract = "text" in row and "created_at" in row

    def plan(self, labelled: bool) -> Plan:
        platform = platform_of(set(self._names.values()))
        columns = {
            field: self._ranked(field)[: None if field in _CHAINED else 1]
            for field in dict.fromkeys(meaning[0] for meaning in MEANINGS.values())
            if labelled or field not in LABELS
        }
        for field in ("text", "created_at", *(LABELS if labelled else ())):
            if field not in self._hints.columns:
                columns[field] = self._only(field)
        self._find_clock(columns)
        self._find_comments(columns)
        if "text" in self._hints.columns or columns["text"][:1] == ["text"]:
            columns["title"] = []
        columns["url"] = columns["url"] or self._spelled(own_link(platform))
        columns["comments"] = columns["comments"] or [
            column for column in self._spelled("评论") if self._counts(column)
        ]
        platform = self._find_clients(columns, platform)
        if columns["title"] and not (columns["text"] or platform):
            self._doubt_title(columns["title"][0])
        if "created_at" not in self._hints.columns and platform == "weibo":
            self._doubt_epoch(columns["created_at"])
        for field, column in self._hints.columns.items():
            columns[field] = [self._named(column, field)] if column else []
        used = {column for chain in columns.values() for column in chain}
        return Plan(
            {field: tuple(chain) for field, chain in columns.items() if chain},
            {column: get for column, get in self._getters.items() if column in used},
            platform,
            self._contract,
            tuple(self._absent),
        )

    def _known(self, cells: Cells, above: tuple[str, ...]) -> dict[str, str]:
        """Give each column's plain name, down to the keys of the objects in it."""
        names = {}
        for key, value in cells.items():
            inner = [*value] if isinstance(value, dict) else []
            if key in ("user", "author") and not isinstance(value, str):
                inner += _OF_USER  # this row's may be null, and the next one's not
            for path in ((key,), *((key, name) for name in inner)):
                column = ".".join(above + path)
                names[column] = plain(".".join(path))
                if column not in self._row:
                    self._getters[column] = partial(_dig, above + path)
        return names

    def _values(self, column: str) -> Iterator[object]:
        get = self._getters.get(column)
        return (get(row) if get else row.get(column) for row in self._sample)

    def _filled(self, column: str) -> Iterator[object]:
        return (value for value in self._values(column) if value not in (None, ""))

    def _spelled(self, name: str) -> list[str]:
        return [column for column, own in self._names.items() if own == name != ""][:1]

    def _counts(self, column: str) -> bool:
        values = list(islice(self._filled(column), 50))
        return bool(values) and all(v in _NO_COUNT or parse_count(v) is not None for v in values)

    def _ranked(self, field: str) -> list[str]:
        """Give the columns that could be a field, best first."""
        ranks = {}
        for column, name in self._names.items():
            meant, rank, position = MEANINGS.get(name, ("", 0, 0))
            if meant != field:
                continue
            nested = [isinstance(value, dict | list) for value in islice(self._filled(column), 20)]
            if nested and all(nested) and column not in ("text", "created_at"):
                continue
            if not (field == "text" and rank == _DOUBTFUL_TEXT and self._counts(column)):
                own = column == field and "text" in self._row and "created_at" in self._row
                ranks[column] = rank, not own, position, column
        return sorted(ranks, key=ranks.__getitem__)

    def _only(self, field: str) -> list[str]:
        """Give the one best column. A post's full text, where only some have it, comes first."""
        ranked = self._ranked(field)
        if not (self._exact and field in self._row):
            ranked = [c for c in ranked if next(self._filled(c), None) is not None] or ranked[:1]
        ranks = {column: MEANINGS[self._names[column]][1] for column in ranked}
        best = [column for column in ranked if ranks[column] == ranks[ranked[0]]]
        if self._exact and field in best:
            return [field]
        for other in ranked[1:]:
            if self._rivals(field, best[0], other):
                raise InputError(
                    f"{self._name} has two columns that could be `{field}`, {best[0]} and {other}; "
                    f'choose one with --map "{field}={best[0]}".'
                )
        if field == "text" and best and ranks[best[0]] == 0:
            return best[:1] + ranked[len(best) :][:1]
        return best[:1]

    def _rivals(self, field: str, best: str, other: str) -> bool:
        """Whether a column has as good a claim as the best, and says something else."""
        rank, lesser = (MEANINGS[self._names[column]][1] for column in (best, other))
        pairs = zip(self._values(best), self._values(other), strict=True)
        contested = field == "text" and rank and best != "text"
        if rank == lesser or (contested and self._is_other_text(other)):
            return any(first != second for first, second in pairs)
        if field != "created_at" or rank < _VAGUE_TIME:
            return False
        apart = [_days_apart(*pair) for pair in islice(pairs, 50)]
        return 2 * sum(apart) > len(apart)

    def _is_other_text(self, column: str) -> bool:
        if self._names[column] in KINDS["summary"]:
            return False
        return any(not str(value).isascii() or " " in str(value) for value in self._filled(column))

    def _doubt_title(self, title: str) -> None:
        """A title must not stand in for a text whose heading is unknown."""
        titles = sum(len(str(value)) for value in self._filled(title))
        for column in self._row:
            texts = [v for v in self._filled(column) if type(v) is str and _PROSE.search(v[:200])]
            if sum(map(len, texts)) > titles:
                raise InputError(
                    f"{self._name} has a title, {title}, and longer texts under {column}; "
                    f'give --map "text={title}+{column}", or --map "text={title}".'
                )

    def _doubt_epoch(self, chosen: list[str]) -> None:
        if chosen and chosen == self._spelled("createtime") and self._spelled("noteid"):
            raise InputError(
                f"{self._name} has no create_date_time, and MediaCrawler's {chosen[0]} for Weibo "
                f"can be 8 hours late; keep that column, or give --map created_at={chosen[0]}."
            )

    def _find_clients(self, columns: dict[str, list[str]], platform: str | None) -> str | None:
        """Give the platform, which is Weibo if `source` holds phones or comments' provinces."""
        for column in columns["source"]:
            sources = [str(value) for value in islice(self._filled(column), 200)]
            if any(map(is_origin, sources)):
                columns["region"].append(column)
            if not platform and mostly_clients(sources, surely=self._contract):
                platform = "weibo"
        return platform

    def _find_clock(self, columns: dict[str, list[str]]) -> None:
        """Join a date and a time of day that stand in two columns."""
        if not columns["created_at"] or "created_at" in self._hints.columns:
            return
        clocks, dates = [], []
        for column in self._ranked("created_at"):
            values = list(islice(self._filled(column), 20))
            if values and all(map(is_clock, values)):
                clocks.append(column)
            elif values and not any(":" in _time_part(value) for value in values):
                dates.append(column)
        best = columns["created_at"][0]
        if clocks and dates and best in (clocks[0], dates[0]):
            columns["created_at"] = [self._joined([dates[0], clocks[0]], "created_at")]

    def _find_comments(self, columns: dict[str, list[str]]) -> None:
        """Among comments, the id of a post is their parent's, and so is any title."""
        text = self._hints.columns.get("text")
        telling = [*columns["id"], *(columns["text"] if text is None else [text])]
        if any(self._names.get(column) in KINDS["comment"] for column in telling):
            posts = [column for column in columns["id"] if self._names[column] in KINDS["post_id"]]
            columns["id"] = [column for column in columns["id"] if column not in posts]
            columns["parent_id"] += posts[:1]
            columns["title"] = []
            columns["author"].sort(key=lambda column: self._names[column] not in KINDS["commenter"])
        # A lesser column may name another thing, so it stands in only for a rounded Weibo id.
        short = [c for c in columns["id"][1:] if self._names[c] in KINDS["short_id"]]
        columns["id"] = columns["id"][:1] + short[:1]

    def _named(self, column: str, field: str) -> str:
        """Find the column that the user names."""
        if column in self._row or column in self._getters:
            return column
        if found := [own for own in self._row if plain(own) == plain(column) != ""]:
            return found[0]
        if re.fullmatch(r"#\d{1,4}", column) and 0 < int(column[1:]) <= len(self._row):
            return list(self._row)[int(column[1:]) - 1]
        if "+" in column:
            return self._joined([self._named(c.strip(), field) for c in column.split("+")], field)
        path = tuple(column.split("."))
        self._getters[column] = partial(_dig, path)
        if next(self._filled(column), None) is None and not any(column in r for r in self._sample):
            self._absent.append(column)
        return column

    def _joined(self, parts: list[str], field: str) -> str:
        getters = [self._getters.get(part) or partial(_dig, (part,)) for part in parts]
        join = _join_time if field in ("created_at", "crawled_at") else _join_text
        self._getters["+".join(parts)] = lambda row: join([get(row) for get in getters])
        return "+".join(parts)


def _dig(path: tuple[str, ...], value: object) -> object:
    for key in path:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and key.isdecimal() and len(key) < 9 and int(key) < len(value):
            value = value[int(key)]
        else:
            return None
    return value


def _days_apart(first: object, second: object) -> bool:
    with suppress(RejectError):  # a date's day, and any zone, are within two days
        return abs(parse_time(first, UTC)[0] - parse_time(second, UTC)[0]) > timedelta(days=2)
    return False


def _join_text(values: list[object]) -> str:
    return "\n".join(str(value) for value in values if value not in (None, ""))


def _join_time(values: list[object]) -> object:
    numbers = [value for value in values if isinstance(value, int | float)]
    if len(numbers) == len(values):  # a spreadsheet's day, and its fraction
        return sum(numbers)
    return " ".join(filter(None, map(_time_part, values)))


def _time_part(value: object) -> str:
    if isinstance(value, int | float) and is_clock(value):
        minutes, seconds = divmod(min(round(value * 86_400), 86_399), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, int) and value in SERIALS:
        return f"{serial_time(value):%Y-%m-%d}"
    return re.sub(r"(?<=\d)[ T]0?0:00(:00(\.0+)?)?$", "", "" if value is None else str(value))
