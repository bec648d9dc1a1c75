import re

from playwright.sync_api import expect

from tests.driver import eventually
from tests.viewer.controls import click, submit


def lane(page, status):
    return page.locator(f".lane[data-status={status}]")


def test_a_task_is_created_edited_completed_deleted_and_restored(view, aidex):
    page = view("tasks")
    page.keyboard.press("n")
    submit(
        page, "Save", title="Fix retries", description="Use **one** delay", tags="bug", due="2099-01-31T09:30"
    )
    lane(page, "backlog").get_by_role("link").click()
    panel = page.locator("aside")
    expect(panel.locator(".prose strong")).to_have_text("one")
    expect(lane(page, "backlog")).to_contain_text("due in")
    assert aidex("task", "list").record["due"].startswith("2099-01-31T09:30")

    click(panel, "Edit")
    aidex("task", "update", 1, "--summary", "Set by an agent meanwhile")
    page.locator("[name=interval]").fill("often")
    click(page, "Save")
    expect(page.locator("dialog .problem")).to_contain_text("often")
    submit(page, "Save", title="Fix the delay", due="", interval="")
    task = aidex("task", "list").record
    assert (task["title"], task["summary"], task.get("due")) == (
        "Fix the delay",
        "Set by an agent meanwhile",
        None,
    )

    panel.get_by_label("Add to the history").fill("Found the cause")
    page.keyboard.press("Enter")
    expect(panel.locator(".timeline")).to_contain_text("Found the cause")
    click(panel, "Complete")
    expect(lane(page, "done")).to_contain_text("Fix the delay")
    click(panel, "Delete")
    expect(page.locator(".board")).to_contain_text("No tasks yet")
    click(page, "Undo")
    expect(lane(page, "done")).to_contain_text("Fix the delay")


def test_changes_made_elsewhere_appear_and_cards_can_be_dragged(view, aidex):
    page = view("tasks")
    aidex("task", "add", "Late", "--due", "2020-01-01")
    aidex("task", "add", "Other")
    expect(lane(page, "backlog").get_by_role("link")).to_have_count(2)
    expect(lane(page, "backlog").locator("[data-tone=red]")).to_have_text(re.compile("due .* ago"))
    page.get_by_role("link", name="Late").drag_to(lane(page, "active"))
    eventually(lambda: aidex("task", "get", 1).records[0]["status"] == "active")
    page.get_by_role("searchbox").fill("other")
    expect(page.locator(".lane a")).to_have_text([re.compile("Other")])


def test_the_note_and_its_history(view, aidex):
    page = view("tasks")
    aidex("note", "write", "First thoughts")
    expect(page.locator(".note")).to_contain_text("First thoughts")
    click(page, "Edit note")
    submit(page, "Save", text="Second thoughts")
    expect(page.locator(".note")).to_contain_text("Second thoughts")
    assert aidex("note").record["text"] == "Second thoughts"
    page.locator(".timeline").get_by_text("First thoughts").click()
    expect(page.locator(".note")).to_contain_text("First thoughts")
