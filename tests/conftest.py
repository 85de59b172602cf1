"""Fixtures: a clean working folder, the demo's posts, both databases, and a broker."""

import json
import os
import uuid
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from producers.demo.scenario import scenario
from producers.lines import Record
from stream_app.pipeline.enrich import Enricher
from stream_app.pipeline.pseudonyms import AuthorKey
from stream_app.settings import Settings
from tests.support.commands import KEY
from tests.support.fleet import mock_cluster
from tests.support.postgres import postgres_server

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("WINDVANE_DATA", ROOT.parent / "shared" / "data")).absolute()
REAL_BROKER = os.environ.get("WINDVANE_TEST_BROKER")

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--faults", type=int, default=0, help="Random faults after one of each kind.")


@pytest.fixture(scope="session", autouse=True)
def _without_the_users_settings():
    """Not on import, or xdist's workers would never see the two variables above."""
    for variable in [name for name in os.environ if name.startswith("WINDVANE_")]:
        del os.environ[variable]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("the real data is absent; set WINDVANE_DATA")
    return DATA


@pytest.fixture(scope="session")
def demo_posts():
    return scenario()


@pytest.fixture(scope="session")
def enrich():
    """Enrich dictionaries, or raw bytes, with the default settings."""
    enricher = Enricher(Settings(), AuthorKey(KEY))

    def run(posts):
        raws = [json.dumps(post).encode() if isinstance(post, dict) else post for post in posts]
        return enricher.enrich([Record(f"test:{at}", raw) for at, raw in enumerate(raws, 1)])

    return run


@pytest.fixture(scope="session")
def demo_batch(enrich, demo_posts):
    [batch] = enrich(demo_posts)
    return batch


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(scope="session")
def new_postgres_database(postgres):
    return postgres.new_database


@pytest.fixture(params=["sqlite", "postgresql"])
def new_database(request, tmp_path):
    """Give a function that makes an empty database, of each kind in turn."""
    if request.param == "postgresql":
        return request.getfixturevalue("new_postgres_database")
    return lambda: str(tmp_path / f"test_{uuid.uuid4().hex}.db")


@pytest.fixture
def broker(monkeypatch):
    """Point every command at new topics, on WINDVANE_TEST_BROKER or else on a mock cluster."""
    name = f"windvane-test-{uuid.uuid4().hex}"
    kafka = {"posts_topic": f"{name}.posts", "enriched_topic": f"{name}.enriched", "group": name}
    with mock_cluster(f"{name}.posts:3", f"{name}.enriched:2") as (_, address):
        kafka |= {"broker": REAL_BROKER or address, "session_seconds": 6}
        monkeypatch.setenv("WINDVANE_KAFKA", json.dumps(kafka))
        monkeypatch.setenv("WINDVANE_AUTHOR_KEY", KEY)
        yield kafka
