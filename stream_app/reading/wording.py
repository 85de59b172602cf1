"""Developments and figures in English and Chinese. They report who is cited, and judge nothing."""

from collections.abc import Sequence
from itertools import groupby

from models.events.angles import NAMED
from models.figures.figure import Bound
from stream_app.reading.records import Claim, Count, Finding, Toll
from stream_app.wording.plurals import Counting

_ENGLISH = {
    "dead": "{} dead",
    "injured": "{} injured",
    "missing": "{} missing",
    "evacuated": "{} evacuated",
    "at_least": "at least {:,}",
    "about": "about {:,}",
    "exact": "{:,}",
    "none": "none",
    "group": "{}: {}",
    "comma": ", ",
    "figure": "{figures}, {source}",
    "confirmation": "{cited} cited confirming {figures}",
    "attribution": "{figures}, now with {source}",
    "statement": "{cited} cited in an official statement",
    "named": "{stake} named",
    "harmed": "{stake} said to be harmed, {source}",
    "cited": "{} cited",
    "uncited": "no source cited",
    "standing": "{figures}, {source}, since {time}",
    "conflict": Counting("{figures}, {posts:#post} from {time}"),
    "time": "{0.day} {0:%b %H:%M}",
    "likes": Counting(", the most liked with {:#like}"),
    "own": "Own words",
    "news": "News-style",
    "promotion": "Promotion",
    "copy": "Copies",
}
_CHINESE = {
    "dead": "{}人死亡",
    "injured": "{}人受伤",
    "missing": "{}人失踪",
    "evacuated": "{}人疏散",
    "at_least": "至少 {:,} ",
    "about": "约 {:,} ",
    "exact": "{:,} ",
    "none": "无",
    "group": "{} {}",
    "comma": "，",
    "figure": "{figures}，{source}",
    "confirmation": "据称经{cited}确认，{figures}",
    "attribution": "{figures}，现已{source}",
    "statement": "有帖子援引{cited}的官方说法",
    "named": "提及{stake}",
    "harmed": "称{stake}受到伤害，{source}",
    "cited": "援引{}",
    "uncited": "未注明来源",
    "standing": "{figures}，{source}，自 {time} 起",
    "conflict": "{figures}，{time} 起 {posts:,} 条",
    "time": "{0.month}月{0.day}日 {0:%H:%M}",
    "likes": "，最高获赞 {:,}",
    "own": "个人表达",
    "news": "新闻式",
    "promotion": "推广",
    "copy": "重复转发",
}
_WORDS = {"en": _ENGLISH, "zh": _CHINESE}
_LIKED = 100


def development_text(finding: Finding, language: str) -> str:
    """Give a clause with no time and no full stop.

    >>> from models.figures.figure import Kind
    >>> revised = Finding(kind="change", figures=(Count(Kind.DEAD, "", 2, 3),), cited="警方")
    >>> development_text(revised, "en"), development_text(revised, "zh")
    ('3 dead → 2 dead, 警方 cited', '3 人死亡 → 2 人死亡，援引警方')
    """
    if finding.kind == "angle":
        return " ".join(finding.words[:NAMED])
    form = "figure"
    if finding.kind == "stake":
        form = "harmed" if finding.harmed else "named"
    elif not finding.figures:
        form = "statement"
    elif finding.changes:
        form = "figure"
    elif finding.official:
        form = "confirmation"
    elif finding.kind == "confirmation":
        form = "attribution"
    words = _WORDS[language]
    return words[form].format(
        figures=counts_text(finding.figures, language),
        source=_source(finding.cited, words),
        cited=finding.cited,
        stake=finding.stake,
    )


def counts_text(counts: Sequence[Count], language: str) -> str:
    """Give one group's figures, each with the one that it replaces."""
    words, parts = _WORDS[language], []
    for count in counts:
        steps = [(count.count, count.bound)]
        if count.before is not None and count.changes:
            steps.insert(0, (count.before, Bound.EXACT))
        numbers = (words[bound].format(n) if n else words["none"] for n, bound in steps)
        parts.append(" → ".join(map(words[count.kind].format, numbers)))
    text = words["comma"].join(parts)
    return words["group"].format(counts[0].group, text) if counts and counts[0].group else text


def tolls_text(tolls: Sequence[Toll], language: str) -> list[str]:
    """Give the latest figures. Those of one group that one post gave go together."""
    words, texts = _WORDS[language], []
    for (_, cited, since), own in groupby(
        tolls, lambda t: (t.group, t.latest.cited, t.latest.since)
    ):
        counts = [Count(t.kind, t.group, t.latest.count, None, t.latest.bound) for t in own]
        figures, source = counts_text(counts, language), _source(cited, words)
        texts.append(
            words["standing"].format(
                figures=figures, source=source, time=words["time"].format(since)
            )
        )
    return texts


def conflict_text(toll: Toll, claim: Claim, language: str, dated: bool = True) -> str:
    words, count = _WORDS[language], Count(toll.kind, toll.group, claim.count, None, claim.bound)
    figures = counts_text([count], language)
    time = (words["time"] if dated else "{:%H:%M}").format(claim.since)
    text = words["conflict"].format(figures=figures, posts=claim.posts, time=time)
    liked = (claim.most_likes or 0) >= _LIKED
    return text + (words["likes"].format(claim.most_likes) if liked else "")


def voice_name(voice: str, language: str) -> str:
    return _WORDS[language][voice]


def _source(cited: str | None, words: dict[str, str]) -> str:
    return words["cited"].format(cited) if cited else words["uncited"]
