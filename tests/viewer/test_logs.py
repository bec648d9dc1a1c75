from playwright.sync_api import expect

from tests.hub.wire import Hub
from tests.viewer.controls import click, submit


def test_entries_arrive_and_can_be_filtered_paused_and_cleared(view, hub):
    page = view("logs")
    messages = page.locator(".entry .message")
    expect(page.locator("main")).to_contain_text("No entries yet")
    hub.log("{green,bold}ready", "{a} stays", source="api", data={"port": 80})
    hub.log("disk full", level="error", source="db, replica")
    everything = ["ready", "{a} stays", "disk full"]
    expect(messages).to_have_text(everything)
    expect(messages.first).to_have_css("font-weight", "700")
    click(page, "Error")
    expect(messages).to_have_text(["disk full"])
    click(page, "Error")
    page.get_by_label("Source").select_option("db, replica")
    expect(messages).to_have_text(["disk full"])
    page.get_by_label("Source").select_option("api")
    expect(messages).to_have_text(everything[:2])
    page.get_by_role("searchbox").fill("READY")
    expect(messages).to_have_text(["ready"])
    messages.click()
    expect(page.get_by_role("dialog")).to_contain_text('"port": 80')
    page.keyboard.press("Escape")

    click(page, "Pause")
    hub.log("ready again", source="api")
    expect(page.locator(".status")).to_contain_text("4 entries")
    expect(messages).to_have_text(["ready"])
    click(page, "Pause")
    expect(messages).to_have_text(["ready", "ready again"])
    click(page, "Clear")
    expect(messages).to_have_count(0)


def test_a_flood_is_cut_to_the_newest_and_scrolling_up_holds_the_view(view, hub, aidex):
    hub.log("first")
    page = view("logs")
    messages, stream = page.locator(".entry .message"), page.locator(".stream")
    expect(messages).to_have_text(["first"])
    click(page, "Pause")
    aidex("log", "write", "-", stdin="".join(f"line {n}\n" for n in range(9000)))
    click(page, "Pause")
    expect(messages.last).to_have_text("line 8999")
    expect(messages.last).to_be_in_viewport()
    assert messages.count() < 50
    stream.evaluate("list => list.scrollTo(0, 0)")
    expect(page.locator(".gap")).to_contain_text("7,000 entries skipped")
    expect(page.get_by_role("button", name="Auto-scroll")).to_have_attribute("aria-pressed", "false")
    hub.log("last")
    expect(page.locator(".stream > div")).to_have_css("height", f"{2003 * 22}px")
    expect(messages.first).to_have_text("first")
    click(page, "Auto-scroll")
    expect(messages.last).to_have_text("last")

    aidex("log", "stop")
    Hub(aidex("log", "serve", "--detach", "--port", 0).record["port"]).log("new run")
    expect(messages).to_have_text(["new run"])


def test_stored_entries_are_cleared_only_after_asking(view, aidex):
    aidex("log", "serve", "--detach", "--port", 0, "--persist")
    aidex("log", "write", "kept")
    page = view("logs")
    expect(page.locator(".message")).to_have_text(["kept"])
    click(page, "Clear")
    expect(page.get_by_role("dialog")).to_contain_text("1 stored entry")
    assert aidex("log", "query").record["message"] == "kept"
    submit(page, "Delete")
    aidex("log", "query", status=1)
