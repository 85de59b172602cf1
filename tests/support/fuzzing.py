"""Send the API requests that schemathesis makes from its description, both valid and not."""

import json
from collections import defaultdict

import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

BOTH_MODES = tuple(GenerationMode)


def server_errors(client, examples, modes=(GenerationMode.POSITIVE,), number=0):
    """Give the requests that failed. Every other one names things that are stored."""
    schema = schemathesis.openapi.from_dict(client.get("/api/openapi.json").json())
    known, failed, sent = _known(client), [], []
    for operation in (result.ok() for result in schema.get_all_operations()):

        @seed(number)
        @settings(
            max_examples=examples,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
            deadline=None,
            database=None,
        )
        @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]))
        def ask(case):
            query = dict(case.query or {})
            if len(sent) % 2:
                case.path_parameters = {name: known[name] for name in case.path_parameters or ()}
                query = {name: value for name, value in query.items() if name != "watch"}
            if case.path == "/api/stream":
                query["follow"] = False
            case.query = query
            request = case.as_transport_kwargs(base_url=str(client.base_url))
            sent.append(request)
            answer = client.request(
                request["method"],
                request["url"],
                params=request["params"],
                headers={
                    name: value.encode("latin-1") for name, value in request["headers"].items()
                },
                **_body(request),
            )
            if answer.status_code >= 500:
                failed.append(request)

        ask()
    assert len(sent) >= 2 * len(schema)
    return failed


def _body(request):
    if "json" in request:
        return {"content": json.dumps(request["json"])}
    return {"content": str(request.get("data", "")).encode(errors="replace")}


def _known(client):
    alert = client.get("/api/alerts?period=all").json()["items"][0]
    [post] = client.get(f"/api/posts?alert={alert['id']}&limit=1").json()["items"]
    stored = {"key": post["key"], "event_id": post["event_id"], "alert_id": alert["id"]}
    stored["topic_id"] = client.get(f"/api/posts/{post['key']}").json()["focus_id"] or "all-t1"
    for item in client.get("/api/review?limit=1").json()["items"]:
        stored["item_id"] = item["id"]
    return defaultdict(lambda: "all-t1", stored)
