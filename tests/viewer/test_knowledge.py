import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.driver import commit, write
from tests.viewer.controls import click, submit

KNOWLEDGE = [
    {"name": "Orders", "type": "service", "facts": ["Amounts are cents", "Ask ada@example.com about Acme"]},
    {"name": "Gateway", "facts": ["The timeout is 30 s", "The timeout is 60 s"]},
    {"name": "Bank", "facts": ["Closes on Sundays"]},
    {"from": "Orders", "label": "calls", "to": "Gateway"},
    {"from": "Gateway", "label": "calls", "to": "Bank"},
]


@pytest.fixture
def known(aidex):
    aidex("graph", "remember", "-", stdin="\n".join(map(json.dumps, KNOWLEDGE)))


def test_a_node_is_found_by_pointer_after_panning_and_zooming(view, aidex):
    aidex("graph", "remember", "Orders", "Amounts are cents")
    page = view("knowledge")
    expect(page.locator(".totals")).to_have_text("1 entity, 0 relations")
    canvas = page.locator("canvas[aria-busy=false]")
    box = canvas.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x + 100, y + 100)
    page.mouse.down()
    page.mouse.move(x + 150, y + 100, steps=3)
    page.mouse.up()
    click(page, "Zoom in")
    page.evaluate("new Promise(requestAnimationFrame)")
    page.mouse.click(x + 50 * 1.4, y)
    expect(page.locator("aside")).to_contain_text("Amounts are cents")


def test_search_focus_and_namespaces(view, aidex, known):
    page = view("knowledge")
    totals = page.locator(".totals")
    expect(totals).to_have_text("3 entities, 2 relations")
    page.get_by_role("searchbox").fill("sundays")
    page.locator(".statement", has_text="Closes on Sundays").get_by_role("link", name="Bank").click()
    click(page, "Focus")
    expect(totals).to_have_text("2 entities, 1 relation")
    page.get_by_label("Depth").select_option("2")
    expect(totals).to_have_text("3 entities, 2 relations")
    aidex("graph", "remember", "Posts", "Are written in Markdown", "--namespace", "blog")
    page.get_by_label("Namespace").select_option("blog")
    expect(totals).to_have_text("1 entity, 0 relations")


def test_curation(view, aidex, known):
    page = view("knowledge")
    expect(page.locator(".score")).to_contain_text(str(aidex("curate", "health").records[0]["score"]))
    click(page.locator(".rival", has_text="30 s"), "Reject")
    expect(page.locator(".score")).to_have_text("100 / 100")
    page.goto(page.url + "&entity=Orders")
    fact = page.locator(".statement", has_text="Amounts are")
    click(fact, "Verify")
    expect(fact).to_contain_text("verified")
    click(fact, "Edit")
    submit(page, "Save", text="Amounts are integer cents")
    expect(fact).to_contain_text("integer cents")
    click(fact, "Delete")
    expect(fact).to_have_count(0)
    click(page.locator(".notice").last, "Undo")
    expect(fact).to_contain_text("integer cents")
    click(page.locator(".toolbar"), "Undo")
    expect(fact).to_contain_text("Amounts are cents")
    click(page, "Add fact")
    submit(page, "Remember", fact="Stock is reserved first")
    click(page, "Relate")
    submit(page, "Relate", label="uses", to="Stock")
    click(page, "Rename")
    submit(page, "Save", to="Ordering")
    expect(page.locator("aside")).to_contain_text("Ordering uses Stock")
    assert "Stock is reserved first" in aidex("graph", "get", "Ordering").column("text")
    click(page, "Delete entity")
    expect(page.locator(".totals")).to_have_text("3 entities, 1 relation")


def test_export_shows_before_and_after_and_the_pack_can_be_imported(view, known):
    page = view("knowledge")
    expect(page.locator(".totals")).to_contain_text("3 entities")
    click(page, "Export")
    page.get_by_label("Also take out").fill("Acme")
    expect(page.locator(".redactions del")).to_have_text(["ada@example.com", "Acme"])
    expect(page.locator(".redactions ins").first).to_have_text("<email>")
    with page.expect_download() as download:
        submit(page, "Download")
    pack = Path(download.value.path()).read_text()
    assert download.value.suggested_filename == "shop.axon-graph.json"
    assert "Amounts are cents" in pack and "ada@" not in pack and "Acme" not in pack

    click(page, "Import")
    picker = page.locator("input[type=file]")
    picker.set_input_files({"name": "notes.json", "mimeType": "application/json", "buffer": b"[]"})
    expect(page.get_by_role("dialog")).to_contain_text("notes.json is not a pack")
    page.get_by_label("Into namespace").fill("copy")
    picker.set_input_files(download.value.path())
    expect(page.get_by_role("dialog")).to_contain_text("Closes on Sundays")
    submit(page, "Import")
    expect(page.get_by_label("Namespace")).to_have_value("copy")
    expect(page.locator(".totals")).to_have_text("3 entities, 2 relations")


def test_ingest(view, project, tmp_path):
    commit(project, {"orders.py": "def place():\n    charge()\n\n\ndef charge(): ...\n"})
    write(
        tmp_path,
        {"vault/Refunds.md": "Refunds go back through the [[Gateway]].\n", "vault/Gateway.md": "Slow.\n"},
    )
    page = view("knowledge")
    click(page, "Ingest…")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Source").select_option("notes")
    dialog.locator("[name=folder]").fill(str(tmp_path / "vault"))
    click(dialog, "Ingest")
    expect(page.locator(".totals")).to_have_text("2 entities, 1 relation")
    dialog.get_by_label("Source").select_option("code")
    click(dialog, "Ingest")
    expect(dialog.get_by_role("status")).to_contain_text("ingested")
    expect(page.locator(".legend")).to_contain_text("function")
