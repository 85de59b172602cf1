"""A morning with two stories, which a user corrects while it is still being tracked."""

import json
import time
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from models.events.fusion import fuse
from models.events.single_pass import PostFeatures, SinglePass
from producers.tables import read_table
from stream_app.corrections.applying import Corrector
from stream_app.exports.formats import WRITERS
from stream_app.runtime.upkeep import Upkeep
from stream_app.store.corrections import Correction, Corrections
from stream_app.store.database import Store
from stream_app.studies.datasets import labelled_texts
from tests.support.commands import contents
from tests.support.desk import Desk
from tests.support.town import CONCERT, FIRE, chatter, in_order, story

MORNING = in_order(chatter(300, every=6), story(FIRE, 100, 12, name="fire"))
MORNING = in_order(MORNING, story(CONCERT, 130, 8, name="show"))
LATER = in_order(story(FIRE, 301, 40, 0.5, name="fire"), story(CONCERT, 302, 4, name="show"))
SUMS = ("event_hours", "region_hours", "subject_hours")


@pytest.fixture(scope="module")
def batch(enrich):
    [batch] = enrich(MORNING + LATER)
    return batch


def correct(desk, kind, apply=True, **fields):
    with desk.store.write() as connection:
        Corrections(connection).add(Correction(1, kind, round(time.time() * 1000), **fields))
    if apply:
        Corrector(desk.store, desk.settings).step()


def events_of(desk, story):
    found = {row["event_id"] for row in desk.export("posts") if row["id"].startswith(story)}
    return sorted(int(name.removeprefix("all-")) for name in found)


def event(desk, number):
    [row] = (row for row in desk.export("events") if row["id"] == f"all-{number}")
    return row


def test_a_running_tracker_takes_up_a_merge_as_a_restarted_one_does(new_database, batch):
    def merged(location, restart):
        with Store(location, durable=False) as store:
            desk = Desk(store).take(batch, end=len(MORNING))
            [fire], [show] = events_of(desk, "fire"), events_of(desk, "show")
            correct(desk, "merge", event=fire, target=show)
            assert event(desk, show)["posts"] == 20
            (Desk(store) if restart else desk).take(batch, start=len(MORNING))
            assert events_of(desk, "fire") == events_of(desk, "show") == [show]
            assert event(desk, show)["posts"] == 64
            assert f"all-{fire}" in event(desk, show)["merged_ids"]
            assert event(desk, show)["first_seen"] == "2025-03-01T09:40:00+08:00"
        return contents(location)

    assert merged(new_database(), restart=False) == merged("restarted.db", restart=True)


def test_an_event_merged_into_a_retired_one_brings_it_back_to_life(batch):
    with Store("a.db", durable=False) as store:
        desk = Desk(store).take(batch, end=len(MORNING))
        [fire], [show] = events_of(desk, "fire"), events_of(desk, "show")
        with store.write() as connection:
            connection.exec_driver_sql(f"DELETE FROM centroids WHERE event = {show}")
            connection.exec_driver_sql(f"UPDATE events SET ended = 60 WHERE id = {show}")
        correct(desk, "merge", event=fire, target=show)
        correct(desk, "merge", event=show, target=fire)  # asked for before the first was applied
        assert not event(desk, show)["retired"]
        assert events_of(desk.take(batch, start=len(MORNING)), "fire") == [show]


def test_fused_centroids_are_the_sums_of_their_parts():
    def centroids(*posts):
        return SinglePass(2).add([PostFeatures(0, words, "", vector) for words, vector in posts])

    [storm], [meal] = (
        centroids((words, vector)).changed
        for words, vector in (("台风 登陆", b"\x7f\0"), ("火锅 好吃", b"\0\x7f"))
    )
    clusterer = SinglePass(2, sequence=8)
    clusterer.restore([fuse([storm.state, meal.state], 7, (0, 0), 8, 3600).state], [], [])
    assert clusterer._live.events[0][["size", "activity", "terms"]].tolist() == (2, 2, 4)
    assert np.allclose(clusterer._live.vectors[0], [1, 1])
    assert clusterer._live.events[0]["word_norm"] == pytest.approx(2**0.5)


