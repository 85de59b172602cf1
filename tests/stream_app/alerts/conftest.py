import pytest

from stream_app.store.database import Store
from tests.support.desk import Desk
from tests.support.town import in_order


@pytest.fixture
def watch(enrich):
    """Give a function that tracks groups of posts, in time order, and gives their desk."""
    with Store("alerts.db", durable=False) as store:

        def run(*groups, **rules):
            [batch] = enrich(in_order(*groups))
            return Desk(store, alerts=rules).take(batch)

        yield run
