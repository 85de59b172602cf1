"""A comparison as a page of English or Chinese text."""

from collections.abc import Iterator
from dataclasses import dataclass

from models.trends.contrast import Estimate
from stream_app.briefing import term
from stream_app.printable import printable
from stream_app.studies.comparison import Comparison, Shift


@dataclass(frozen=True)
class _Wording:
    """Each string is a template for `str.format`."""

    heading: str
    volume: str
    negative: str
    positive: str
    change: str
    unclear: str
    nothing: str
    words: str
    none: str
    footing: str
    names: dict[str, str]


_ENGLISH = _Wording(
    heading="{1} against {0}, {2} to {3}",
    volume="{0}: {1.posts:,} posts, {1.distinct:,} of them distinct.",
    negative="Negative: ",
    positive="Positive: ",
    change="{} → {}, {:+.1f} points ({:+.1f} to {:+.1f})",
    unclear=", which may be chance",
    nothing="One side has no scored posts, so sentiment cannot be compared.",
    words="Words that mark {}: ",
    none="none beyond chance",
    footing="Shares are of distinct posts, written {0} → {1}, with 95% intervals.",
    names={},
)
_CHINESE = _Wording(
    heading="{1} 对比 {0}，{2} 至 {3}",
    volume="{0}：{1.posts:,} 条，去重后 {1.distinct:,} 条。",
    negative="负面：",
    positive="正面：",
    change="{} → {}，{:+.1f} 个百分点（{:+.1f} 至 {:+.1f}）",
    unclear="，可能只是随机波动",
    nothing="有一方没有可判定情感的帖子，无法比较情感。",
    words="{} 的特征词：",
    none="无显著差异",
    footing="占比按去重后的帖子计算，写作 {0} → {1}，括号内为 95% 区间。",
    names={"before": "之前", "after": "之后", "elsewhere": "其他地区"},
)


def comparison_text(comparison: Comparison, language: str) -> str:
    return "\n".join(map(printable, _lines(comparison, language)))


def _lines(comparison: Comparison, language: str) -> Iterator[str]:
    words, (first, second) = _CHINESE if language == "zh" else _ENGLISH, comparison.sides
    names = [words.names.get(side.name, side.name) for side in comparison.sides]
    times = (time[:16].replace("T", " ") for time in (comparison.start, comparison.end))
    yield words.heading.format(*names, *times)
    yield from map(words.volume.format, names, comparison.sides)
    yield from (words.footing.format(*names), "")
    for label, one, other, change in (
        (words.negative, first.negative_share, second.negative_share, comparison.negative_change),
        (words.positive, first.positive_share, second.positive_share, comparison.positive_change),
    ):
        if one and other and change:
            yield label + _change(words, one.value, other.value, change)
    if not comparison.negative_change:
        yield words.nothing
    for heading, shifts in (
        ("events", comparison.events),
        ("topics", comparison.topics),
        ("sensitive", comparison.sensitive_foci),
    ):
        if shifts:
            yield from ("", term(heading, language))
        yield from (_shift(words, shift, language) for shift in shifts)
    yield ""
    for name, side in zip(names, comparison.sides, strict=True):
        yield words.words.format(name) + (" ".join(mark.word for mark in side.words) or words.none)


def _shift(words: _Wording, shift: Shift, language: str) -> str:
    named = shift.id == shift.title
    title = term(shift.id, language) if named else f"{shift.title} [{shift.id}]"
    return f"- {title}: {_change(words, *shift.shares, shift.change)}"


def _change(words: _Wording, first: float, second: float, change: Estimate) -> str:
    points = (100 * value for value in (change.value, change.low, change.high))
    text = words.change.format(f"{first:.1%}", f"{second:.1%}", *points)
    return text if change.clear else text + words.unclear
