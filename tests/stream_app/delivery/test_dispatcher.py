import json
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager

from stream_app.delivery.courier import Pace
from stream_app.delivery.dispatcher import Dispatcher
from tests.support.commands import wait_until
from tests.support.webhook_servers import KINDS

SCRIPT = """
import json, sys
from stream_app.delivery.dispatcher import Dispatcher, Settings, Store
with Store(sys.argv[1]) as store, Dispatcher(store, Settings(channels=json.loads(sys.argv[2]))):
    print(flush=True)
    sys.stdin.read()
"""


@contextmanager
def dispatching(desk):
    command = [sys.executable, "-c", SCRIPT, desk.location, json.dumps(desk.channels)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield process


def test_every_channel_gets_every_alert_across_kill_9_under_the_same_id(any_desk):
    desk = any_desk
    endpoints = [desk.open(kind, least_severity="critical") for kind in KINDS[1:]]
    hook = desk.open("webhook")
    for endpoint in [hook, *endpoints]:
        endpoint.script("hang")
    alerts = [f"a{n}x" for n in range(25)]
    desk.raise_(desk.news("grave", severity="critical"), *map(desk.news, alerts))
    with dispatching(desk) as process:
        wait_until(lambda: all(endpoint.requests for endpoint in [hook, *endpoints]), process)
        process.kill()
    desk.raise_(desk.news("later", severity="critical"))
    desk.work()
    assert len(hook.requests) == 1  # the dead process's lease still stands
    desk.now = time.time()
    desk.work(25)
    lost, repeated, _ = hook.requests
    assert lost.json["type"] == "digest"
    assert (lost.headers["webhook-id"], lost.raw) == (repeated.headers["webhook-id"], repeated.raw)
    assert [event["alert_id"] for event in hook.events()] == ["grave", *alerts, "later"]
    for endpoint in endpoints:
        assert ["grave" in text for text in endpoint.texts()] == [True, False]


def test_several_processes_send_each_message_once(any_desk):
    desk = any_desk
    hook = desk.open("webhook")
    with dispatching(desk) as first, dispatching(desk) as second:
        for process in (first, second):
            process.stdout.readline()
        for wave in range(3):
            desk.raise_(*(desk.news(f"a{wave}-{n}") for n in range(15)))
            wait_until(lambda: not desk.state("webhook").waiting, first)
    assert list(Counter(event["id"] for event in hook.events()).values()) == [1] * 45


def test_a_hanging_channel_holds_up_neither_others_nor_the_store_nor_the_exit(desk):
    stuck, hook = desk.open("slack"), desk.open("webhook")
    stuck.script("hang")
    desk.raise_(desk.news("a1"))
    with Dispatcher(desk.store, desk.settings, Pace(request=3600, lease=3600)) as dispatcher:
        while not stuck.requests:
            dispatcher.drain(0.1)
        desk.raise_(desk.news("a2"))
        while desk.state("webhook").waiting:
            dispatcher.drain(0.1)
        assert (len(hook.accepted), dispatcher.drain(0)) == (2, 2)
    assert desk.state("slack").last_error == "no answer before Windvane stopped"


def test_draining_sends_late_alerts_and_does_not_wait_for_the_hopeless(desk):
    hook, robot = desk.open("webhook"), desk.open("dingtalk")
    robot.script((429, "", {"Retry-After": "3600"}))
    desk.raise_(desk.news("a1", age=4000), desk.news("a2", age=4000))
    with Dispatcher(desk.store, desk.settings) as dispatcher:
        assert dispatcher.drain(3000) == 2
    assert [request.json["type"] for request in hook.accepted] == ["digest"]