def test_a_title_shows_in_exports_and_in_later_alerts_and_summaries(batch):
    with Store("a.db", durable=False) as store:
        desk = Desk(store).take(batch, end=len(MORNING))
        [fire], [show] = events_of(desk, "fire"), events_of(desk, "show")
        automatic = event(desk, fire)["title"]
        correct(desk, "rename", event=fire, value="一号火情")
        desk.take(batch, start=len(MORNING)).work()
        assert event(desk, fire)["title"] == "一号火情"
        assert "一号火情" in [alert["title"] for alert in desk.export("alerts")]
        assert "一号火情" in desk.export("summaries")[-1]["text"]

        correct(desk, "rename", event=fire, value="")
        assert event(desk, fire)["title"] == automatic
        correct(desk, "rename", event=fire, value="一号火情")
        correct(desk, "merge", event=fire, target=show)
        assert event(desk, show)["title"] == "一号火情"
        correct(desk, "rename", event=show, value="两件事")
        assert event(desk, show)["title"] == "两件事"


def test_a_corrected_post_counts_as_if_the_model_had_read_it_so(new_database, batch):
    def stored(entries, location):
        store = Store(location, durable=False)
        desk = Desk(store).take(replace(batch, entries=entries))
        return desk.take(replace(batch, watch="other", entries=entries[20:30])).work()

    entries = batch.entries[: len(MORNING)]
    post = entries[25].post
    label = "neutral" if post.sentiment == "positive" else "positive"
    read_so = replace(post, sentiment=label, negative=0, positive=1000 * (label == "positive"))
    expected = [*entries[:25], replace(entries[25], post=read_so), *entries[26:]]
    desk, ideal = stored(entries, location := new_database()), stored(expected, "ideal.db")
    with desk.store, ideal.store:
        before = contents(location, [*SUMS, "posts"])
        correct(desk, "sentiment", post=post.key, value=label)
        assert contents(location, SUMS[:2]) == contents("ideal.db", SUMS[:2])
        whole = [
            [row for row in contents(place, SUMS)["subject_hours"] if row["kind"] == "all"]
            for place in (location, "ideal.db")
        ]
        assert whole[0] == whole[1]

        with Path("corrected.csv").open("wb") as file:
            [row] = desk.export("corrections")
            WRITERS["csv"](file, [*row], [row.values()])
        path = Path("corrected.csv")
        [taught] = labelled_texts(list(read_table(path)), path).rows
        assert (taught.text, taught.label, row["model_label"]) == (post.text, label, post.sentiment)

        correct(desk, "sentiment", post=post.key, value=post.sentiment)
        assert contents(location, [*SUMS, "posts"]) == before


def test_a_corrected_window_is_summarised_again(batch):
    with Store("a.db", durable=False) as store:
        desk = Desk(store).take(batch).work()

        def negative():
            return json.loads(contents("a.db", ["summaries"])["summaries"][1]["body"])["volume"]

        before = negative()
        post = next(entry.post for entry in batch.entries if entry.post.sentiment != "negative")
        correct(desk, "sentiment", post=post.key, value="negative")
        desk.work()
        assert negative()["negative"] == before["negative"] + 1


def test_a_server_leaves_a_correction_to_the_owner_for_a_moment(batch):
    with Store("a.db", durable=False) as store:
        desk = Desk(store).take(batch, end=5)
        correct(desk, "rename", apply=False, event=1, value="先")
        correct(desk, "rename", apply=False, event=1, value="后")
        assert not Corrector(store, desk.settings).step(after_seconds=60)
        assert event(desk, 1)["title"] not in ("先", "后")
        Upkeep(store, desk.settings).correct()
        assert event(desk, 1)["title"] == "后"
