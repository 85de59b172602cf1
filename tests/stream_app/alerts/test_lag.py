"""One partition falls behind and catches up. Nothing has happened, so nothing may fire."""

import pytest
from msgspec.structs import replace

from stream_app.store.database import Store
from tests.support.desk import Desk
from tests.support.town import CONCERT, chatter, post, stamp, story

GRIPES = "太恶心了", "真让人愤怒", "气死我了", "烂透了"


def arrive(store, enrich, prompt, lagging, since, until):
    """Hold the lagging posts of a period back, and deliver them together at its end."""
    [one], [other] = enrich(prompt), enrich(lagging)
    entries = one.entries + tuple(replace(entry, lane=1) for entry in other.entries)

    def arrival(entry):
        time = entry.post.created_at
        return stamp(until) if entry.lane and stamp(since) <= time < stamp(until) else time, time

    return Desk(store).take(replace(one, entries=tuple(sorted(entries, key=arrival))))


@pytest.mark.parametrize(("since", "until"), [(400, 440), (300, 900), (0, 150), (0, 900)])
def test_a_steady_subject_that_arrives_late_is_no_burst(enrich, since, until):
    with Store("a.db", durable=False) as store:
        desk = arrive(store, enrich, chatter(1000), story(CONCERT, 0, 500, every=2), since, until)
        assert desk.export("alerts") == []


def test_steady_complaints_are_no_surge_while_the_calm_posts_lag(enrich):
    complaints = [
        post(f"gripe-{n}", n + 0.5, f"{talk['text'][:8]}{GRIPES[n % 4]}")
        for n, talk in enumerate(chatter(600, start=5000, every=1))
    ]
    calm = chatter(600, every=1)
    with Store("a.db", durable=False) as store:
        alerts = arrive(store, enrich, complaints, calm, 400, 520).export("alerts")
    assert "negative-surge" not in {alert["rule"] for alert in alerts}
