from zoneinfo import ZoneInfo

import pytest

from producers.feeds.reading import Reading
from producers.hints import Hints
from producers.lines import Mode
from stream_app.store.cursors import StoredCursors
from stream_app.store.database import Store
from tests.support.sites import Bucket, site


@pytest.fixture
def reading():
    return Reading(Hints(), ZoneInfo("Asia/Shanghai"), Mode.REPLAY, lambda _: None)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Store(str(tmp_path_factory.mktemp("feeds") / "cursors.db"), durable=False) as store:
        yield store


@pytest.fixture
def cursors(store, tmp_path):
    return StoredCursors(store, tmp_path.name)


@pytest.fixture
def sink():
    return Bucket()


@pytest.fixture
def server():
    with site() as server:
        yield server
