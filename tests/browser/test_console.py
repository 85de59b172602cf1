"""The console as a reader uses it."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.town import CONCERT, FIRE, chatter, in_order, post, story

PHONE = {"viewport": {"width": 360, "height": 740}}
MARKUP = "<img src=x onerror=alert(1)>", "</title><script>alert(2)</script>", '"><u id=x>{{7*7}}'


@pytest.fixture(scope="module")
def town(enrich):
    """Four hours of small talk, a concert, and then a fire of 40 posts."""
    fire = story(FIRE, 240, 40, 0.5, region="浙江")
    [batch] = enrich(in_order(chatter(260), story(CONCERT, 30, 12, 15, "concert"), fire))
    return batch


def test_a_reader_goes_from_an_alert_to_its_posts_corrects_one_and_reports(desk, town, visit):
    desk.take(town)
    page = visit("/")
    page.locator("#alerts").get_by_role("link", name="岚川市场").click()
    expect(page.locator("#evidence")).to_contain_text("市场")
    expect(page.locator("#pages .count")).to_have_text("1")

    page.get_by_role("button", name="Acknowledge").click()
    expect(page.locator("#pages .count")).to_have_count(0)
    page.get_by_text("Mute ▾").click()
    page.get_by_role("button", name="For 6 hours").click()
    expect(page.locator(".subject")).to_contain_text("Muted until")
    [alert] = [a for a in desk.export("alerts") if "岚川" in a["title"]]
    assert alert["acknowledged_at"] < alert["muted_until"]

    page.get_by_role("link", name="Open the event").click()
    page.locator("#rename summary").click()
    page.get_by_label("Title").fill("市场火灾处置")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("市场火灾处置")
    total = page.locator(".stat .value").first
    expect(total).to_have_text("40")

    total.click()
    page.wait_for_url(re.compile("/posts"))
    card = page.locator(".post:not(:has(summary.positive))").first
    card = page.locator("#" + card.get_attribute("id"))
    card.locator("summary.badge").click()
    card.get_by_role("button", name="Positive").click()
    expect(card.locator("summary.badge")).to_have_text("Positive · corrected")
    text = card.locator("> p").inner_text()
    assert {p["sentiment"] for p in desk.export("posts") if p["text"] == text} >= {"positive"}

    card.get_by_role("link", name="Event").click()
    page.locator(".subject").get_by_role("link", name="Report").click()
    page.wait_for_url(re.compile("/report"))
    expect(page.locator("body")).to_contain_text("市场火灾处置")
    expect(page.locator(".chart .bar.positive").first).to_be_attached()


def test_a_refused_form_says_why_and_a_merge_adds_up(desk, town, visit):
    fire, concert = desk.take(town).export("events")[:2]
    page = visit(f"/events/{concert['id']}")
    page.locator("#merge summary").click()
    page.locator("input[name=into]").fill("all-99999")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("all-99999")

    page.locator("select[name=into]").select_option(fire["id"])
    page.locator("#merge button").first.click()
    expect(page.locator(".stat .value").first).to_have_text(str(fire["posts"] + concert["posts"]))
    expect(page.locator("#merges")).to_be_visible()


def test_an_empty_store_says_so_and_fills_by_itself(desk, town, visit):
    page = visit("/")
    expect(page.locator("h1")).to_have_text("No posts yet")
    for link in page.locator("#pages a").all():
        assert page.request.get(link.get_attribute("href")).status < 500

    desk.take(town, 0, 50)
    expect(page.locator(".stat .value").first).to_have_text("50")


def test_a_live_update_keeps_the_readers_place(desk, town, visit):
    desk.take(town, 0, 120)
    page = visit("/", **PHONE)
    page.locator("#search").fill("还没打完")
    row = page.locator("#events tr", has_text="林澈").element_handle()
    row.evaluate("row => { row.scrollIntoView({block: 'center'}); row.querySelector('a').focus() }")
    before = row.bounding_box()["y"]

    desk.take(town, 120)  # an alert appears above, and the fire outranks the concert

    expect(page.locator("#alerts")).to_contain_text("岚川市场")
    expect(page.locator("#events")).to_contain_text("岚川市场")
    expect(page.locator(".stat .value").first).to_have_text(str(len(town.entries)))
    assert row.bounding_box()["y"] == pytest.approx(before, abs=1)
    assert row.evaluate("row => row.contains(document.activeElement)")
    expect(page.locator("#search")).to_have_value("还没打完")


def test_markup_in_posts_stays_text_on_every_page_and_fits_a_phone(desk, enrich, visit):
    lines = "", *(f"{markup}市场起火" for markup in MARKUP)
    hostile = {"url": "javascript:alert(3)", "region": "<u>北</u>", "source": "<u>s</u>"}
    long = post("long", 250, "市场" + "W" * 300, url="https://example.org/1")
    [batch] = enrich(in_order(chatter(260), story(lines, 220, 40, 0.5, **hostile), [long]))
    desk.take(batch).work()
    alert = desk.export("alerts")[0]
    page = visit("/", **PHONE)
    rename = page.request.post(f"/api/events/{alert['event_id']}/rename", data={"title": MARKUP[1]})
    assert rename.ok

    paths = [link.get_attribute("href") for link in page.locator("#pages a").all()]
    paths += [f"/alerts/{alert['id']}", f"/posts?q={MARKUP[0]}", "/corrections"]
    for path in [*paths, f"/report?event={alert['event_id']}", f"/events/{alert['event_id']}"]:
        assert page.goto(path).ok, path
        assert page.locator("body u, body script, [onerror], [href^=javascript]").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    expect(page.locator("h1")).to_have_text(MARKUP[1])
    expect(page.locator("#earliest")).to_contain_text(re.compile("|".join(map(re.escape, MARKUP))))

    page.goto("/")
    page.locator(".chart .mark").first.focus()
    expect(page.locator("#tip")).to_contain_text(alert["title"])
    assert page.locator("#tip *").count() == 0


def test_keys_walk_a_chart_and_choices_last(desk, town, visit):
    desk.take(town)
    page = visit("/?period=4h", locale="zh-CN", color_scheme="dark")
    expect(page.locator("h1")).to_have_text("当前")
    page.get_by_role("link", name="English").click()
    page.locator("#theme").click()
    page.keyboard.press("/")
    expect(page.locator("#search")).to_be_focused()

    page.locator(".chart > svg").first.focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#tip")).to_contain_text("09:10–09:20")
    page.keyboard.press("Enter")

    page.wait_for_url(re.compile("start=2025-03-01T09:10&end=2025-03-01T09:20"))
    expect(page.locator("h1")).to_have_text("Posts")
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "light"
