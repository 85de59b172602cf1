import os
import re
import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from stream_app.delivery.channel import Channel
from stream_app.delivery.sending import send_test


@pytest.fixture
def alertmanager(tmp_path):
    """Give the URL of a real one, which notifies nobody and joins no cluster."""
    if not (program := shutil.which("prometheus-alertmanager")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Alertmanager is not installed")
    (tmp_path / "am.yml").write_text("route: {receiver: nobody}\nreceivers: [{name: nobody}]\n")
    options = ["--config.file=am.yml", "--storage.path=am", "--cluster.listen-address="]
    command = [program, *options, "--web.listen-address=127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = (re.search(r"Listening on.* address=(\S+)", line) for line in process.stderr)
            yield f"http://{next(filter(None, found))[1]}"
        finally:
            process.kill()


def active(url):
    alerts = httpx.get(f"{url}/api/v2/alerts").json()
    return sorted((alert["labels"]["alert_id"], alert["labels"]["severity"]) for alert in alerts)


def test_the_real_one_fires_escalates_and_resolves_with_nothing_left_stale(desk, alertmanager):
    desk.channels.append({"name": "am", "kind": "alertmanager", "url": alertmanager})
    ahead = datetime.now(UTC) + timedelta(days=1)
    desk.raise_(desk.news("a1"), desk.news("a2", started_at=ahead, link="https://a.example/泰 国"))
    desk.work()
    assert active(alertmanager) == [("a1", "warning"), ("a2", "warning")]
    desk.raise_(desk.news("a1", "escalated", "critical"))
    desk.work(130, tick=10)
    assert active(alertmanager) == [("a1", "critical"), ("a2", "warning")]
    desk.raise_(desk.news("a1", "resolved", "warning"), desk.news("a2", "resolved"))
    desk.work(130, tick=10)
    assert active(alertmanager) == []
    assert desk.state("am").last_error is None
    assert send_test(Channel(**desk.channels[0])).delivered


def test_firing_alerts_are_sent_again_each_minute_until_resolved_or_muted(any_desk):
    desk = any_desk
    manager = desk.open("alertmanager", quiet_hours="22:00-07:00")
    desk.move_to(21.99)
    desk.raise_(desk.news("a1"), desk.news("a2", severity="critical"))
    desk.work(180, tick=20)
    assert [len(request.json) for request in manager.accepted] == [1, 1, 2, 2, 2]
    desk.mute("a1")
    desk.raise_(desk.news("a2", "resolved", "critical"))
    desk.work(180, tick=20)
    assert (len(manager.accepted), desk.state("alertmanager").delivered) == (6, 3)


def test_a_failing_reminder_is_retried_and_does_not_starve_news(desk):
    manager = desk.open("alertmanager")
    desk.raise_(desk.news("a1"))
    desk.work()
    manager.script(500)
    desk.work(60, tick=60)
    desk.raise_(desk.news("a2"))
    desk.work(3)
    sent = [[alert["labels"]["alert_id"] for alert in r.json] for r in manager.accepted]
    assert sent == [["a1"], ["a2"], ["a1", "a2"]]
