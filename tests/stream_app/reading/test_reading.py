"""Developments, figures, stakes and voices, from posts to alerts and summaries.

The text is synthetic and model-written.
"""

import json
import random
import time

import pytest
from msgspec import json as msgjson
from msgspec.structs import replace

from models.events.single_pass import Changes, Ending
from models.figures.reader import FigureReader
from producers.lines import Mode
from stream_app.alerts.answers import acknowledge
from stream_app.jobs.briefing import briefing
from stream_app.jobs.summary import Summary
from stream_app.reading.stakes import Stakes
from stream_app.runtime.retention import Retention
from stream_app.store.database import Store
from stream_app.store.ledger import Ledger
from tests.support.commands import contents
from tests.support.desk import Desk
from tests.support.town import CONCERT, FIRE, at, chatter, in_order, post, story

STAKES = {"watches": [{"name": "all", "stakes": ["我校学生"]}]}
TABLES = ["dossiers", "developments", "echoes", "claims", "alerts", "vigils", "memberships"]
ADVERT = "正宗乳胶枕头限时特价，全国包邮到家，今天下单再送枕套一对，点击链接领券 http://t.cn/x"
FLOOD = "#朔岭山洪#", "朔岭暴发山洪", "朔岭山洪冲毁了公路", "朔岭山洪来势很猛"


def report(minute, text, lines=FIRE, posts=1, **fields):
    return [
        post(f"report-{minute}-{n}", minute + n, f"{lines[0]}{text}{'！' * n}", **fields)
        for n in range(posts)
    ]


def fire():
    """It breaks out at 13:00, and is flat from 13:16 to 19:00."""
    inquiry = FIRE[0], "岚川市场起火原因查明，电焊工无证作业已被刑拘"
    return in_order(
        chatter(760, every=4),
        story(FIRE, 300, 16),
        story(FIRE, 320, 34, every=10, name="flat"),
        report(345, "据消防部门通报，岚川市场火灾已造成3人死亡、4人受伤。", posts=3),
        report(400, "岚川市场起火，有我校学生被困在市场二楼"),
        report(500, "警方通报：岚川市场火灾死亡人数由3人更正为2人。", posts=2),
        report(530, "据消防部门通报，岚川市场火灾已造成3人死亡、4人受伤。", posts=4),
        report(560, "听说岚川市场火灾已经造成30人死亡", posts=2, likes=5000),
        story(inquiry, 600, 8, every=1.1, name="inquiry"),
        [post(f"ad-{n}", 100 + n / 30, f"{ADVERT} x{n}Qa") for n in range(47)],
    )


@pytest.fixture(scope="module")
def batch(enrich):
    return enrich(fire())[0]


@pytest.fixture(scope="module")
def desk(batch, tmp_path_factory):
    with Store(str(tmp_path_factory.mktemp("reading") / "fire.db"), durable=False) as store:
        yield Desk(store, **STAKES).take(batch).work()


@pytest.fixture
def watch(enrich):
    with Store("a.db", durable=False) as store:
        yield lambda *groups, **own: Desk(store, **own).take(enrich(in_order(*groups))[0])


def updates(alert):
    return [
        (step["at"][11:16], step["reason"]) for step in alert["history"] if step["developments"]
    ]


def test_each_development_updates_the_alert_once_and_at_once(desk):
    [alert] = desk.export("alerts")
    assert updates(alert) == [
        ("13:45", "New: 消防部门 cited confirming 3 dead, 4 injured."),
        ("14:40", "At stake: 我校学生 said to be harmed, no source cited."),
        ("16:20", "Figure changed: 3 dead → 2 dead, 警方 cited."),
    ]
    assert alert["evidence"][0]["post_id"] == "report-500-0"


def test_figures_keep_their_history_and_their_conflicts(desk):
    dead = [row for row in desk.export("figures") if row["kind"] == "dead"]
    assert [(r["status"], r["count"], r["since"][11:16], r["cited"], r["posts"]) for r in dead] == [
        ("superseded", 3, "13:45", "消防部门", 7),
        ("latest", 2, "16:20", "警方", 2),
        ("conflicting", 3, "16:50", "消防部门", 4),
        ("conflicting", 30, "17:20", None, 2),
    ]


def test_the_timeline_has_a_new_angle_with_its_first_post_and_its_spread(desk):
    [angle] = [row for row in desk.export("developments") if "电焊工" in row["quote"]["text"]]
    assert (angle["kind"], angle["quote"]["post_id"], angle["posts"]) == (
        "angle",
        "inquiry-600-0",
        8,
    )


