"""A throw-away PostgreSQL server, which listens on a socket file alone."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from glob import glob
from pathlib import Path

import psycopg
import pytest

_INITDB = shutil.which("initdb") or next(iter(glob("/usr/lib/postgresql/*/bin/initdb")), None)
_USER = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root


class Postgres:
    def __init__(self, folder):
        self._folder = folder
        if _USER:
            shutil.chown(folder, _USER)
        self._call("initdb", "--no-sync", "--auth=trust", "--username=windvane", "--encoding=UTF8")

    def start(self):
        self._call("pg_ctl", "start", "-l", "log", "-o", f"-k {self._folder} -h '' -F")

    def crash(self):
        """Stop with no checkpoint, so that the next start has to recover."""
        self._call("pg_ctl", "stop", "-m", "immediate")

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://windvane@/{name}?host={self._folder}"

    def _call(self, program, *arguments):
        command = [Path(_INITDB).with_name(program), "-D", f"{self._folder}/data", *arguments]
        subprocess.run(command, user=_USER, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def postgres_server():
    if _INITDB is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(folder)
        server.start()
        try:
            yield server
        finally:
            server.crash()
