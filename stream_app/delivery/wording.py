"""A message or a digest as plain English or Chinese text, as long as a service allows."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

from stream_app.delivery.channel import SEVERITIES
from stream_app.delivery.inert import clip, inert, inert_link
from stream_app.delivery.message import Detail, Message, Parcel, Quote

Fits = Callable[[str], bool]

_TITLE, _BODY, _NAME = 120, 20_000, 64  # characters
_DIGEST_TITLE, _DIGEST_REASON = 40, 80
_QUOTE_LENGTHS = (280, 140, 70, 35)
_MOST_QUOTES = 10

_ENGLISH = {
    "info": "Info",
    "warning": "Warning",
    "critical": "CRITICAL",
    "firing": "{}",
    "escalated": "{}, escalated",
    "updated": "{}, updated",
    "resolved": "Resolved ({})",
    "summary": "Summary",
    "test": "Test",
    "negative-surge": "negative surge",
    "sensitive-focus": "sensitive focus",
    "term": "watched term",
    "silence": "silent feed",
    "time": "{0.day} {0:%b %H:%M}",
    "quote": "“{}” ({})",
    "unquoted": "This service refused the quotes.",
    "withheld": "This service refused the text. Look up {} in Windvane.",
    "digest": "Digest of {:,} messages, {} to {}",
    "more": "And {:,} more, none critical.",
}
_CHINESE = {
    "info": "提示",
    "warning": "警告",
    "critical": "严重",
    "firing": "{}",
    "escalated": "{}（已升级）",
    "updated": "{}（有更新）",
    "resolved": "已解除（{}）",
    "summary": "简报",
    "test": "测试",
    "burst": "热度突增",
    "negative-surge": "负面激增",
    "sensitive-focus": "敏感焦点",
    "term": "关注词",
    "forecast": "预测越限",
    "silence": "数据中断",
    "time": "{0.month}月{0.day}日 {0:%H:%M}",
    "quote": "“{}”（{}）",
    "unquoted": "引文被本平台拒收，已略去。",
    "withheld": "正文被本平台拒收，请在 Windvane 中查看 {}。",
    "digest": "{:,} 条消息汇总，{} 至 {}",
    "more": "另有 {:,} 条，均非严重级别。",
}
_WORDS = {"en": _ENGLISH, "zh": _CHINESE}


def parcel_text(parcel: Parcel, lang: str, fits: Fits) -> str:
    if parcel.is_digest:
        return _digest_text(parcel, lang, fits)
    return message_text(parcel.messages[0], parcel.detail, lang, fits)


def message_text(message: Message, detail: Detail, lang: str, fits: Fits) -> str:
    """Shorten the quotes, then drop them, and only then cut the body."""
    words = _WORDS[lang]
    heading = f"Windvane · {_heading(message, lang)}"
    if detail == Detail.NONE:
        return _lines(heading, words["withheld"].format(inert(message.subject, _TITLE)))
    head, body = _lines(heading, title(message)), _body(message, lang)
    foot = inert_link(message.link)
    if detail == Detail.UNQUOTED:
        foot = _lines(words["unquoted"] if message.quotes else None, foot)
    for quotes in _shrinking(message.quotes if detail == Detail.FULL else (), lang):
        repeated = foot and any(line.endswith(f" {foot}") for line in quotes)
        if fits(text := _lines(head, body, *quotes, None if repeated else foot)):
            return text
    return _longest(lambda most: _lines(head, clip(body, most), foot), len(body), fits)


def title(message: Message) -> str:
    return inert(message.title, _TITLE)


def shows_every_critical(parcel: Parcel, lang: str, fits: Fits) -> bool:
    entries = _entries(parcel, lang)
    criticals = len({m.subject for m in parcel.messages if m.severity == "critical"})
    return fits(_digest(parcel, entries, criticals, lang))


def _digest_text(parcel: Parcel, lang: str, fits: Fits) -> str:
    entries = _entries(parcel, lang)
    if fits(whole := _digest(parcel, entries, len(entries), lang)):
        return whole
    return _longest(lambda shown: _digest(parcel, entries, shown, lang), len(entries), fits)


def _digest(parcel: Parcel, entries: Sequence[str], shown: int, lang: str) -> str:
    words, times = _WORDS[lang], [message.at for message in parcel.messages]
    heading = words["digest"].format(
        len(times), *map(words["time"].format, (min(times), max(times)))
    )
    more = words["more"].format(len(entries) - shown) if shown < len(entries) else None
    return _lines(f"Windvane · {heading}", *entries[:shown], more)


def _entries(parcel: Parcel, lang: str) -> list[str]:
    """Give each alert's latest news, ranked by the gravest that it has been."""
    latest = {message.subject: message for message in parcel.messages}
    peak = dict.fromkeys(latest, 0)
    for message in parcel.messages:
        peak[message.subject] = max(peak[message.subject], SEVERITIES.index(message.severity))
    ranked = sorted(latest.values(), key=lambda m: (-peak[m.subject], m.status == "resolved"))
    return [_entry(message, parcel.detail, lang) for message in ranked]


def _entry(message: Message, detail: Detail, lang: str) -> str:
    name = message.title if detail > Detail.NONE else message.subject
    line = f"• {_heading(message, lang)} · {inert(name, _DIGEST_TITLE)}"
    if message.severity != "critical" or detail < Detail.FULL:
        return line
    return _lines(line, inert(_body(message, lang), _DIGEST_REASON), inert_link(message.link))


def _heading(message: Message, lang: str) -> str:
    words = _WORDS[lang]
    if message.kind == "alert":
        status = "updated" if message.news and message.status == "escalated" else message.status
        state = words[status].format(words[message.severity])
        parts = [state, words.get(message.rule) or inert(message.rule, _NAME)]
    else:
        parts = [words[message.kind]]
    return " · ".join([*parts, inert(message.watch, _NAME), words["time"].format(message.at)])


def _body(message: Message, lang: str) -> str:
    page = message.body.get(lang) or next(iter(message.body.values()), "")
    return clip("\n".join(inert(line, _BODY) for line in page.split("\n")), _BODY)


def _shrinking(quotes: Sequence[Quote], lang: str) -> Iterator[list[str]]:
    lines: list[str] = []
    for most in _QUOTE_LENGTHS:
        lines = [_quote(quote, most, lang) for quote in quotes[:_MOST_QUOTES]]
        yield lines
    for kept in reversed(range(len(lines))):
        yield lines[:kept]


def _quote(quote: Quote, most: int, lang: str) -> str:
    words = _WORDS[lang]
    line = words["quote"].format(inert(quote.text, most), words["time"].format(quote.time))
    return f"{line} {inert_link(quote.url) or ''}".rstrip()


def _longest(text_of: Callable[[int], str], below: int, fits: Fits) -> str:
    too_long = bisect_left(range(below), True, key=lambda size: not fits(text_of(size)))
    return text_of(max(too_long - 1, 0))


def _lines(*lines: str | None) -> str:
    return "\n".join(filter(None, lines))
