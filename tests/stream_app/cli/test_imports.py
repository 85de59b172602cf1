"""A command loads the libraries that it uses, and no other heavy one."""

import subprocess
import sys

from stream_app.store.database import Store
from tests.support.desk import Desk
from tests.support.town import FIRE, story

MODELS = {"numba", "onnxruntime", "tokenizers", "scipy", "sklearn", "statsmodels", "torch"}
NETWORK = {"fastapi", "uvicorn", "httpx", "faust", "kafka"}
FILES = {"alembic", "pyarrow", "xlsxwriter", "lxml"}


def loaded_by(*commands, first="pass"):
    code = f"""
import sys
from stream_app.cli.main import app
{first}
for command in {commands}:
    app(command.split(), standalone_mode=False)
print(*sys.modules)"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def test_help_loads_no_library_but_the_parser():
    heavy = MODELS | NETWORK | FILES | {"numpy", "pydantic_settings", "sqlalchemy", "rich"}
    assert not loaded_by("--help", "run --help") & heavy


def test_reading_a_store_loads_no_model_and_compiles_nothing(enrich):
    with Store("windvane.db", durable=False) as store:
        desk = Desk(store).take(enrich(story(FIRE, 0, 12))[0]).work()
        assert desk.export("events")
    kinds = ("posts", "events", "summaries", "alerts", "series", "review")
    assert not loaded_by(*(f"export {kind}" for kind in kinds)) & (MODELS | NETWORK | FILES)


def test_a_run_that_does_not_serve_loads_no_web_library():
    assert not loaded_by(first="import stream_app.cli.session") & NETWORK
