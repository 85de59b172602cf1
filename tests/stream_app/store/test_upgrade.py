"""Stores of each released revision open whole."""

import time

from alembic import command
from sqlalchemy import MetaData, Table, insert, select

from stream_app.jobs.runner import JobRunner
from stream_app.pipeline.track import Tracker
from stream_app.runtime.retention import Retention
from stream_app.settings import Settings
from stream_app.store import schema
from stream_app.store.database import Store
from stream_app.store.upgrade import configuration
from tests.support.commands import RECORD, contents
from tests.support.desk import Desk
from tests.support.town import CONCERT, FIRE, chatter, in_order, story


def as_revision_0001(source, location):
    with Store(location) as store, source.read() as reading, store.write() as writing:
        schema.metadata.drop_all(writing)
        writing.exec_driver_sql("DROP TABLE windvane_version")
        command.upgrade(configuration(writing), "0001")
        for name in ("watches", *RECORD):
            table = Table(name, MetaData(), autoload_with=writing)
            writing.execute(insert(table), reading.execute(select(table)).mappings().all())


def without_voices(tables):
    later = {"voice", *schema.BY_VOICE}
    return {
        name: [{key: value for key, value in row.items() if key not in later} for row in rows]
        for name, rows in tables.items()
    }


def test_a_store_of_revision_0001_keeps_its_rows_and_gains_summaries(new_database, demo_batch):
    with Store("source.db") as source:
        Tracker(source, Settings()).track([demo_batch])
        as_revision_0001(source, location := new_database())
    assert without_voices(contents(location)) == without_voices(contents("source.db"))
    with Store(location) as store:
        runner = JobRunner(store, Settings())
        runner.settle(["all"])
        while runner.step():
            pass
    tables = contents(location, ["labels", "summaries"])
    assert len(tables["labels"]) == len(demo_batch.entries)
    assert sum(row["kind"] == "day" for row in tables["summaries"]) == 3

    with Store(location) as store:  # its posts count as stored on the day of the upgrade
        settings = Settings(retention_days=7)
        assert not Retention(store, settings).step()
        lots = contents(location, ["lots"])["lots"]
        for number, entry in enumerate(demo_batch.entries, 1):
            [lot] = (lot for lot in lots if lot["start"] <= entry.post.created_at < lot["end"])
            assert lot["first"] <= number <= lot["last"]
            assert abs(lot["stored"] / 1000 - time.time()) < 2 * 86_400


def test_an_upgraded_store_takes_old_events_for_no_burst_and_alerts_on_new_ones(enrich):
    steady = story(CONCERT, 0, 130, every=5)
    [batch] = enrich(in_order(chatter(650), steady, story(FIRE, 600, 8)))
    with Store("source.db") as source:
        Desk(source).take(batch, end=200)
        as_revision_0001(source, "old.db")
    with Store("old.db") as store:
        desk = Desk(store).take(batch, start=200).work()
        alerts, series = desk.export("alerts"), desk.export("series")
        assert None not in {post["voice"] for post in desk.export("posts")}
    assert series[0]["own"] is None  # its posts were counted without a voice
    assert sum(series[-1][voice] for voice in schema.VOICES) == series[-1]["posts"]
    assert [alert["title"] for alert in alerts] == ["岚川市场突发火灾"]
