from zoneinfo import ZoneInfo

import pytest

from producers.feeds.cursors import CursorFolder
from producers.feeds.reading import Reading
from producers.hints import Hints
from producers.lines import Mode
from tests.support.sites import Bucket, site


@pytest.fixture
def reading():
    return Reading(Hints(), ZoneInfo("Asia/Shanghai"), Mode.REPLAY, lambda _: None)


@pytest.fixture
def cursors(tmp_path):
    return CursorFolder(tmp_path / "cursors")


@pytest.fixture
def sink():
    return Bucket()


@pytest.fixture
def server():
    with site() as server:
        yield server
