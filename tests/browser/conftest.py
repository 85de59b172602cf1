"""Headless Chromium on a real server. A test fails on any script error or outside request."""

import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from stream_app.monitoring.pulse import Pulse
from stream_app.monitoring.server import serving
from stream_app.store.database import Store
from tests.support.desk import Desk

PATIENCE = 60_000


@pytest.fixture(scope="module")  # Playwright holds the thread's event loop until it stops
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def desk():
    with Store("console.db", durable=False) as store:
        yield Desk(store, http={"address": "127.0.0.1:0"})


@pytest.fixture
def visit(browser, desk):
    """Give a function that opens a path of the desk's console, in a browser of its own."""
    faults = []
    with ExitStack() as stack:
        url = stack.enter_context(serving(desk.settings, Pulse(), desk.store))

        def logged(message):
            # Chromium logs each refusal, and a test that provokes one checks it itself.
            if message.type == "error" and "status of 40" not in message.text:
                faults.append(message.text)

        def requested(request):
            if not request.url.startswith((f"{url}/", "data:")):
                faults.append(request.url)

        def open_page(path, **options):
            context = stack.enter_context(browser.new_context(base_url=url, **options))
            context.set_default_timeout(PATIENCE)
            context.on("console", logged)
            context.on("request", requested)
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
            page = context.new_page()
            assert page.goto(path).ok
            return page

        yield open_page
    assert faults == []
