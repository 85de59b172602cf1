"""Turn users' labelled files into what training and scoring take."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from models.labelled import CorpusText, LabelledText, Span
from producers.errors import InputError, RejectError
from producers.post import MAX_TEXT_CHARACTERS
from producers.tables import Row, read_table
from producers.times import parse_time

_SPELLINGS = {
    "negative": "negative neg angry anger sad sadness fear disgust "
    "负面 负向 消极 负 愤怒 悲伤 恐惧",
    "neutral": "neutral neu none 中性 中立 中 无情绪",
    "positive": "positive pos happy happiness like 正面 正向 积极 正 高兴",
    "": "surprise 惊奇 unscored",  # no polarity, so the row is left out
}
_LABELS = {name: label for label, names in _SPELLINGS.items() for name in names.split()} | {"": ""}


@dataclass(frozen=True)
class LabelledFile:
    """The usable rows, and how many had no text or no polarity."""

    rows: list[LabelledText]
    left_out: int

    def describe(self) -> str:
        counts = Counter(row.label for row in self.rows)
        labels = ", ".join(f"{count:,} {label}" for label, count in sorted(counts.items()))
        return f"{labels}; {self.left_out:,} rows without text or polarity left out."


@dataclass(frozen=True, slots=True)
class EventText:
    """A post with its true event, and its time in epoch milliseconds."""

    text: str
    event: str
    created_at: int


def labelled_texts(table: Sequence[Row], path: Path) -> LabelledFile:
    """Read sentiment labels as words, as -1, 0 and 1, or as 0 and 1 with no neutral class."""
    if table and not any("label" in row for _, row in table):
        raise InputError(f"{path} has no `label` column; add one beside `text`.")
    written = {_spelling(row.get("label")) for _, row in table}
    names = _LABELS | {"-1": "negative", "1": "positive"}
    names["0"] = "neutral" if "-1" in written else "negative"
    rows = []
    for place, row in table:
        text, label = _text(place, row), _label(place, row.get("label"), names)
        if text.strip() and label:
            rows.append(LabelledText(text, label, _sentences(place, row, text, names)))
    if not rows:
        raise InputError(f"{path} has no row with both a text and a label.")
    return LabelledFile(rows, len(table) - len(rows))


def event_texts(table: Sequence[Row], path: Path, zone: tzinfo) -> list[EventText]:
    """Read posts with their true `event`. With no times at all, they are a second apart."""
    timed, rows = any(row.get("created_at") for _, row in table), []
    for number, (place, row) in enumerate(table):
        text, event = _text(place, row), _spelling(row.get("event"))
        if text.strip() and event:
            try:
                time = parse_time(row.get("created_at"), zone)[0].timestamp() if timed else number
            except RejectError as error:
                raise InputError(f"{place}: {error}.") from None
            rows.append(EventText(text, event, round(time * 1000)))
    if not rows:
        raise InputError(f"{path} has no row with both a text and an event.")
    return rows


def corpus_texts(path: Path) -> list[CorpusText]:
    """Read unlabelled text, with its optional `group` and `root`."""
    return [
        CorpusText(text, _spelling(row.get("group")) or None, row.get("root") is True)
        for place, row in read_table(path)
        if (text := _text(place, row)).strip()
    ]


def _spelling(value: object) -> str:
    text = "" if value is None else unicodedata.normalize("NFKC", str(value))
    return text.strip().lower().replace("\u2212", "-").removeprefix("+").removesuffix(".0")


def _text(place: str, row: dict[str, object]) -> str:
    text = "" if row.get("text") is None else str(row["text"])
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"{place}: the text is over {MAX_TEXT_CHARACTERS:,} characters; shorten it."
        )
    return text


def _label(place: str, value: object, names: dict[str, str]) -> str:
    if _spelling(value) not in names:
        raise InputError(
            f"{place}: the label {str(value)[:40]!r} is unclear; "
            "write negative, neutral or positive."
        )
    return names[_spelling(value)]


def _sentences(
    place: str, row: dict[str, object], text: str, names: dict[str, str]
) -> tuple[tuple[Span, str], ...]:
    found, position, sentences = [], 0, row.get("sentences")
    for sentence in sentences if isinstance(sentences, list) else ():
        if not isinstance(sentence, dict):
            raise InputError(f"{place}: each of `sentences` needs a `text` and a `label`.")
        part = _text(place, sentence)
        label = _label(place, sentence.get("label", sentence.get("sentiment")), names)
        if part and (start := text.find(part, position)) >= 0:
            position = start + len(part)
            if label:
                found.append(((start, position), label))
    return tuple(found)
