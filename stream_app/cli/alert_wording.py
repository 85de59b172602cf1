"""What commands say of alerts and channels, in English and in Chinese."""

from dataclasses import dataclass

from stream_app.cli.wording import language
from stream_app.wording.plurals import Counting


@dataclass(frozen=True)
class AlertPhrases:
    """Each string is a template for `str.format`."""

    raised: str
    unsent: str
    headings: tuple[str, ...]
    waiting: str
    acknowledged: str
    muted: str
    undone: str
    replaying: str
    compared_since: str
    backtest_headings: tuple[str, ...]
    no_alerts: str
    valid: str
    no_channels: str
    channel: str
    last_error: str
    stopped: str
    test_passed: str
    test_failed: str
    terms: dict[str, str]

    def term(self, name: str) -> str:
        return self.terms.get(name, name)


_ENGLISH = AlertPhrases(
    raised=Counting("{:#alert} in `{}`. `windvane export alerts` has each one's evidence."),
    unsent="This was a replay, so nothing was sent. `run --notify` sends what new posts raise.",
    headings=("Alert", "Severity", "Title and first reason"),
    waiting=Counting("{:#message} still in the outbox; `windvane check` shows why."),
    acknowledged="Acknowledged {}.",
    muted="Muted {}.",
    undone="Taken back for {}.",
    replaying="Replaying",
    compared_since="Retention has dropped older text, so only the alerts from {:%Y-%m-%d %H:%M} "
    "are compared, and the replay's baselines start afresh.",
    backtest_headings=("Change", "Fired", "Severity", "Critical at", "Title and rule"),
    no_alerts="There are no alerts, with these settings or in the store.",
    valid="The settings are valid.",
    no_channels="There are no channels, so alerts are stored but not sent.",
    channel="Channel `{0}`: {1.delivered:,} delivered, {1.waiting:,} waiting, "
    "{1.given_up:,} given up.",
    last_error="Last error, {1:%Y-%m-%d %H:%M}: {0}",
    stopped="Its address answered 410, so it gets nothing until the address changes.",
    test_passed="Channel `{}` took the test message.",
    test_failed="Channel `{}` failed: {}",
    terms={},
)
_CHINESE = AlertPhrases(
    raised="`{1}` 共有 {0:,} 条告警；`windvane export alerts` 可查看每条的依据。",
    unsent="本次为回放，未发送任何消息。`run --notify` 会发送新入库帖子触发的告警。",
    headings=("告警", "级别", "标题与触发原因"),
    waiting="仍有 {:,} 条消息未送达；`windvane check` 可查看原因。",
    acknowledged="已确认 {}。",
    muted="已静音 {}。",
    undone="已撤销对 {} 的操作。",
    replaying="回放中",
    compared_since="较早的正文已按保留期限删除，因此只对比 {:%Y-%m-%d %H:%M} 起的告警，"
    "回放的基线也从头算起。",
    backtest_headings=("变化", "触发时间", "级别", "升为严重", "标题与规则"),
    no_alerts="按此配置没有告警，库中也没有。",
    valid="配置有效。",
    no_channels="未配置通道，告警只入库、不发送。",
    channel="通道 `{0}`：已送达 {1.delivered:,}，待发送 {1.waiting:,}，已放弃 {1.given_up:,}。",
    last_error="最近一次错误（{1:%Y-%m-%d %H:%M}）：{0}",
    stopped="该地址返回了 410，更换地址之前不再发送。",
    test_passed="通道 `{}` 已收到测试消息。",
    test_failed="通道 `{}` 发送失败：{}",
    terms={
        "info": "提示",
        "warning": "警告",
        "critical": "严重",
        "added": "新增",
        "lost": "消失",
        "earlier": "提前",
        "later": "推迟",
        "graver": "级别升高",
        "milder": "级别降低",
        "same": "不变",
    },
)


def alert_phrases(chosen: str | None) -> AlertPhrases:
    return _CHINESE if language(chosen) == "zh" else _ENGLISH
