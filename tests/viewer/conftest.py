import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from aidex_cli.core import service
from tests.hub.wire import Hub

expect.set_options(timeout=60_000)


@pytest.fixture(autouse=True)
def no_server_is_left(home):
    yield
    service.stop("viewer")
    service.stop("hub")


# Playwright keeps an event loop running in this thread, so it must be gone before other folders' tests.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Install Chromium."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def window(browser):
    """A page in a browser that has not been let in. `window.problems` must be empty when the test ends."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(60_000)
    page = context.new_page()
    page.problems = []
    page.on("pageerror", lambda error: page.problems.append(error.stack))
    page.on("console", lambda line: line.type == "error" and page.problems.append(line.text))
    yield page
    problems = list(page.problems)
    context.close()
    assert problems == []


@pytest.fixture
def view(aidex, window):
    """Starts the viewer and opens a tab of it."""

    def open_(tab, **params):
        link = aidex("view", tab, "--detach", "--port", 0, "--link").record["link"]
        window.goto(f"{link}&{urlencode(params)}")
        window.wait_for_selector(f".tab.{tab} > :visible")
        return window

    return open_


@pytest.fixture
def hub(aidex):
    return Hub(aidex("log", "serve", "--detach", "--port", 0).record["port"])
