from pathlib import Path

from stream_app.store.database import Store
from stream_app.store.demo import clear_demo
from tests.support.desk import Desk


def test_a_store_is_cleared_only_if_it_is_closed_and_holds_nothing_but_the_demo(demo_batch):
    own = {(entry.post.source, entry.post.id) for entry in demo_batch.entries[:5]}
    with Store("a.db") as store:
        Desk(store).take(demo_batch, 0, 5)
        assert clear_demo("a.db", own) == "busy"
    assert clear_demo("a.db", {*sorted(own)[1:], ("demo", "another")}) == "kept"
    assert Path("a.db").exists()
    assert clear_demo("a.db", own) == "clear"
    assert not Path("a.db").exists()