def test_a_summary_leads_with_what_changed_and_knows_nothing_later(desk):
    morning, noon, evening = (s["text"] for s in desk.export()[:3])
    assert "Nothing needs action" in morning
    assert "Folded: 47 posts of promotion — " in morning
    assert noon.split("\n")[1].startswith("CRITICAL, new: 岚川市场突发火灾, first post 1 Mar 13:00")
    assert "3 dead" in noon
    assert "2 dead" not in noon
    assert "  Figure changed 16:20: 3 dead → 2 dead, 警方 cited (2 posts)." in evening
    assert "30 dead, 2 posts from 17:20, the most liked with 5,000 likes" in evening
    assert "数字变化 16:20：3 人死亡 → 2 人死亡，援引警方" in desk.export(language="zh")[2]["text"]


def test_quotes_and_sentiment_come_from_own_words(desk):
    posts = {row["id"]: row for row in desk.export("posts")}
    summary = desk.export()[2]
    assert {posts[quote["post_id"]]["voice"] for quote in summary["alerts"][0]["quotes"]} == {"own"}
    inside = [p for p in posts.values() if "16" <= p["created_at"][11:13] < "20"]
    moods = [p["sentiment"] for p in inside if p["voice"] == "own" and p["sentiment"] != "unscored"]
    assert summary["own_negative_share"] == round(moods.count("negative") / len(moods), 4)
    series = desk.export("series")[2]
    voices = [p["voice"] for p in inside]
    assert [series[name] for name in ("own", "news", "promotion", "copied")] == [
        voices.count(name) for name in ("own", "news", "promotion", "copy")
    ]


def test_batch_sizes_restarts_and_the_database_change_nothing(new_database, desk, batch):
    rng, start = random.Random(0), 0
    with Store(location := new_database(), durable=False) as store:
        pieces = Desk(store, **STAKES)
        while start < len(batch.entries):
            pieces.take(batch, start, start := start + rng.choice([1, 2, 9, 40]))
            if rng.random() < 0.2:
                pieces.tracker.forget()
        for kind in ("developments", "figures"):
            assert pieces.export(kind) == desk.export(kind)
    assert contents(location, TABLES) == contents(desk.store.file, TABLES)


def test_a_summary_written_at_once_is_that_written_after_the_whole_file(desk, batch):
    closing = 1 + next(n for n, e in enumerate(batch.entries) if e.post.id == "chat-480")
    with Store("live.db", durable=False) as store:
        live = Desk(store, **STAKES).take(batch, end=closing).work(settle=False)
        assert live.export() == desk.export()[:2]


def test_an_acknowledged_alert_still_sends_its_news(batch):
    channel = {"name": "desk", "kind": "webhook", "url": "http://127.0.0.1:9/unused"}
    heard = replace(batch, entries=tuple(replace(e, mode=Mode.NOTIFY) for e in batch.entries))
    known = next(n for n, e in enumerate(batch.entries) if e.post.id == "report-345-0")
    with Store("sent.db", durable=False) as store:
        desk = Desk(store, channels=[channel], **STAKES).take(heard, end=known)
        with store.write() as connection:
            acknowledge(connection, desk.export("alerts")[0]["id"])
        desk.take(heard, known)
    messages = [json.loads(row["message"]) for row in contents("sent.db", ["outbox"])["outbox"]]
    assert [m["at"][11:16] for m in messages if m["news"]] == ["13:45", "14:40", "16:20"]


def test_a_rising_toll_is_told_from_end_to_end_and_reopens_a_calm_alert(watch):
    def toll(minute, dead):
        return report(minute, f"应急管理局通报，朔岭山洪遇难人数升至{dead}人。", FLOOD)

    tagged = "#朔岭山洪致2人遇难#", *FLOOD[1:]
    steps = toll(330, 2), toll(332, 5), toll(334, 9), toll(700, 14)
    desk = watch(chatter(720, every=3), story(FLOOD, 300, 12), story(tagged, 312, 30, 0.5), *steps)
    [alert] = desk.export("alerts")
    assert [reason for _, reason in updates(alert)][1:] == [
        "Figure changed: 2 dead → 9 dead, 应急管理局 cited.",
        "Figure changed: 9 dead → 14 dead, 应急管理局 cited.",
    ]
    assert [step["status"] for step in alert["history"][-2:]] == ["resolved", "firing"]
    titles = [step["title"] or "" for step in alert["history"]]
    assert not any("2" in title for title in [*titles, desk.export("events")[0]["title"]])


def test_the_provinces_counts_do_not_move_a_cumulative_toll(watch):
    plague = "#岚热疫情通报#", "岚热疫情又有死亡病例", "岚热疫情还在扩散", "岚热确诊的人越来越多"
    bulletins = [
        *report(330, "国家卫健委通报，岚热疫情累计死亡106例。", plague, 2),
        *report(360, "汐州卫健委通报，岚热疫情累计死亡2例。", plague, 3),
        *report(390, "国家卫健委通报，岚热疫情新增死亡26例，累计死亡132例。", plague, 2),
        *report(420, "朔岭卫健委通报，岚热疫情累计死亡7例。", plague, 3),
    ]
    desk = watch(chatter(440, every=3), story(plague, 300, 16), bulletins)
    stood = [row["count"] for row in desk.export("figures") if row["status"] != "conflicting"]
    assert stood == [106, 132]


