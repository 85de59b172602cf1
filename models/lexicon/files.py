"""Read users' lexicons: HowNet, NTUSD, DUTIR, and plain lists with or without weights."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Literal

from models.errors import ModelError
from models.lexicon.entries import Lexicon
from models.lexicon.rows import Row, number, read_rows
from models.text.cleaning import HAN, clean, fold

Kind = Literal["positive", "negative", "degree", "negation"]
Entry = tuple[str, float]

_CUES: dict[Kind, str] = {
    "positive": "正面|正向|积极|褒义|(?<![a-z])(?:pos|positives?|plus)(?![a-z])",
    "negative": "负面|负向|消极|贬义|(?<![a-z])(?:neg|negatives?|minus)(?![a-z])",
    "degree": "程度|(?<![a-z])degrees?(?![a-z])",
    "negation": "否定|(?<![a-z])(?:negations?|deny)(?![a-z])",
}
_WEIGHTS: dict[Kind, float] = {"positive": 1, "negative": -1, "degree": 1.5, "negation": -1}
_LEVELS = {"extreme": 2, "very": 1.5, "more": 1.25, "ish": 0.75, "insufficiently": 0.5, "over": 1.5}
_LEVEL = re.compile(rf"\d\..*?({'|'.join(_LEVELS)})")  # HowNet's `2. “很|very”`
_TITLE = re.compile(
    r".*(?:情感|评价|级别|[正负][面向]|[褒贬]义|积极|消极|否定|程度副?)词[语典表汇]?"
)
_WORD_HEADINGS = {"词语", "词", "词汇", "单词", "情感词", "word", "words", "term"}
_WEIGHT_HEADINGS = {"权重", "分值", "得分", "分数", "情感值", "weight", "score", "value"}
_DUTIR_HEADINGS = ("词语", "强度", "极性")
_DUTIR_SIGNS = {1.0: 1, 2.0: -1}  # 0 is neutral and 3 both; the published file also holds a 7
_ORDINARY_STRENGTH = 5  # on DUTIR's scale of 1 to 9
_ROWS_ABOVE_HEADER = 20
_HEAVIEST = 1000
_NOT_PLAIN = re.compile(f"[^{HAN} -~]")


@dataclass(frozen=True)
class LexiconFile:
    """A file and what its words are, which overrules its header and its name."""

    path: Path
    kind: Kind | None = None


def read_files(sources: Iterable[Path | LexiconFile], base: Lexicon | None = None) -> Lexicon:
    """Give the files' entries on top of `base`, whose thresholds stay, or raise ModelError.

    The default base is `Lexicon.blank()`. A word listed more than once gets the mean of its
    weights, so one that is both positive and negative does not count.
    """
    base = base or Lexicon.blank()
    words, modifiers = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    for source in sources:
        kind, entries = _read(source if isinstance(source, LexiconFile) else LexiconFile(source))
        for word, weight in entries:
            (modifiers if kind in ("degree", "negation") else words)[word].append(weight)
    # A negation stays one, though NTUSD has 不太 as a word and HowNet 不怎么 as a degree.
    negations = {word: factor for word, factor in base.modifiers.items() if factor < 0}
    return Lexicon(
        {**base.words, **{w: fmean(found) for w, found in words.items() if w not in negations}},
        {**base.modifiers, **{w: fmean(found) for w, found in modifiers.items()}, **negations},
        base.thresholds,
    )


def _read(file: LexiconFile) -> tuple[Kind | None, list[Entry]]:
    if file.kind is not None and file.kind not in _CUES:
        raise ModelError(f"{file.path} cannot be {file.kind!r}; choose from {', '.join(_CUES)}.")
    rows, kind = read_rows(file.path), None
    top = enumerate(rows[:_ROWS_ABOVE_HEADER], 1)
    header = rows[: max((at for at, row in top if _is_header(row, at)), default=0)]
    body = [row for row in rows[len(header) :] if not header or row.cells != header[-1].cells]
    if header and set(_DUTIR_HEADINGS) <= set(header[-1].cells):
        entries = _dutir_entries(header[-1], body)
    else:
        titles = " ".join(cell for row in header for cell in row.cells)
        kind = file.kind or _kind_named(titles) or _kind_named(fold(file.path.stem))
        entries = _list_entries(_word_and_weight(header[-1], body) if header else body, kind)
    # A pattern such as 给 ... 留面子 matches no text.
    usable = [(_as_cleaned(word), weight) for word, weight in entries if ".." not in word]
    if not (usable := [entry for entry in dict.fromkeys(usable) if entry[0]]):
        raise ModelError(f"{file.path} holds no words; put one on each line.")
    return kind, usable


def _is_header(row: Row, at: int) -> bool:
    """Know a row of column headings, and HowNet's title, which comes first or with a count."""
    first, *rest = row.cells
    if _TITLE.fullmatch(first):
        return at == 1 or all(cell.isdigit() or not cell for cell in rest)
    named = _WORD_HEADINGS.intersection(row.cells) and (rest or at == 1)
    return bool(named) and all(number(cell) is None for cell in rest)


