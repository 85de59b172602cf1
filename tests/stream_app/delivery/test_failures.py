import socket
from dataclasses import replace

import pytest
from sqlalchemy import event

from tests.support.webhook_servers import CHATS, KINDS


def test_retries_back_off_carry_one_id_and_are_visible(any_desk):
    desk = any_desk
    hook = desk.open("webhook")
    hook.script(500, 503, 400, 404)
    desk.raise_(desk.news())
    desk.work(4)
    state = desk.state("webhook")
    assert (state.waiting, state.failures, state.last_error) == (1, 3, "HTTP 400")
    assert state.oldest_waiting is not None
    desk.work(12)
    assert [round(r.at - hook.requests[0].at) for r in hook.requests] == [0, 1, 3, 7, 15]
    assert {request.headers["webhook-id"] for request in hook.requests} == {"a1:firing:warning"}
    state = desk.state("webhook")
    assert (state.waiting, state.failures, state.delivered, state.given_up) == (0, 0, 1, 0)


@pytest.mark.parametrize(
    ("kind", "answer", "wait"),
    [
        *((kind, (429, "", {"Retry-After": "120"}), 120) for kind in KINDS),
        ("slack", (503, "", {"Retry-After": "Fri, 31 Dec 2100 23:59:59 GMT"}), 3600),
        ("dingtalk", (200, {"errcode": 130101}), 600),
        ("wecom", (200, {"errcode": 45009}), 60),
        ("feishu", (200, {"code": 11232}), 10),
        ("wecom", (200, "<html>Please log in</html>"), 3.2),
        ("dingtalk", (200, {"errcode": -1}), 3.2),
        ("webhook", (429, "", {"Retry-After": "nan"}), 1),
    ],
)
def test_a_refusal_is_no_delivery_and_its_wait_is_kept(desk, kind, answer, wait):
    endpoint = desk.open(kind)
    endpoint.script(answer)
    desk.raise_(desk.news())
    desk.work(wait - 0.1, tick=wait - 0.1)
    assert len(endpoint.requests) == 1
    desk.work(0.2, tick=0.2)
    assert endpoint.accepted
    assert desk.state(kind).delivered == 1


@pytest.mark.parametrize(
    ("kind", "answer", "error"),
    [
        *((kind, "hang", "no answer in 0.4 seconds") for kind in KINDS),
        ("webhook", "drip", "no answer in 0.4 seconds"),
        ("webhook", "flood", "HTTP 500"),
    ],
)
def test_an_endless_answer_is_cut_off_and_the_alert_goes_again(desk, kind, answer, error, caplog):
    endpoint, patient = desk.open(kind), desk.pace
    endpoint.script(answer)
    desk.pace = patient if answer == "flood" else replace(patient, request=0.4)
    desk.raise_(desk.news())
    desk.work()
    assert desk.state(kind).last_error == error
    assert error in caplog.text
    if not endpoint.requests:  # a slow machine had not even connected
        endpoint.recover()
    desk.pace = patient
    desk.work(4)
    assert desk.state(kind).delivered == 1


def test_a_redirect_is_not_followed(desk):
    hook, elsewhere = desk.open("webhook"), desk.open("slack", rules=[])
    hook.script((307, "", {"Location": elsewhere.url}))
    desk.raise_(desk.news())
    desk.work()
    assert elsewhere.requests == []
    assert "redirect" in desk.state("webhook").last_error


def test_gone_stops_a_channel_until_its_url_changes(any_desk):
    desk = any_desk
    hook = desk.open("webhook")
    hook.script(410)
    for alert in ("a1", "a2"):
        desk.raise_(desk.news(alert))
        desk.work(2)
    state = desk.state("webhook")
    assert (len(hook.requests), state.stopped, state.given_up) == (1, True, 2)
    desk.channels[0]["url"] += "&new"
    desk.raise_(desk.news("a3"))
    desk.work()
    assert (len(hook.accepted), desk.state("webhook").stopped) == (1, False)


def test_a_dead_endpoint_is_given_up_on_after_three_days(desk):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        desk.open("slack", url=f"http://127.0.0.1:{closed.getsockname()[1]}/")
        desk.raise_(desk.news())
        desk.work(71 * 3600, tick=71 * 3600)
        assert desk.state("slack").waiting == 1
        desk.work(7200, tick=7200)
    state = desk.state("slack")
    assert (state.waiting, state.given_up) == (0, 1)
    assert state.last_error == "no connection (ConnectError)"


