"""What is around the tabs: getting in, themes, keys, projects and empty states."""

import re

from playwright.sync_api import expect

from tests.driver import commit, repository
from tests.viewer.controls import click, go


def test_only_the_browser_that_was_opened_gets_in(aidex, window, home):
    url = aidex("view", "tasks", "--detach", "--port", 0, "--link").record["url"]
    window.goto(url)
    expect(window.locator("main")).to_contain_text("Run aidex view")
    [ticket] = (home / ".aidex/tickets").iterdir()
    window.goto(ticket.as_uri(), wait_until="commit")
    expect(window.locator("main")).to_contain_text("No tasks yet")
    expect(window).to_have_url(url)
    window.reload()
    expect(window.locator("main")).to_contain_text("No tasks yet")

    port = aidex("view", "--close").record["port"]
    expect(window.get_by_role("alert")).to_contain_text("The viewer has stopped")
    link = aidex("view", "logs", "--detach", "--port", port, "--link").record["link"]
    expect(window.get_by_role("alert")).to_contain_text("has not been let in")
    window.context.new_page().goto(link)
    aidex("task", "add", "After the restart")
    expect(window.locator("main")).to_contain_text("After the restart")
    window.problems[:] = [each for each in window.problems if "Failed to load resource" not in each]


def test_every_empty_tab_says_what_to_do_and_nothing_is_loaded_from_elsewhere(view, window):
    asked = []
    window.on("request", lambda request: asked.append(request.url))
    page = view("code")
    for key, advice in {
        "1": "No code here yet",
        "3": "aidex task add",
        "4": "aidex graph remember",
        "5": "No transcripts",
        "6": "Start the hub",
        "7": "Start the hub",
        "8": "aidex setup claude-code",
        "2": "Ask in your own words",
    }.items():
        page.keyboard.press(key)
        expect(page.locator("main")).to_contain_text(advice)
    assert {url.split("/")[2] for url in asked} == {page.url.split("/")[2]}


def test_the_theme_follows_the_system_until_one_is_chosen(view):
    page = view("tasks")
    body, light, dark = page.locator("body"), "rgb(255, 255, 255)", "rgb(20, 22, 28)"
    expect(body).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", dark)
    page.keyboard.press("t")
    page.reload()
    expect(body).to_have_css("background-color", light)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Switch project")


def test_a_folder_is_scanned_with_progress_and_its_projects_can_be_opened(view, project, tmp_path):
    commit(project, {"shop.py": "x = 1\n"})
    repository(tmp_path / "work/billing", {"invoice.py": "def render(): ...\n"})
    repository(tmp_path / "work/large", {f"m{n}.py": f"def f{n}(): ...\n" for n in range(501)})
    page = view("code")
    page.keyboard.press("p")
    click(page, "Scan a folder…")
    dialog = page.get_by_role("dialog", name="Scan a folder")
    dialog.locator("progress").evaluate(
        "bar => new MutationObserver(() => (window.counted ||= bar.hasAttribute('value')))"
        ".observe(bar, {attributes: true})"
    )
    dialog.get_by_label("Folder").fill(str(tmp_path / "work"))
    click(dialog, "Scan")
    click(dialog, "Index")
    expect(dialog.get_by_role("link", name="large")).to_contain_text("501 files")
    assert page.evaluate("window.counted")
    dialog.get_by_role("link", name="billing").click()
    expect(page.get_by_role("treeitem")).to_have_text([re.compile("invoice.py")])
    go(page, "Tasks")
    expect(page).to_have_title("Tasks · billing · aidex")
    page.go_back()
    page.go_back()
    expect(page.get_by_role("treeitem")).to_have_text([re.compile("shop.py")])


def test_a_narrow_window_shows_every_tab_and_fills_its_width(view, project):
    (project / "orders.py").write_text("def place(): ...\n")
    page = view("code", path="orders.py")
    page.set_viewport_size({"width": 480, "height": 800})
    expect(page.get_by_role("navigation").get_by_role("link", name="Settings")).to_be_in_viewport()
    expect(page.locator(".side").first).to_have_css("width", "480px")


def test_going_back_to_another_tab_closes_a_dialog(view):
    page = view("search")
    page.get_by_role("navigation").get_by_role("link", name="Tasks").click()
    page.get_by_role("button", name="New task").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
