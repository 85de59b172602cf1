"""Files as they reach a store: late, undated, rounded or read before. The posts are synthetic."""

from collections import Counter
from pathlib import Path
from random import Random

import pytest

from producers.inputs import InputFiles
from producers.ordering import Replay
from stream_app.pipeline.enrich import Enricher
from stream_app.pipeline.pseudonyms import AuthorKey
from stream_app.store.database import Store
from tests.support.desk import Desk
from tests.support.files import BEIJING, as_csv, as_lines, save
from tests.support.town import FIRE, chatter, in_order, post, story

DAY = 24 * 60


@pytest.fixture
def desk():
    with Store("imports.db", durable=False) as store:
        yield Desk(store)


@pytest.fixture
def run(desk, enrich):
    def run(content):
        records = Replay(InputFiles([Path(save("posts", content))], BEIJING))
        return desk.tracker.track(enrich([record.raw for record in records]))

    return run


def test_a_file_written_newest_first_behind_an_old_pinned_post_raises_its_alert(desk, run):
    pinned = post("pinned", -5 * 365 * DAY, "欢迎关注本账号")
    run(as_csv([pinned, *in_order(chatter(340, every=4), story(FIRE, 300, 16))[::-1]]))
    [alert] = desk.export("alerts")
    assert alert["fired_at"].startswith("2025-03-01T13:0")


def test_an_older_file_is_stored_and_raises_no_stale_alert(desk, run):
    run(as_csv(chatter(120, start=9 * DAY, every=4)))
    older = in_order(chatter(340, every=4), story(FIRE, 300, 16))
    assert run(as_csv(older)).stored == len(older)
    assert desk.export("alerts") == []


@pytest.mark.parametrize("clock", ["", " 00:00:00"])
def test_dates_with_no_time_of_day_cause_no_midnight_burst(desk, run, clock):
    undated = [p | {"created_at": f"2025-03-02{clock}"} for p in story(FIRE, 0, 30)]
    run(as_csv([*chatter(340, start=620, every=4), *undated, *chatter(20, start=961)]))
    assert desk.export("alerts") == []


def test_the_four_counts_add_up_and_a_rounded_id_loses_no_post(run):
    rows = [p | {"id": "4812920796483380"} for p in story(FIRE, 0, 4, every=0)]
    content = as_csv([*rows, rows[0], rows[0] | {"text": ""}]) + "一,二,三,四,五\n"
    first, second = run(content), run(content)
    assert (first.read, first.stored, first.repeats, first.rejected) == (7, 4, 1, 2)
    assert (second.read, second.stored, second.repeats) == (7, 0, 5)


def test_each_random_row_falls_under_the_one_count_that_the_rules_give_it():
    chance, expected, stored, rows = Random(0), Counter(), set(), []
    for _ in range(300):
        number = chance.randrange(40)
        text = chance.choice(["", "晴天", f'停水了，"第{number}栋"\n没人管'])
        when = chance.choice(["", "2020-11-0 13:36", *[f"2025-03-01 08:{number:02}"] * 4])
        rows.append({"id": f"{number}-{len(text)}", "内容": text, "时间": when})
        if not (text and when.startswith("2025")):
            expected["rejected"] += 1
        elif text == "晴天":
            expected["unmatched"] += 1
        else:
            expected["repeats" if number in stored else "stored"] += 1
            stored.add(number)
    with Store("watched.db", durable=False) as store:
        desk = Desk(store, watches=[{"name": "water", "query": "停水"}])
        records = list(Replay(InputFiles([Path(save("a.csv", as_csv(rows)))], BEIJING)))
        counts = desk.tracker.track(Enricher(desk.settings, AuthorKey("test")).enrich(records))
    assert {name: getattr(counts, name) for name in expected} == expected
    assert (counts.read, len(expected)) == (300, 4)


@pytest.mark.parametrize(
    "extra",
    [
        {"weibo_id": "9", "user_id": "7"},
        {"id": 9, "source": "iPhone客户端", "attitudes_count": 0, "text": "停水了<br />"},
        {"id": "9.0", "aweme_id": "9"},
        {"id": "4.81E+15"},
    ],
)
def test_a_line_that_was_stored_by_the_bare_contract_is_a_repeat(desk, run, enrich, extra):
    line = {"text": "停水了", "created_at": "2025-03-01 08:00"} | extra
    assert desk.tracker.track(enrich([line])).stored == 1
    assert run(as_lines([line])).repeats == 1