def test_a_merge_loses_no_development_and_brings_the_later_toll(watch):
    other = "#芦汀大桥垮塌#", "芦汀大桥塌了", "芦汀大桥桥面垮塌"
    desk = watch(
        chatter(400, every=3),
        story(FLOOD, 300, 12),
        report(320, "应急管理局通报，朔岭山洪已造成2人死亡。", FLOOD),
        report(340, "应急管理局通报，芦汀大桥垮塌已造成6人死亡。", other),
    )
    before = desk.export("developments")
    into, gone = (int(row["event_id"].removeprefix("all-")) for row in before)
    with desk.store.write() as connection:
        row = (ledger := Ledger(connection)).lock_watch("all")
        ending = Ending(gone, into, row.sequence, *[round(at(340).timestamp() * 1000)] * 2)
        desk.tracker.record_merge(ledger, "all", row, Changes([], [], [], [ending]))
    after = desk.export("developments")
    assert {row["id"] for row in before} < {row["id"] for row in after}
    assert {row["event_id"] for row in after} == {f"all-{into}"}
    assert [(r["status"], r["count"]) for r in desk.export("figures")] == [
        ("superseded", 2),
        ("latest", 6),
    ]
    assert updates(desk.export("alerts")[0])[-1][1].startswith("Figure changed: 2 dead → 6 dead")


@pytest.mark.parametrize(
    "text",
    [
        "暂无我校学生伤亡",
        "我校学生没有受伤",
        "有我校学生受伤吗？",
        "如果有我校学生受伤请联系辅导员",
        "大家注意安全 #我校学生被困#",
        "//@小风:我校学生被困",
    ],
    ids=["a denial", "a later denial", "a question", "a supposition", "a hashtag", "a repost"],
)
def test_these_do_not_say_that_a_stake_is_harmed(text):
    assert not any(mention.harmed for mention in Stakes(["我校学生"]).mentions(text))


@pytest.mark.parametrize(
    ("text", "group"),
    [
        ("我校两名学生受伤", "我校学生"),
        ("兩名我校學生受傷", "我校学生"),
        ("两名学生受伤，我校学生都平安", "学生"),
        ("一名法国游客受伤", "法国公民"),
    ],
)
def test_a_figure_counts_a_stake_only_where_its_clause_names_it(text, group):
    stakes = "我校学生", "法国公民"
    [figure] = Stakes(stakes).named_in(FigureReader(people=stakes).read(text), text)
    assert figure.group == group


def test_a_toll_that_names_its_victims_updates_the_alert(watch):
    def toll(minute, dead):
        return report(minute, f"应急管理局通报，朔岭山洪已造成{dead}名工人遇难。", FLOOD)

    desk = watch(chatter(380, every=3), story(FLOOD, 300, 12), toll(330, 2), toll(360, 5))
    assert [reason for _, reason in updates(desk.export("alerts")[0])] == [
        "New: 应急管理局 cited confirming 工人: 2 dead.",
        "Figure changed: 工人: 2 dead → 5 dead, 应急管理局 cited.",
    ]


def test_the_missing_fall_as_they_are_found_and_a_repeated_figure_is_not_retold(watch):
    desk = watch(
        story(FLOOD, 300, 12),
        report(320, "指挥部通报，朔岭山洪致2人遇难、9人失联。", FLOOD),
        report(350, "指挥部通报，朔岭山洪致2人遇难，仍有1人失联。", FLOOD),
        report(380, "指挥部通报，朔岭山洪失联人员已全部找到。", FLOOD),
    )
    assert [row["text"] for row in desk.export("developments")] == [
        "指挥部 cited confirming 2 dead, 9 missing",
        "9 missing → 1 missing, 指挥部 cited",
        "1 missing → none missing, 指挥部 cited",
    ]


def test_a_new_alert_does_not_tell_an_events_old_figure_as_news(watch):
    toll = report(10, "警方通报，朔岭山洪已造成3人死亡。", FLOOD)
    desk = watch(
        chatter(1900, every=15), story(FLOOD, 0, 9, 200, "trickle"), toll, story(FLOOD, 1800, 16)
    )
    [alert], [development] = desk.export("alerts"), desk.export("developments")
    assert (alert["event_id"], updates(alert)) == (development["event_id"], [])


