import subprocess
import sys

import pytest

from stream_app.delivery.dispatcher import Dispatcher
from stream_app.delivery.sending import send_test
from stream_app.errors import ServiceError
from stream_app.settings import load_settings
from tests.support.webhook_servers import SECRET


def told(hook):
    return [(event["alert_id"], event["type"]) for event in hook.events()]


def test_a_channel_gets_only_its_watches_rules_and_severities(desk):
    hook = desk.open("webhook", watches=["泰国"], rules=["burst", "term"])
    desk.raise_(
        desk.news("wanted", watch="泰国"),
        desk.news("other watch"),
        desk.news("other rule", watch="泰国", rule="forecast"),
        desk.news("mild", watch="泰国", severity="info"),
        desk.summary("unasked", watch="泰国"),
    )
    desk.work()
    assert told(hook) == [("wanted", "alert.firing")]


def test_summaries_go_to_channels_that_ask_for_their_kind(desk):
    hook = desk.open("webhook", summaries=["day"], least_severity="critical", rules=[])
    desk.raise_(desk.summary("s1"), desk.summary("s2", rule="day"))
    desk.work()
    assert told(hook) == [(None, "summary.day")]


def test_an_escalation_reads_as_new_and_a_resolution_goes_only_to_those_told(any_desk):
    desk = any_desk
    all_news = desk.open("webhook", name="all", least_severity="info")
    warnings = desk.open("webhook", name="warnings")
    criticals = desk.open("webhook", name="criticals", least_severity="critical")
    story = [desk.news(severity="info", age=9), desk.news(status="escalated", age=5)]
    story.append(desk.news(status="resolved", severity="info"))
    for message in story * 2:  # enqueuing twice is harmless
        desk.raise_(message)
        desk.work()
    assert [e["type"] for e in all_news.events()] == [
        "alert.firing",
        "alert.escalated",
        "alert.resolved",
    ]
    assert [e["type"] for e in warnings.events()] == ["alert.firing", "alert.resolved"]
    assert criticals.requests == []
    assert {name: [d.state for d in rows] for name, rows in desk.deliveries("a1").items()} == {
        "all": ["delivered"] * 3,
        "warnings": ["delivered"] * 2,
    }


def test_muting_drops_undelivered_news_and_resolves_only_what_was_heard(any_desk):
    desk = any_desk
    hook = desk.open("webhook")
    desk.raise_(desk.news("heard"))
    desk.work()
    desk.raise_(desk.news("heard", "escalated", "critical"), desk.news("heard", "resolved"))
    desk.raise_(desk.news("unheard"), desk.news("unheard", "resolved"))
    desk.mute("heard")
    desk.mute("unheard")
    desk.work()
    assert told(hook) == [("heard", "alert.firing"), ("heard", "alert.resolved")]
    assert desk.state("webhook").waiting == 0


@pytest.mark.parametrize(
    ("hours", "start", "end"),
    [("22:00-07:00", 23, 7), ("22:00-07:00", 3, 7), ("12:00-14:00", 12, 14)],
)
def test_quiet_hours_hold_all_but_criticals_until_they_end(desk, hours, start, end):
    hook = desk.open("webhook", quiet_hours=hours)
    desk.move_to(start)
    desk.raise_(desk.news("mild"), desk.news("grave", severity="critical"))
    desk.work()
    desk.move_to(end - 0.01)
    desk.work()
    assert told(hook) == [("grave", "alert.firing")]
    desk.move_to(end)
    desk.work()
    assert told(hook)[1:] == [("mild", "alert.firing")]


def test_a_held_alert_that_turns_critical_goes_at_once_and_only_once(desk):
    hook = desk.open("webhook", quiet_hours="22:00-07:00")
    desk.move_to(23)
    desk.raise_(desk.news(), desk.news(status="escalated", severity="critical"))
    desk.work()
    assert [(e["type"], e["severity"]) for e in hook.events()] == [("alert.firing", "critical")]
    desk.move_to(8)
    desk.work()
    assert len(hook.requests) == 1


def settings_with(tmp_path, lines):
    (tmp_path / "windvane.toml").write_text(f'[[channels]]\nname = "ops"\n{lines}')
    return load_settings()


URL = 'url = "https://hook.example/hunter2"\n'


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ('kind = "slack"', "either `url` or `url_env`"),
        ('kind = "slack"\nurl = "ftp://hunter2"', "http://"),
        ('kind = "slack"\nurl = "http://host:hunter2/"', "http://"),
        (f'kind = "slack"\n{URL}secret = "hunter2"', "takes no `secret`"),
        (f'kind = "webhook"\n{URL}secret = "hunter2!"', "base64"),
        (f'kind = "slack"\n{URL}quiet_hours = "25:00-07:00"', "quiet_hours"),
        (f'kind = "slack"\n{URL}watches = ["typo"]', "`typo`, which is no watch"),
        (f'kind = "slack"\n{URL}rules = ["bursts"]', "rules"),
        (f'kind = "alertmanager"\n{URL}summaries = ["day"]', "takes no `summaries`"),
        (f'kind = "slack"\n{URL}[[channels]]\nname = "ops"\nkind = "wecom"\n{URL}', "same name"),
    ],
)
def test_a_wrong_channel_is_explained_without_its_secrets(tmp_path, lines, complaint):
    with pytest.raises(ServiceError, match=complaint) as caught:
        settings_with(tmp_path, lines)
    assert "hunter2" not in str(caught.value)


def test_variables_are_needed_only_to_send(desk, tmp_path, monkeypatch):
    hook = desk.open("webhook")
    settings = settings_with(tmp_path, 'kind = "webhook"\nurl_env = "HOOK"\nsecret_env = "SIGN"')
    with pytest.raises(ServiceError, match="`url_env` of the channel `ops`"):
        Dispatcher(desk.store, settings)
    assert "`url_env`" in send_test(settings.channels[0]).error
    monkeypatch.setenv("HOOK", hook.url)
    monkeypatch.setenv("SIGN", SECRET)
    assert send_test(settings.channels[0]).delivered


def test_with_no_channels_there_is_no_thread_no_query_and_no_http_client():
    script = """
import sys, threading
from stream_app.delivery.dispatcher import Dispatcher, Settings
from stream_app.delivery.routing import enqueue
with Dispatcher(None, Settings()) as dispatcher:
    assert (dispatcher.drain(60), threading.active_count()) == (0, 1)
assert "httpx" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