def test_a_message_that_keeps_failing_lets_others_pass(desk):
    hook = desk.open("webhook")
    hook.script(500, 500, 500)
    desk.raise_(desk.news("cursed"), desk.news("fine"))
    desk.work(8)
    assert [event["alert_id"] for event in hook.events()] == ["fine", "cursed"]


@pytest.mark.parametrize("kind", CHATS)
def test_a_backlog_is_one_digest_with_criticals_first(desk, kind):
    robot = desk.open(kind)
    desk.raise_(*(desk.news(f"a{n}") for n in range(400)), desk.news("grave", severity="critical"))
    desk.work(10)
    [text] = robot.texts()
    lines = text.split("\n")
    assert "Digest of 401 messages" in lines[0]
    assert "CRITICAL" in lines[1]
    assert lines[2] == "5 authors in 6 minutes"
    assert lines[-1] == f"And {401 - text.count('•')} more, none critical."


@pytest.mark.parametrize("kind", KINDS)
def test_no_critical_is_lost_in_a_digest_and_machines_get_every_id(desk, kind):
    endpoint = desk.open(kind)
    mild, grave = [f"m{n}x" for n in range(250)], [f"g{n}x" for n in range(30)]
    desk.raise_(*map(desk.news, mild), *(desk.news(name, severity="critical") for name in grave))
    desk.work(30)
    received = b"".join(request.raw for request in endpoint.accepted).decode()
    assert all(name in received for name in (grave if kind in CHATS else grave + mild))
    assert len(endpoint.requests) < 6
    assert (endpoint.breaches, desk.state(kind).delivered) == ([], 280)


def test_a_digest_keeps_its_id_and_content_while_a_critical_passes_it(any_desk):
    desk = any_desk
    hook = desk.open("webhook")
    hook.script(500)
    desk.raise_(*(desk.news(f"a{n}") for n in range(25)))
    desk.work()
    desk.raise_(desk.news("later"), desk.news("grave", severity="critical"))
    desk.work(2)
    failed, grave, repeated, later = hook.requests
    assert (failed.headers["webhook-id"], failed.raw) == (repeated.json["id"], repeated.raw)
    assert (grave.json["alert_id"], later.json["alert_id"]) == ("grave", "later")


def test_late_live_alerts_gather_into_one_digest_while_fresh_ones_go(desk):
    robot = desk.open("feishu")
    for alert in ("old1", "old2", "old3"):
        desk.raise_(desk.news(alert, age=3700))
        desk.work(1)
    desk.raise_(desk.news("fresh"))
    desk.work(70, tick=5)
    fresh, digest = robot.texts()
    assert "fresh" in fresh
    assert "Digest of 3 messages" in digest


def test_a_replay_is_not_late(desk):
    robot = desk.open("feishu")
    desk.raise_(*(desk.news(alert, age=10**7, live=False) for alert in ("a1", "a2")))
    desk.work(1)
    assert ["听到枪声了" in text for text in robot.texts()] == [True, True]


def test_the_morning_brings_one_digest_and_the_newest_summary_whole(desk):
    robot = desk.open("slack", quiet_hours="22:00-07:00", summaries=["window"])
    desk.move_to(1)
    desk.raise_(desk.summary("s1"), desk.news(), desk.news(status="resolved"), desk.summary("s2"))
    desk.move_to(7)
    desk.work(3)
    digest, summary = robot.texts()
    assert (digest.count("•"), "Resolved (Warning)" in digest) == (2, True)
    assert "（s2）\n5 authors" in summary


def test_delivered_rows_add_no_work_to_the_queue(desk):
    def instructions(alert):
        ticks = []

        def count(connection, *_):
            connection.set_progress_handler(lambda: ticks.append(1), 1)

        event.listen(desk.store._engine, "checkout", count)
        desk.raise_(desk.news(alert), desk.news(alert, "resolved"))
        desk.work()
        desk.mute(alert)
        desk.state("alertmanager")
        desk.deliveries(alert)
        event.remove(desk.store._engine, "checkout", count)
        return len(ticks)

    desk.open("alertmanager")
    before = instructions("first")
    desk.raise_(*(desk.news(f"a{n}", s) for n in range(400) for s in ("firing", "resolved")))
    desk.work()
    assert instructions("last") < 1.2 * before
