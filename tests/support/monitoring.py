"""Reach the monitoring programs, a served store, and a process that serves."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from stream_app.monitoring.pulse import Pulse
from stream_app.monitoring.server import serving
from stream_app.settings import Settings
from tests.support.commands import wait_until

DEPLOY = Path(__file__).parents[2] / "deploy"
ANY_PORT = "127.0.0.1:0"
TOKEN = "a-token-that-only-the-tests-use"


def program(name):
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def checked(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def served(store=None, pulse=None, **http):
    """Give a client of a server in this process."""
    settings = Settings(http={"address": ANY_PORT} | http)
    with (
        serving(settings, pulse or Pulse(), store) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=10) as client,
    ):
        yield client


@contextmanager
def listening(*command, **options):
    """Start a program, and give it with the address that it logs."""
    with (
        NamedTemporaryFile("r", dir=".", suffix=".log", delete=False) as log,
        open(log.name, "a") as errors,
        subprocess.Popen(command, stderr=errors, **options) as process,
    ):

        def address():
            pattern = r"(?:Serving at http://|Listening on.* address=)(127\.0\.0\.1:\d+)"
            return re.search(pattern, Path(log.name).read_text())

        try:
            wait_until(address, process, 60)
            yield process, address()[1]
        finally:
            process.kill()


class Page:
    """One scrape. Names go without their `windvane_`."""

    def __init__(self, response):
        self.text = response.raise_for_status().text
        families = text_string_to_metric_families(self.text)
        self.samples = [sample for family in families for sample in family.samples]

    def find(self, name, **labels):
        own = (sample for sample in self.samples if sample.name == f"windvane_{name}")
        return [sample for sample in own if labels.items() <= sample.labels.items()]

    def by(self, label, name, **labels):
        return {sample.labels[label]: sample.value for sample in self.find(name, **labels)}

    def value(self, name, **labels):
        [sample] = self.find(name, **labels)
        return sample.value

    def series(self):
        return {(sample.name, *sorted(sample.labels.items())) for sample in self.samples}
