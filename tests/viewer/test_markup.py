"""Markup in whatever a user, an agent or a program supplies stays text."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from benchmarks.transcript_files import Claude
from tests.driver import commit, eventually, repository
from tests.viewer.controls import click, go

MARKUP = "\"'><img src=x onerror=alert(1)><u>"


@pytest.fixture
def project(tmp_path):
    return repository(tmp_path / f"shop{MARKUP}")


def stays_text(page, selector, times=1):
    eventually(lambda: "".join(page.locator(selector).all_text_contents()).count(MARKUP) >= times)
    expect(page.locator("u, main img, dialog img, a[href^=javascript]")).to_have_count(0)


def test_in_code_search_and_projects(view, aidex, project):
    commit(project, {f"{MARKUP}/{MARKUP}.py": f"def markup(text='''{MARKUP}'''):\n    pass  # {MARKUP}\n"})
    aidex("summary", "describe", "purpose", MARKUP)
    page = view("code")
    stays_text(page, "#project")
    stays_text(page, ".overview", 4)
    page.get_by_role("treeitem").click()
    page.get_by_role("treeitem").nth(1).click()
    stays_text(page, ".source", 2)
    stays_text(page, ".outline")
    page.locator(".name", has_text="markup").click()
    stays_text(page, ".symbol", 3)
    go(page, "Search")
    page.get_by_role("searchbox").fill(f"markup {MARKUP}")
    stays_text(page, ".hit")
    page.locator("#project").click()
    stays_text(page, "dialog", 2)
    page.goto(page.url.split("#")[0] + f"#/code?project={quote(MARKUP)}")
    stays_text(page, ".failed")


def test_in_tasks_notes_knowledge_and_transcripts(view, aidex, project, home):
    prose = f"{MARKUP} [link](javascript:alert(1)) ![picture](picture.png)"
    options = ("--summary", "--tags", "--source", "--instruction")
    aidex(
        "task", "add", MARKUP, "--description", prose, *(word for each in options for word in (each, MARKUP))
    )
    aidex("task", "log", 1, MARKUP)
    aidex("note", "write", prose)
    aidex("note", "write", prose + "!", "--summary", MARKUP)
    aidex(
        "graph", "remember", MARKUP, f"{MARKUP} a@example.com", "--type", MARKUP, "--alias", f"{MARKUP} too"
    )
    aidex("graph", "relate", MARKUP, MARKUP, f"Other {MARKUP}")
    Claude(home, project).say(f"Look {MARKUP}", prose)
    page = view("tasks")
    stays_text(page, ".board", 3)
    stays_text(page, "aside", 3)
    page.locator(".lane a").click()
    stays_text(page, "aside", 7)
    go(page, "Knowledge")
    stays_text(page, ".legend")
    page.goto(f"{page.url}&entity={quote(MARKUP)}&around={quote(MARKUP)}")
    stays_text(page, "aside", 7)
    click(page.locator(".statement").first, "Reject")
    stays_text(page, "#notices")
    click(page.locator(".statement").first, "Verify")
    expect(page.locator(".statement").first).to_contain_text("verified")
    click(page, "Export")
    stays_text(page, ".redactions", 2)
    page.keyboard.press("Escape")
    go(page, "Transcripts")
    page.locator(".conversations a").click()
    stays_text(page, ".conversations", 2)
    stays_text(page, ".message", 2)


def test_in_logs_and_widgets(view, hub):
    hub.log(MARKUP, "{red;background:url(x)}" + MARKUP, source=MARKUP, data=MARKUP[1:])
    fields = dict.fromkeys(("group", "label", "unit", "state", "value"), MARKUP)
    types = ("label", "progress", "gauge", "plot", "slider", "number", "toggle", "button")
    hub.post(
        "/panels", [{"id": each + MARKUP, "type": each, "color": "red;top:1px", **fields} for each in types]
    )
    page = view("logs")
    stays_text(page, ".entry", 4)
    stays_text(page, "select")
    page.locator(".entry").first.click()
    stays_text(page, "dialog", 2)
    page.keyboard.press("Escape")
    go(page, "Live")
    stays_text(page, ".widget header > span", 8)
    assert (
        page.locator(".widget").evaluate_all("all => all.map((each) => each.style.cssText)")
        == ["--tone: var(--cyan);"] * 8
    )
