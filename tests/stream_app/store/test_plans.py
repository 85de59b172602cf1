"""SQLite has no statistics to go by, and readily walks a whole watch for one window's rows."""

import re

import pytest
from sqlalchemy import Delete, Select

from stream_app.store import alerts, as_of, findings, queries, queue, readings, retention, titles
from stream_app.store.database import Store

# Parts of other queries, and those over tables that hold a few rows for a watch.
EXEMPT = {"_LABELLED", "_TOPIC_ROWS", "_FIT", "_HEADS", "_ALERTS", "_VIGIL", "_EVENTFUL"}
PREPARED = {
    f"{module.__name__}.{name}": statement
    for module in (alerts, as_of, findings, queries, queue, readings, retention, titles)
    for name, statement in vars(module).items()
    if isinstance(statement, Select | Delete) and name not in EXEMPT
}


@pytest.mark.parametrize("name", PREPARED)
def test_a_query_that_runs_for_every_window_or_event_uses_an_index(name):
    with Store("plans.db") as store, store.read() as connection:
        sql = str(PREPARED[name].compile(connection))
        sql = re.sub(r"__\[POSTCOMPILE_\w+\]", ",".join("?" * 70), sql)
        plan = connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", (1,) * sql.count("?"))
        assert not [row[3] for row in plan if re.search(r"\(watch=\?\)|SCAN (?!anon)", row[3])]