def test_a_users_own_words_extend_the_lists(watch):
    own = {"officials": ["保卫处"], "people": ["骑手"], "promotion_words": ["接龙"]}
    posts = report(0, "保卫处通报，岚川市场火灾造成2名骑手受伤。", posts=2)
    desk = watch(posts, [post("ad", 5, "我也来接龙啦")], reading=own)
    [development] = desk.export("developments")
    assert development["text"] == "保卫处 cited confirming 骑手: 2 injured"
    assert desk.export("posts")[2]["voice"] == "promotion"


def test_a_round_up_and_a_wait_for_word_add_nothing_to_an_event(watch):
    items = "1、岚川市场起火，火势很大，市场浓烟滚滚；2、警方通报，芦汀大桥垮塌造成9人死亡；"
    roundup = report(330, f"今日要闻：{items}3、汐州地铁恢复运营，末班车时间延长半小时。", posts=2)
    waiting = report(335, "岚川市场起火，一切以官方通报为准", posts=3)
    desk = watch(chatter(350, every=3), story(FIRE, 300, 16), roundup, waiting)
    events = {row["id"]: row["event_id"] for row in desk.export("posts")}
    assert events["report-330-0"] == events["report-335-0"] == events["story-300-0"]
    assert desk.export("developments") == []


@pytest.mark.parametrize(("later", "dead"), [(400, []), (5 * 1440, [3])])
def test_a_replaced_bulletin_is_stale_in_other_events_for_a_few_days(watch, later, dead):
    bridge = "#芦汀大桥垮塌#", "芦汀大桥塌了"
    desk = watch(
        story(FLOOD, 300, 12),
        report(320, "警方通报，朔岭山洪已造成3人死亡、1人受伤。", FLOOD),
        report(340, "警方通报，朔岭山洪已造成4人死亡、6人受伤。", FLOOD),
        report(later, "警方通报，芦汀大桥垮塌造成3人死亡、1人受伤。", bridge),
    )
    others = [row for row in desk.export("figures") if row["event_id"] != "all-1"]
    assert [row["count"] for row in others if row["kind"] == "dead"] == dead


def test_a_fan_campaign_never_pages_but_a_copied_report_of_harm_does(watch):
    campaign = CONCERT[0], "转发抽奖送林澈签名照，关注我并转发就有机会中奖"
    plea = "朔岭化工厂刚刚发生爆炸，厂区里还有多名工人被困，附近居民赶紧撤离"
    copies = [post(f"plea-{n}", 360 + n / 4, plea) for n in range(20)]
    terms = {"terms": [{"query": "林澈"}]}
    desk = watch(chatter(400, every=3), story(campaign, 300, 40, 0.3), copies, alerts=terms)
    [alert] = desk.export("alerts")
    assert (alert["severity"], alert["evidence"][0]["post_id"]) == ("warning", "plea-0")


def test_an_alert_is_summarised_when_a_window_has_only_copies_of_its_follow_up(watch):
    follow_up = "#消防通报商户安置和赔偿方案#", "火灾受损商户今起登记", "岚川火灾商户领到补助"
    later = story(follow_up, 420, 12, name="later")
    desk = watch(chatter(500), story(FIRE, 300, 16), later, [post("copy", 490, later[0]["text"])])
    [alert] = desk.work().export()[2]["alerts"]
    assert (alert["state"], alert["posts"], alert["copies"]) == ("continuing", 1, 1)


def test_retention_takes_every_quote_and_leaves_the_figures(enrich):
    later = chatter(8, start=5 * 1440)
    with Store("old.db", durable=False) as store:
        topics = {"horizon_hours": 24}
        desk = Desk(store, retention_days=2, topics=topics, **STAKES)
        desk.take(enrich([p for p in fire() if not p["id"].startswith("chat")] + later)[0]).work()
        retention = Retention(store, desk.settings, lambda: time.time() + 9 * 86_400)
        while retention.step():
            pass
        assert {row["quote"] for row in desk.export("developments")} == {None}
        assert [r["count"] for r in desk.export("figures") if r["status"] == "latest"] == [2, 4]
        assert "更正为" not in str(contents("old.db", ["summaries", "alerts", "developments"]))


def test_a_summary_from_before_voices_claims_nothing_of_alerts():
    volume = {"posts": 20, "copies": 0, "negative": 10, "neutral": 5, "positive": 5}
    lists = dict.fromkeys(("foci", "events", "new", "rising", "fading", "sensitive", "quotes"), ())
    times = {"start": at(0).isoformat(), "end": at(240).isoformat(), "latest": None}
    flags = {"watch": "all", "kind": "window", "partial": False, "revised": False}
    body = json.dumps({"volume": volume, "before": None} | lists | times | flags)
    assert briefing(msgjson.decode(body, type=Summary), "en").split("\n")[1:3] == [
        "Posts: 20.",
        "Sentiment: 50% negative, 25% neutral, 25% positive.",
    ]
