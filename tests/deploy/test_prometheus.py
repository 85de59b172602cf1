"""A real Prometheus, with the shipped settings, rules and dashboards, over a running monitor."""

import json
import math
import re
import socket
from contextlib import ExitStack
from pathlib import Path

import httpx
import yaml

from tests.support.commands import WINDVANE, wait_until, windvane, write_lines
from tests.support.monitoring import ANY_PORT, DEPLOY, TOKEN, checked, listening, program

RULES = DEPLOY / "prometheus" / "rules.yml"


def shipped_settings():
    settings = yaml.safe_load((DEPLOY / "prometheus" / "prometheus.yml").read_text())
    settings["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in settings["rule_files"]]
    Path("token").write_text(TOKEN)
    settings["scrape_configs"][0]["authorization"]["credentials_file"] = "token"
    return settings


def dashboard_queries():
    """Give each panel's queries by its title and their letter, as Grafana would send them."""
    return {
        (panel["title"], target["refId"]): target["expr"]
        .replace("$watch", "all")
        .replace("$__rate_interval", "5m")
        for file in (DEPLOY / "grafana" / "dashboards").iterdir()
        for panel in json.loads(file.read_text())["panels"]
        for target in panel["targets"]
    }


def start_prometheus(stack, targets):
    """Give a function that queries it. Known addresses stand in for the containers' names."""
    settings = shipped_settings()
    settings["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    [job] = settings["scrape_configs"]
    assert {*targets} <= {*job.pop("dns_sd_configs")[0]["names"]}
    job["static_configs"] = [
        {"targets": [address], "labels": {"__meta_dns_name": name}}
        for name, address in targets.items()
    ]
    Path("prometheus.yml").write_text(yaml.safe_dump(settings))
    options = "--config.file=prometheus.yml", "--storage.tsdb.path=series"
    command = program("prometheus"), *options, f"--web.listen-address={ANY_PORT}"
    _, address = stack.enter_context(listening(*command))
    client = stack.enter_context(httpx.Client(base_url=f"http://{address}", trust_env=False))

    def query(expression):
        answer = client.get("/api/v1/query", params={"query": expression})
        if answer.status_code == 503:  # it is starting
            return {}
        assert answer.is_success, (expression, answer.text)
        rows = answer.json()["data"]["result"]
        values = {tuple(row["metric"].values()): float(row["value"][1]) for row in rows}
        return {labels: value for labels, value in values.items() if math.isfinite(value)}

    return query


def test_promtool_accepts_the_settings_and_the_rules_pass_their_tests():
    Path("prometheus.yml").write_text(yaml.safe_dump(shipped_settings()))
    checked(program("promtool"), "check", "config", "prometheus.yml")
    checked(program("promtool"), "test", "rules", tests := RULES.with_name("rules_test.yml"))
    rules = re.findall(r"alert: (\w+)", RULES.read_text())
    assert {*rules} == {*re.findall(r"- alertname: (\w+)", tests.read_text())}


def test_every_dashboard_query_returns_data_and_two_exporters_count_once(
    broker, demo_posts, monkeypatch
):
    promtool, queries = program("promtool"), dashboard_queries()
    with ExitStack() as stack:
        # A replay sends nothing, so this channel's port need not answer.
        port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        channel = {"name": "desk", "kind": "slack", "url": f"http://127.0.0.1:{port}"}
        monkeypatch.setenv("WINDVANE_CHANNELS", json.dumps([channel]))
        http = {"address": ANY_PORT, "token": TOKEN, "ranking_seconds": 1}
        monkeypatch.setenv("WINDVANE_HTTP", json.dumps(http))
        worker, first = stack.enter_context(listening(WINDVANE, "worker"))
        console, second = stack.enter_context(listening(WINDVANE, "serve"))
        query = start_prometheus(stack, {"track.": first, "console.": second})
        wait_until(lambda: query(queries["Processes", "A"]).get(("track",)), worker, 60)
        windvane("produce", write_lines("posts.jsonl", ["{oops", *demo_posts[::3][:1150]]))
        done = "windvane_watch_posts_total == 1150 and windvane_jobs_waiting == 0"
        wait_until(lambda: len(query(done)) == 2, worker)

        empty = dict(queries)

        def all_answer():
            for key in [key for key in empty if query(empty[key])]:
                del empty[key]
            return not empty

        try:
            wait_until(all_answer, worker, 30)
        finally:
            assert not empty
        counts = {("stored",): 1150, ("repeats",): 0, ("unmatched",): 0, ("rejected",): 1}
        assert query(queries["All input", "A"]) == counts
        assert len(query(queries["Top events", "A"])) == 10
        day = 'sum by (instance) (windvane_period_posts{period="last_day"})'
        assert [*query(day).values()] == [*query(queries["Posts, last 24 hours", "A"]).values()] * 2
        for name in {*re.findall(r"\bwindvane_\w+", RULES.read_text())}:
            assert query(name), f"a rule reads {name}, which nothing gives"
        assert query('ALERTS{alertstate="firing"}') == {}

        for address in (first, second):
            headers = {"Authorization": f"Bearer {TOKEN}"}
            page = httpx.get(f"http://{address}/metrics", headers=headers, trust_env=False)
            checked(promtool, "check", "metrics", input=page.raise_for_status().text)
        console.terminate()
        assert console.wait(10) == 0
