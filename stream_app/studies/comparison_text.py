"""A comparison as a page of English or Chinese text."""

from collections.abc import Iterator
from dataclasses import dataclass

from models.trends.contrast import Change
from stream_app.jobs.briefing import term
from stream_app.studies.comparison import Comparison, Shift
from stream_app.wording.plurals import Counting
from stream_app.wording.printable import printable


@dataclass(frozen=True)
class _Wording:
    """Each string is a template for `str.format`."""

    heading: str
    around: str
    volume: str
    negative: str
    positive: str
    change: str
    own: str
    unclear: str
    nothing: str
    words: str
    none: str
    dropped: str
    footing: str
    names: dict[str, str]


_ENGLISH = _Wording(
    heading="{1} against {0}, {2} to {3}",
    around="Before and after {4}, from {2} to {3}",
    volume=Counting("{0}: {1.posts:#post}, {1.distinct:,} distinct."),
    negative="Negative: ",
    positive="Positive: ",
    change="{} → {}, {:+z.1f} points ({:+z.1f} to {:+z.1f})",
    own="{1:.1%} of {0}",
    unclear=", which may be chance",
    nothing="One side has no scored posts, so sentiment cannot be compared.",
    words="Words that mark {}: ",
    none="none beyond chance",
    dropped="Retention has dropped the text of {:,} of these posts, so the words leave them out.",
    footing="Shares are of distinct posts, written {0} → {1}, with 95% intervals.\n"
    "Of many subjects some stand out by luck, so each must pass a stricter test as well.",
    names={},
)
_CHINESE = _Wording(
    heading="{1} 对比 {0}，{2} 至 {3}",
    around="{4} 前后对比，{2} 至 {3}",
    volume="{0}：{1.posts:,} 条，去重后 {1.distinct:,} 条。",
    negative="负面：",
    positive="正面：",
    change="{} → {}，{:+z.1f} 个百分点（{:+z.1f} 至 {:+z.1f}）",
    own="占 {0} 的 {1:.1%}",
    unclear="，可能只是随机波动",
    nothing="有一方没有可判定情感的帖子，无法比较情感。",
    words="{} 的特征词：",
    none="无显著差异",
    dropped="去重后的帖子中有 {:,} 条已过保留期，正文已删除，不计入特征词。",
    footing="占比按去重后的帖子计算，写作 {0} → {1}，括号内为 95% 区间。\n"
    "比较的项目越多，越可能偶然出现差异，因此各项还须通过更严格的检验。",
    names={"before": "之前", "after": "之后", "elsewhere": "其他地区"},
)


def comparison_text(comparison: Comparison, language: str) -> str:
    return "\n".join(map(printable, _lines(comparison, language)))


def _lines(comparison: Comparison, language: str) -> Iterator[str]:
    words, (first, second) = _CHINESE if language == "zh" else _ENGLISH, comparison.sides
    names = [words.names.get(side.name, side.name) for side in comparison.sides]
    times = comparison.start, comparison.end, comparison.at or ""
    title = words.around if comparison.at else words.heading
    yield title.format(*names, *(time[:16].replace("T", " ") for time in times))
    yield from map(words.volume.format, names, comparison.sides, strict=True)
    yield from (*words.footing.format(*names).split("\n"), "")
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
        yield from (_shift(words, shift, names, language) for shift in shifts)
    yield ""
    if dropped := first.dropped + second.dropped:
        yield words.dropped.format(dropped)
    if any(0 < side.distinct == side.dropped for side in comparison.sides):
        return
    for name, side in zip(names, comparison.sides, strict=True):
        yield words.words.format(name) + (" ".join(mark.word for mark in side.words) or words.none)


def _shift(words: _Wording, shift: Shift, names: list[str], language: str) -> str:
    named, (first, second) = shift.id == shift.title, shift.shares
    title = term(shift.id, language) if named else f"{shift.title} [{shift.id}]"
    if shift.change:
        return f"- {title}: {_change(words, first or 0, second or 0, shift.change)}"
    return f"- {title}: {words.own.format(names[first is None], first or second)}"


def _change(words: _Wording, first: float, second: float, change: Change) -> str:
    points = (100 * value for value in (change.value, change.low, change.high))
    text = words.change.format(f"{first:.1%}", f"{second:.1%}", *points)
    return text if change.clear else text + words.unclear
