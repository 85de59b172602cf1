"""What a run says, in English and in Chinese."""

import locale
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stream_app.wording.plurals import Counting

if TYPE_CHECKING:
    from stream_app.cli.live import Origins
    from stream_app.pipeline.records import Counts


@dataclass(frozen=True)
class Phrases:
    """Each is a template for `str.format`."""

    reading: str
    posts: str
    summarising: str
    tally: str
    stopped: str
    rejects: str
    leading: str
    headings: tuple[str, ...]
    published: str
    demo: str
    next_step: str
    serving: str
    playing: str
    staying: str
    following: str
    polling: str
    taking: str
    until_stopped: str
    stopping: str
    fitting: str
    untimed: str
    topic_headings: tuple[str, str, str, str, str]
    fitted: str
    no_output: str
    prospects: str
    prospect_headings: tuple[str, ...]
    everything: str
    too_short: str
    simple: str
    methods: str

    def counts(self, counts: Counts) -> str:
        return self.tally.format(counts)

    def listening(self, origins: Origins, url: str | None) -> str:
        parts = {
            self.following: ", ".join(map(str, origins.followed)),
            self.polling: ", ".join(feed.name for feed in origins.feeds),
            self.taking: url,
        }
        return "".join(part.format(it) for part, it in parts.items() if it) + self.until_stopped


_ENGLISH = Phrases(
    reading="Reading",
    posts=Counting("{:#post}"),
    summarising="Summarising",
    tally=Counting(
        "Read {0.read:,}: {0.stored:,} stored, {0.repeats:#repeat}, "
        "{0.unmatched:,} matched no watch, {0.rejected:,} rejected."
    ),
    stopped="Stopped early; the same command finishes the job.",
    rejects="The first reject is {0.place}: {0.detail}. `windvane export rejects` lists them all.",
    leading="Leading events in `{watch}`, {start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M}",
    headings=("Event", "Posts", "Negative", "First seen", "Title and keywords"),
    published=Counting("Published {:#record} to {}."),
    demo="This is a synthetic scenario: the typhoon, the city and every post are fictional.",
    next_step="To look through it in the console: windvane serve --db {db}",
    serving="Serving at {}/ (the console)",
    playing="Playing from noon on the second day, at {:g} times the real pace. Ctrl-C stops it.",
    staying="The input has ended. The console stays at {}/ until Ctrl-C.",
    following="Following {}. ",
    polling="Polling {}. ",
    taking="Taking posts at POST {}/api/posts. ",
    until_stopped="Ctrl-C stops it.",
    stopping="Stopping, once what has been read is stored. Ctrl-C again stops it at once.",
    fitting=Counting("Fitting {} to {:#post}."),
    untimed="The posts have no span of time, so this is plain DMM.",
    topic_headings=("Topic", "Posts", "Share", "Peak", "Words"),
    fitted=Counting(
        "K = {}, fitted to {:#distinct post}. {:#post} had no word that the model knows."
    ),
    no_output="Add -o FILE to write each post's topic.",
    prospects="Sentiment by the lexicon, with mean values. Forecasts, with 80% intervals, are "
    "for {0:%Y-%m-%d %H:%M} to {1:%Y-%m-%d %H:%M}.",
    prospect_headings=("Topic", "Negative", "Positive", "Next posts", "Next negative", "Methods"),
    everything="all",
    too_short="not enough history",
    simple="simple",
    methods="Methods are for posts | negative share. ARIMA is shown with its weight; the rest is "
    "simple means and smoothers, chosen by their errors on that series' past.",
)
_CHINESE = Phrases(
    reading="读取中",
    posts="{:,} 条",
    summarising="汇总中",
    tally="共读取 {0.read:,} 条：入库 {0.stored:,}，重复 {0.repeats:,}，"
    "未命中监测主题 {0.unmatched:,}，拒收 {0.rejected:,}。",
    stopped="已提前停止；再次运行同一命令即可补齐。",
    rejects="第一条拒收记录在 {0.place}：{0.detail}。`windvane export rejects` 可列出全部。",
    leading="`{watch}` 的主要事件，{start:%Y-%m-%d %H:%M} 至 {end:%Y-%m-%d %H:%M}",
    headings=("事件", "帖数", "负面", "首次出现", "标题与关键词"),
    published="已发布 {:,} 条记录到 {}。",
    demo="以下为合成的演示数据：台风、城市和所有帖子均属虚构。",
    next_step="在控制台中查看：windvane serve --db {db}",
    serving="控制台地址： {}/",
    playing="从第二天中午起，以 {:g} 倍速播放。按 Ctrl-C 停止。",
    staying="输入已读完。控制台仍在 {}/ 运行，按 Ctrl-C 停止。",
    following="正在跟踪 {}。",
    polling="正在轮询 {}。",
    taking="可向 {}/api/posts 提交（POST）帖子。",
    until_stopped="按 Ctrl-C 停止。",
    stopping="正在保存已读取的帖子，随后停止。再按一次 Ctrl-C 立即停止。",
    fitting="正在用 {} 拟合 {:,} 条帖子。",
    untimed="这些帖子没有时间跨度，因此按普通 DMM 拟合。",
    topic_headings=("话题", "帖数", "占比", "峰值时间", "关键词"),
    fitted="K = {}，拟合了 {:,} 条不重复的帖子；{:,} 条帖子不含模型认识的词。",
    no_output="加上 -o 文件名 可写出每条帖子的话题。",
    prospects="情感按词典计算，括号内为均值；预测时段为 {0:%Y-%m-%d %H:%M} 至 {1:%Y-%m-%d %H:%M}，"
    "附 80% 区间。",
    prospect_headings=("话题", "负面", "正面", "预测帖数", "预测负面占比", "方法"),
    everything="全部",
    too_short="历史数据不足",
    simple="简单",
    methods="方法依次对应 帖数 | 负面占比。ARIMA 后为其权重，其余为均值、平滑等简单方法，"
    "按各自在该序列上的历史表现选取。",
)


def language(chosen: str | None) -> str:
    """Give `en` or `zh`: the one chosen, or else the locale's."""
    variables = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = chosen or next(filter(None, variables), None) or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def phrases(chosen: str | None) -> Phrases:
    return _CHINESE if language(chosen) == "zh" else _ENGLISH
