"""Posts and corrections over HTTP, and the whole API under generated requests."""

import csv
import io
import json
import shutil

import pytest
from openpyxl import load_workbook

from stream_app.console.views import posts as posts_view
from stream_app.corrections import applying
from stream_app.store.database import Store
from tests.support.api import client_of
from tests.support.desk import Desk
from tests.support.fuzzing import server_errors
from tests.support.town import CONCERT, FIRE, chatter, in_order, post, story

MARKUP = "=1+1 <script>alert('颱風')</script>，太慘了"
POSTS = in_order(
    chatter(300, every=10),
    story(FIRE, 100, 12, name="fire", region="广东"),
    story(CONCERT, 130, 8, name="show", lat=30.5, lon=114.3),
    [post("markup", 7, MARKUP, url="javascript:alert(1)"), post("again", 9, MARKUP)],
)


@pytest.fixture(scope="module")
def original(enrich, tmp_path_factory):
    with Store(str(path := tmp_path_factory.mktemp("api") / "a.db"), durable=False) as store:
        Desk(store).take(*enrich(POSTS)).work()
    return path


@pytest.fixture(scope="module")
def client(original):
    with Store(str(original), durable=False) as store, client_of(Desk(store)) as client:
        yield client


@pytest.fixture
def editor(original, monkeypatch):
    monkeypatch.setattr(applying, "OWNER_SECONDS", 0)
    with Store(shutil.copy(original, "a.db"), durable=False) as store:
        yield client_of(Desk(store))


def found(client, **filters):
    return client.get("/api/posts", params=filters).raise_for_status().json()


def ids(client, **filters):
    return [item["id"] for item in found(client, **filters)["items"]]


def named(story):
    return [post["id"] for post in reversed(POSTS) if post["id"].startswith(story)]


def test_pages_follow_one_another_and_only_the_first_is_counted(client):
    first = found(client, q="岚川市场", limit=7)
    second = found(client, q="岚川市场", limit=7, cursor=first["next"])
    assert [item["id"] for item in first["items"] + second["items"]] == named("fire")
    assert (first["total"], first["total_is_exact"]) == (12, True)
    assert (second["total"], second["next"]) == (None, None)


def test_each_filter_leads_to_the_posts_behind_a_number(client):
    [fire] = found(client, id="fire-100-0")["items"]
    assert ids(client, event=fire["event_id"]) == ids(client, region="广东省") == named("fire")
    assert ids(client, region=["none", "北京"], box="114,30,115,31") == named("show")
    assert ids(client, start="2025-03-01T08:07", end="2025-03-01T08:09") == ["markup"]
    [markup] = found(client, id="markup")["items"]
    assert ids(client, copies_of=markup["key"], sort="oldest") == ["markup", "again"]
    assert ids(client, q="台风", copies=False, sentiment="", source="") == ["markup"]
    alert = next(a for a in client.get("/api/alerts").json()["items"] if "岚川" in a["title"])
    assert set(ids(client, alert=alert["id"])) == {cited["post_id"] for cited in alert["evidence"]}


def test_a_pasted_sentence_is_a_phrase_and_a_broken_query_is_explained(client):
    [_, item] = found(client, q="</script>，太惨")["items"]
    assert [item["text"][start:end] for start, end in item["matches"]] == ["</script>，太慘"]
    refused = client.get("/api/posts", params={"q": "台风 OR (暴雨"})
    assert (refused.status_code, "at character" in refused.json()["detail"]) == (400, True)


@pytest.mark.parametrize("name", ["event", "topic", "alert", "development", "watch"])
def test_an_unknown_subject_is_named(client, name):
    answer = client.get("/api/posts", params={name: "all-9999"})
    assert (answer.status_code, "`all-9999`" in answer.json()["detail"]) == (404, True)


def test_a_posts_markup_stays_text_on_its_pages(client):
    [markup] = found(client, id="markup")["items"]
    for path in ("/posts?q=台风", '/posts?q="><script>alert', f"/posts/{markup['key']}?lang=zh"):
        page = client.get(path).raise_for_status().text
        assert "<script>alert" not in page
        assert "javascript:" not in page
    assert '<mark class="match">颱風</mark>' in client.get("/posts?q=台风").text


def test_a_download_holds_every_match_in_each_format(client, monkeypatch):
    def download(form, **filters):
        return client.get("/api/posts/export", params={"format": form, "q": "岚川"} | filters)

    lines = download("jsonl").text.splitlines()
    assert [json.loads(line)["id"] for line in lines] == named("fire")
    rows = csv.DictReader(io.StringIO(download("csv").content.decode("utf-8-sig")))
    assert [row["id"] for row in rows] == named("fire")
    sheet = load_workbook(io.BytesIO(download("xlsx").content)).active
    assert [cell.value for cell in sheet["A"]] == ["id", *named("fire")]
    monkeypatch.setattr(posts_view, "MAX_DOWNLOAD", 11)
    assert "windvane export posts" in download("csv").json()["detail"]


def test_corrections_show_as_soon_as_their_calls_return(editor):
    [show, fire] = found(editor, id=["fire-100-0", "show-130-0"])["items"]
    events = f"/api/events/{fire['event_id']}"
    editor.post(f"{events}/rename", json={"title": " 一号\n火情 "}).raise_for_status()
    assert found(editor, event=fire["event_id"])["event_title"] == "一号 火情"
    editor.post(f"{events}/merge", json={"into": show["event_id"]}).raise_for_status()
    assert found(editor, event=fire["event_id"])["total"] == 20
    assert editor.post(f"{events}/merge", json={"into": show["event_id"]}).status_code == 409
    assert editor.post(f"{events}/merge", json={"into": "all-9999"}).status_code == 404

    label = "neutral" if fire["sentiment"] == "positive" else "positive"
    editor.post(f"/posts/{fire['key']}/sentiment", data={"sentiment": label}).raise_for_status()
    one = editor.get(f"/api/posts/{fire['key']}").json()
    assert (one["post"]["sentiment"], one["post"]["corrected"]) == (label, True)
    assert one["model_sentiment"] == fire["sentiment"]
    taught = editor.get("/api/corrections/export?format=jsonl").json()
    assert (taught["text"], taught["label"]) == (fire["text"], label)

    first = editor.get("/api/corrections?limit=2").json()
    rest = editor.get(f"/api/corrections?cursor={first['next']}").json()
    assert [c["kind"] for c in first["items"] + rest["items"]] == ["sentiment", "merge", "rename"]
    assert "一号 火情" in editor.get("/corrections").text


def test_the_reference_lists_every_call_and_asks_for_nothing_outside(client):
    page = client.get("/api/docs").text
    assert all(path in page for path in client.get("/api/openapi.json").json()["paths"])
    assert "://" not in page


def test_no_generated_request_gets_a_server_error(editor):
    assert server_errors(editor, examples=3) == []
