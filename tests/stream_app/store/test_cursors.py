from stream_app.store.cursors import StoredCursors
from stream_app.store.database import Store


def test_cursors_are_replaced_deleted_and_found_by_prefix(new_database):
    with Store(new_database()) as store:
        cursors = StoredCursors(store)
        cursors.save({"a_/1": "one", "a_/2": "two", "ab/1": "other"})
        cursors.save({"a_/1": None, "a_/2": "2"})
        assert cursors.load("a_/") == {"a_/2": "2"}
