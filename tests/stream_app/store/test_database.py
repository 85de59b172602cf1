import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.script import ScriptDirectory

from stream_app.errors import ServiceError
from stream_app.store.database import REVISION, Store
from stream_app.store.upgrade import configuration


def test_the_migrations_build_exactly_the_declared_tables(new_database):
    with Store(new_database()) as store, store.write() as connection:
        command.check(configuration(connection))
        assert ScriptDirectory.from_config(configuration(connection)).get_current_head() == REVISION


def test_a_store_from_a_newer_release_is_refused(new_database):
    with Store(location := new_database()) as store, store.write() as connection:
        connection.exec_driver_sql("UPDATE windvane_version SET version_num = '9999'")
    with pytest.raises(ServiceError, match="newer release"):
        Store(location)


def test_other_files_are_refused_and_left_alone():
    Path("posts.jsonl").write_text("{}\n" * 100)
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE notes (text)")
    for name in ("posts.jsonl", "other.db"):
        before = Path(name).read_bytes()
        with pytest.raises(ServiceError, match=name):
            Store(name)
        assert Path(name).read_bytes() == before


@pytest.mark.parametrize("password", ["hunter2", "a@hunter2"])
def test_a_password_is_kept_out_of_the_error(tmp_path, password):
    with pytest.raises(ServiceError, match="`db`") as raised:
        Store(f"postgresql://desk:{password}@/windvane?host={tmp_path}")
    assert "hunter2" not in str(raised.value)
