import re
import threading

from playwright.sync_api import expect

from tests.driver import commit, repository
from tests.llm_server import llm_server
from tests.viewer.controls import click

RETRIES = "import time\n\n\ndef backoff_delay(attempt):\n    return 2**attempt\n\n\nbackoff_delay(1)\n"


def test_hits_come_as_you_type_and_open_where_they_are(view, aidex, project):
    commit(project, {"retries.py": RETRIES})
    aidex("task", "add", "Cap the backoff")
    aidex("note", "write", "The backoff is too long")
    aidex("graph", "remember", "Gateway", "Needs a backoff of one second")
    page = view("search")
    hits = page.locator(".hit")
    page.get_by_role("searchbox").press_sequentially("backoff")
    expect(hits.filter(has_text="Cap the backoff")).to_be_visible()
    for source, text in {"Tasks": "Cap the backoff", "Notes": "too long", "Facts": "one second"}.items():
        click(page, source)
        expect(hits).to_have_text([re.compile(text)])
        hits.click()
        expect(page.locator("aside")).to_contain_text(text)
        page.go_back()
        click(page, source)
    click(page, "Code")
    expect(hits.first).to_contain_text("retries.py:4")
    page.get_by_role("searchbox").press("Enter")
    expect(page.locator(".marker")).to_have_css("top", f"{3 * 19}px")
    expect(page.locator(".source")).to_contain_text("def backoff_delay")


def test_modes_and_scopes(view, aidex, project, tmp_path):
    commit(project, {"retries.py": RETRIES})
    aidex("project", "link", repository(tmp_path / "billing", {"pay.py": "def backoff_cap(): ...\n"}))
    page = view("search", q="^backoff_", mode="name.regex")
    hits = page.locator(".hit")
    expect(hits).to_have_count(2)
    click(page, "Definitions")
    expect(hits).to_have_count(1)
    page.get_by_label("Scope").select_option("linked")
    expect(hits).to_have_count(2)
    page.get_by_role("searchbox").fill("(")
    expect(page.locator(".failed")).to_be_visible()
    page.get_by_label("Mode").select_option("exact")
    page.get_by_role("searchbox").fill("backoff cap")
    hits.filter(has_text="billing").first.click()
    expect(page).to_have_title("Code · billing · aidex")
    expect(page.locator(".source")).to_contain_text("backoff_cap")


def test_the_model_is_asked_only_on_request_and_the_wait_is_shown(view, aidex, project):
    commit(project, {"retries.py": RETRIES})
    seen = threading.Event()
    with llm_server(lambda system, prompt: seen.wait(60) and {"queries": ["backoff"], "order": []}) as model:
        for setting in (("llm.model", "any"), ("llm.endpoint", model.url), ("llm.timeout", 120)):
            aidex("config", "set", *setting)
        page = view("search", q="flaky network")
        expect(page.locator("main")).to_contain_text("Nothing found")
        assert model.requests == []
        click(page, "Ask the model")
        expect(page.locator(".progress")).to_have_text("Asking the model")
        seen.set()
        expect(page.locator(".hit").first).to_contain_text("backoff_delay")
        expect(page.locator(".progress")).to_be_hidden()
