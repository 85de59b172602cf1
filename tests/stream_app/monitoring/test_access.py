"""The guard in front of pages, API and stream."""

import time

import pytest

from stream_app.monitoring import passes
from stream_app.store.database import Store
from tests.support.api import client_of
from tests.support.desk import Desk
from tests.support.monitoring import TOKEN

BROWSER = {"Accept": "text/html"}
STREAM = "/api/stream?follow=false"
RENAME = "/api/events/all-1/rename"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Store(str(tmp_path_factory.mktemp("guard") / "a.db"), durable=False) as store:
        yield store


@pytest.fixture(scope="module")
def local(store):
    return client_of(Desk(store))


@pytest.fixture(scope="module")
def _remote(store):
    return client_of(Desk(store, http={"token": TOKEN}), "desk.test")


@pytest.fixture
def remote(_remote):
    _remote.cookies.clear()
    return _remote


def test_pages_api_and_stream_all_need_the_token(remote):
    for path in ("/", "/posts", "/api/posts", "/api/docs", "/api/openapi.json", STREAM, "/metrics"):
        assert remote.get(path).status_code == remote.get(path, headers=BROWSER).status_code == 401
        assert remote.get(path, headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert remote.get(f"/api/posts?token={TOKEN}").status_code == 401
    assert remote.post(RENAME, json={}).status_code == 401


def test_a_browser_signs_in_lands_where_it_was_going_and_signs_out(remote):
    assert 'name="page" value="/posts?q=a"' in remote.get("/posts?q=a", headers=BROWSER).text
    wrong = remote.post("/sign-in", data={"token": "口令" * 9, "page": "/posts?q=a"})
    assert (wrong.status_code, dict(remote.cookies)) == (401, {})
    landed = remote.post("/sign-in", data={"token": TOKEN, "page": "/posts?q=a"})
    assert (landed.status_code, str(landed.url)) == (200, "http://desk.test/posts?q=a")
    cookie = landed.history[0].headers["set-cookie"]
    assert ("HttpOnly" in cookie, "SameSite=lax" in cookie, TOKEN in cookie) == (True, True, False)
    assert remote.get(STREAM).status_code == 200
    remote.post("/sign-out")
    assert remote.get(STREAM).status_code == 401


@pytest.mark.parametrize("page", ["//a.test", "/\\a.test", "/\t/a.test", "https://a.test", ""])
def test_signing_in_never_leads_to_another_site(remote, page):
    sent = remote.post("/sign-in", data={"token": TOKEN, "page": page}, follow_redirects=False)
    assert sent.headers["location"][:2] not in ("//", "/\\", "/\t")
    assert sent.next_request.url.host == "desk.test"


@pytest.mark.parametrize(("token", "status"), [(TOKEN, 200), ("wrong", 401)])
def test_a_token_in_an_address_leaves_it_at_once(remote, token, status):
    landed = remote.get(f"/posts?token={token}&q=a", headers=BROWSER)
    assert (landed.status_code, str(landed.url)) == (status, "http://desk.test/posts?q=a")


def test_a_cookie_ends_with_its_time_and_with_its_token(remote, store, monkeypatch):
    remote.post("/sign-in", data={"token": TOKEN})
    [(name, value)] = remote.cookies.items()
    renewed = client_of(Desk(store, http={"token": TOKEN[::-1]}), "desk.test")
    assert renewed.get(STREAM, headers={"Cookie": f"{name}={value}"}).status_code == 401
    assert remote.get(STREAM, headers={"Cookie": f"{name}=9{value}"}).status_code == 401
    later = time.time() + 31 * 86_400
    monkeypatch.setattr(passes, "time", type("Clock", (), {"time": lambda: later}))
    assert remote.get(STREAM, headers={"Cookie": f"{name}={value}"}).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 404),
        ({"Origin": "http://127.0.0.1"}, 404),
        ({"Origin": "https://behind-a-proxy.test", "Sec-Fetch-Site": "same-origin"}, 404),
        ({"Origin": "http://127.0.0.1:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403),
        ({"Host": "page.test", "Origin": "http://page.test", "Sec-Fetch-Site": "same-origin"}, 403),
    ],
)
def test_only_the_consoles_own_pages_and_programs_may_write(local, headers, status):
    assert local.post(RENAME, json={}, headers=headers).status_code == status


def test_another_site_may_link_to_a_page_but_not_read_or_embed_it(local):
    for kind, status in {"document": 200, "iframe": 403, "script": 403, "empty": 403}.items():
        headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": kind}
        assert local.get("/posts", headers=headers).status_code == status


def test_every_answer_has_the_safety_headers(local, remote):
    for answer in (local.get("/"), local.get(STREAM), local.get("/nothing"), remote.get("/")):
        assert "default-src 'none'" in answer.headers["content-security-policy"]
        assert answer.headers["x-content-type-options"] == "nosniff"


def test_what_is_too_long_or_holds_a_nul_is_refused(local):
    assert "65,536 bytes" in local.post(RENAME, content=b" " * 70_000).json()["detail"]
    assert local.post(RENAME, content=iter([b" " * 40_000] * 2)).status_code == 413
    assert local.get("/api/posts?q=" + "a" * 20_000).status_code == 414
    assert local.get("/api/posts?q=%00").status_code == local.get("/posts/%00").status_code == 400
