"""The phrases of a summary, in English and Chinese."""

from dataclasses import dataclass

from stream_app.wording.plurals import Counting


@dataclass(frozen=True)
class Phrases:
    """Each string is a template for `str.format`."""

    day: str
    window: str
    partial: str
    revised: str
    empty: str
    thin: str
    untimed: str
    lead: str
    volume: str
    copies: str
    sentiment: str
    before: str
    counts: str
    copied: str
    negative: str
    first_seen: str
    change: str
    quote: str
    none: str
    comma: str
    semicolon: str
    stop: str
    calm: str
    pointer: str
    alert: str
    began: str
    share: str
    entry: str
    spread: str
    stale: str
    voices: str
    opinion: str
    folded: str
    reported: str
    terms: dict[str, str]


_ENGLISH = Phrases(
    day="{0.start.day} {0.start:%b %Y}, the whole day",
    window="{0.start.day} {0.start:%b %Y}, {0.start:%H:%M}–{1}",
    partial="so far, to {:%H:%M}",
    revised="revised for late posts",
    empty="No posts arrived.",
    thin="Too few distinct posts to summarise.",
    untimed=Counting("{:#post has/posts have} a date but no time of day; midnight is assumed."),
    lead="Leading: {}",
    volume="Posts: {:,}",
    copies=Counting(", of which {:#is a copy/are copies}"),
    sentiment="Sentiment: {:.0%} negative, {:.0%} neutral, {:.0%} positive",
    before=" (before: {})",
    counts=Counting("{0.title}: {0.posts:#post}, {0.share:.0%}"),
    copied=Counting("{:#of them a copy/of them copies}"),
    negative="{:.0%} negative",
    first_seen="first seen {0.day} {0:%b %H:%M}",
    change="{}: ",
    quote="“{0.text}” ({0.created_at:%H:%M})",
    none="none",
    comma=", ",
    semicolon="; ",
    stop=".",
    calm="Nothing needs action: no warning or critical alert.",
    pointer=Counting(" {:#item below needs/items below need} a look."),
    alert="{}, {}: {}",
    began="first post {0.day} {0:%b %H:%M}",
    share=Counting("{0.posts:#post}, {0.share:.0%}"),
    entry="{} {:%H:%M}: {}",
    spread=Counting(" ({:#post})"),
    stale=" The top hashtag with this figure still says {:,}.",
    voices="Voices: {0.own:,} own words, {0.news:,} news-style, {0.copied:,} copied, "
    "{0.promotion:,} promotion",
    opinion="Sentiment of own words: {:.0%} negative, {:.0%} neutral, {:.0%} positive",
    folded=Counting("Folded: {:#post} of promotion"),
    reported=" [news]",
    terms={
        "critical": "CRITICAL",
        "warning": "Warning",
        "alert-new": "new",
        "alert-continuing": "continuing",
        "alert-resolved": "resolved",
        "changed": "Figure changed",
        "stake": "At stake",
        "figures": "Latest figures",
        "conflict": "In conflict",
        "own": "In their own words",
        "review": "Needs a look",
        "foci": "Foci",
        "events": "Events",
        "topics": "Topics",
        "new": "New",
        "rising": "Rising",
        "fading": "Fading",
        "sensitive": "Sensitive foci",
        "emergence": "emerging",
        "diffusion": "spreading",
        "decline": "declining",
        "resurgence": "resurgent",
        "past-peak": "past its peak",
        "slowing": "slowing",
        "keeping-attention": "Keeping attention up",
        "appealing-to-authorities": "Appealing to authorities",
        "recalling-incidents": "Recalling related incidents",
        "questioning-institutions": "Questioning institutions",
    },
)
_CHINESE = Phrases(
    day="{0.start.year}年{0.start.month}月{0.start.day}日 全天",
    window="{0.start.year}年{0.start.month}月{0.start.day}日 {0.start:%H:%M}–{1}",
    partial="截至 {:%H:%M}",
    revised="已按迟到的帖子修订",
    empty="没有收到帖子。",
    thin="去重后数量太少，不作归纳。",
    untimed="{:,} 条帖子只有日期、没有时刻，按零点计入。",
    lead="首要关注：{}",
    volume="发帖 {:,} 条",
    copies="，其中重复内容 {:,} 条",
    sentiment="情感：负面 {:.0%}，中性 {:.0%}，正面 {:.0%}",
    before="（上期 {}）",
    counts="{0.title}：{0.posts:,} 条，占 {0.share:.0%}",
    copied="其中重复 {:,} 条",
    negative="负面 {:.0%}",
    first_seen="首见于 {0.month}月{0.day}日 {0:%H:%M}",
    change="{}：",
    quote="“{0.text}”（{0.created_at:%H:%M}）",
    none="无",
    comma="，",
    semicolon="；",
    stop="。",
    calm="无需处置：没有警告或严重级别的预警。",
    pointer="下方有 {:,} 项值得留意。",
    alert="{}，{}：{}",
    began="首帖 {0.month}月{0.day}日 {0:%H:%M}",
    share="{0.posts:,} 条，占 {0.share:.0%}",
    entry="{} {:%H:%M}：{}",
    spread="（{:,} 条）",
    stale="带此数字的最热话题标签仍写作 {:,}。",
    voices="声音构成：个人表达 {0.own:,} 条，新闻式 {0.news:,} 条，重复转发 {0.copied:,} 条，"
    "推广 {0.promotion:,} 条",
    opinion="个人表达的情感：负面 {:.0%}，中性 {:.0%}，正面 {:.0%}",
    folded="已折叠：推广 {:,} 条",
    reported="［新闻］",
    terms={
        "critical": "严重",
        "warning": "警告",
        "alert-new": "新发",
        "alert-continuing": "持续中",
        "alert-resolved": "已解除",
        "changed": "数字变化",
        "stake": "涉及关切",
        "figures": "最新数字",
        "conflict": "说法不一",
        "own": "网民原话",
        "review": "值得留意",
        "foci": "关注焦点",
        "events": "主要事件",
        "topics": "话题",
        "new": "新出现",
        "rising": "上升",
        "fading": "消退",
        "sensitive": "敏感焦点",
        "emergence": "萌发期",
        "diffusion": "扩散期",
        "decline": "衰退期",
        "resurgence": "再度升温",
        "past-peak": "已过高峰",
        "slowing": "有所放缓",
        "keeping-attention": "维持热度",
        "appealing-to-authorities": "向有关部门呼吁",
        "recalling-incidents": "联想同类事件",
        "questioning-institutions": "质疑机构",
    },
)


def phrases(language: str) -> Phrases:
    return _CHINESE if language == "zh" else _ENGLISH
