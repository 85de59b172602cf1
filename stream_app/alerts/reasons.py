"""Why an alert fired, grew or ended, in numbers, in English and in Chinese."""

from stream_app.alerts.record import Words

_REASONS = {
    "burst": (
        "{authors:,} authors in {minutes} min, against {expected} expected.",
        "{minutes} 分钟内有 {authors:,} 位作者发帖，预期为 {expected}。",
    ),
    "news": ("New: {text}.", "新进展：{text}。"),
    "changed": ("Figure changed: {text}.", "数字变化：{text}。"),
    "stake": ("At stake: {text}.", "涉及关切：{text}。"),
    "again": ("It has flared up again.", "再度升温。"),
    "growth": (
        "{authors:,} authors in the last hour, after {before:,} at the last notice.",
        "最近一小时有 {authors:,} 位作者发帖，上次通知时为 {before:,} 位。",
    ),
    "level": (
        "{authors:,} authors in the last hour.",
        "最近一小时有 {authors:,} 位作者发帖。",
    ),
    "grave": (
        "Of the last {whole}, {part} report danger to life.",
        "最近 {whole} 位中有 {part} 位提到危及生命的情况。",
    ),
    "harm": (
        "Of the last {whole}, {part} report harm or disruption.",
        "最近 {whole} 位中有 {part} 位提到伤害或故障。",
    ),
    "anger": (
        "Of the last {whole}, {part} are negative.",
        "最近 {whole} 位中有 {part} 位持负面态度。",
    ),
    "negative-surge": (
        "{authors:,} of {whole:,} authors in {minutes} min are negative: {share:.0%}, "
        "against a usual {usual:.0%}.",
        "{minutes} 分钟内 {whole:,} 位作者中有 {authors:,} 位持负面态度，占 {share:.0%}，"
        "平时为 {usual:.0%}。",
    ),
    "term": (
        "Authors who matched {query} within an hour: {authors:,}.",
        "一小时内有 {authors:,} 位作者命中 {query}。",
    ),
    "sensitive-focus": (
        "{authors:,} authors in {hours} h, against {expected} expected.",
        "{hours} 小时内有 {authors:,} 位作者发帖，预期为 {expected}。",
    ),
    "forecast": (
        "Forecast {value} (80% interval {low} to {high}) from {time:%Y-%m-%d %H:%M}, "
        "against a limit of {limit}.",
        "预测 {time:%Y-%m-%d %H:%M} 起的时段达到 {value}（80% 区间 {low} 至 {high}），"
        "限值为 {limit}。",
    ),
    "silence": (
        "No post for {minutes:,} min, against {expected} expected.",
        "已有 {minutes:,} 分钟没有收到帖子，预期为 {expected} 条。",
    ),
    "calm": (
        "Calm for {hours:g} h, after a peak of {peak:,} an hour.",
        "已平稳 {hours:g} 小时，峰值为每小时 {peak:,} 位作者。",
    ),
    "usual": (
        "No growth for {days} days: this is now the usual level.",
        "已 {days} 天没有增长，视为常态。",
    ),
    "joined": ("It is the same story as {id}, which goes on.", "与 {id} 属同一事件，已并入。"),
    "under": ("The forecast is back under the limit.", "预测值已回到限值以下。"),
    "resumed": ("Posts are arriving again.", "数据已恢复。"),
    "negative_share": ("Negative share forecast over its limit", "负面占比预测越限"),
    "volume": ("Volume forecast over its limit", "发帖量预测越限"),
    "silent": ("The feed has gone silent", "数据源没有新帖"),
}


def say(name: str, **values: object) -> Words:
    english, chinese = _REASONS[name]
    return {"en": english.format(**values), "zh": chinese.format(**values)}


def joined(*parts: Words | None) -> Words:
    said = [part for part in parts if part and part["en"]]
    return {"en": " ".join(p["en"] for p in said), "zh": "".join(p["zh"] for p in said)}


def verbatim(text: str) -> Words:
    return {"en": text, "zh": text}


def amount(expected: float) -> str:
    """Write an expected count with no more digits than it deserves.

    >>> amount(0.0213), amount(0.0004), amount(3.26), amount(1234.5)
    ('0.02', '0.01', '3.3', '1,234')
    """
    return f"{max(expected, 0.01):,.{2 if expected < 1 else 1 if expected < 10 else 0}f}"