def _kind_named(text: str) -> Kind | None:
    kinds = [kind for kind, cue in _CUES.items() if re.search(cue, text)]
    return kinds[0] if len(kinds) == 1 else None


def _select(header: Row, rows: list[Row], headings: list[set[str]]) -> list[Row]:
    """Keep one column for each set of headings. Of DUTIR's two 强度, the main one is the fuller."""
    padded = [Row(place, cells + [""] * len(header.cells)) for place, cells in rows]
    columns = [
        max(
            (at for at, cell in enumerate(header.cells) if cell in names),
            key=lambda at: sum(bool(row.cells[at]) for row in padded),
        )
        for names in headings
    ]
    return [Row(place, [cells[at] for at in columns]) for place, cells in padded]


def _word_and_weight(header: Row, rows: list[Row]) -> list[Row]:
    headings = [_WORD_HEADINGS, _WEIGHT_HEADINGS]
    named = all(names.intersection(header.cells) for names in headings)
    return _select(header, rows, headings) if named else rows


def _dutir_entries(header: Row, rows: list[Row]) -> Iterator[Entry]:
    for place, (word, *numbers) in _select(header, rows, [{name} for name in _DUTIR_HEADINGS]):
        strength, polarity = map(number, numbers)
        if strength is None or polarity is None or not 0 <= strength <= 9:
            raise ModelError(f"{place} needs 强度 from 0 to 9 and a number for 极性; mend the row.")
        if polarity in _DUTIR_SIGNS:
            yield word, _DUTIR_SIGNS[polarity] * strength / _ORDINARY_STRENGTH


def _list_entries(rows: list[Row], kind: Kind | None) -> Iterator[Entry]:
    usual = _WEIGHTS[kind] if kind else None
    for row in rows:
        word = row.cells[0]
        if kind == "degree" and (level := _LEVEL.match(word)):
            usual = _LEVELS[level[1]]
        elif len(row.cells) > 1:
            yield word, _weight(row, kind)
        elif usual is None:
            raise ModelError(
                f"{row.place}: nothing says whether {word[:20]!r} is positive or negative; state "
                "the file's kind, put `positive` or `negative` in its name, or add weights."
            )
        else:
            yield word, usual


def _weight(row: Row, kind: Kind | None) -> float:
    """In a list of negative words or of negations, a weight is a strength whatever its sign."""
    weight = number(row.cells[1]) if len(row.cells) == 2 else None
    if weight is None or abs(weight) > _HEAVIEST:
        raise ModelError(
            f"{row.place} is unclear; write a word, a tab and a weight within ±{_HEAVIEST}, "
            "or keep DUTIR's header row."
        )
    return -abs(weight) if kind in ("negative", "negation") else weight


def _as_cleaned(word: str) -> str:
    """Name an emoji as a cleaned post does."""
    if not _NOT_PLAIN.search(word):
        return word
    return "".join(sentence.text for sentence in clean(word).sentences)
