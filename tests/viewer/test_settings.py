import json

from playwright.sync_api import expect

from tests.driver import commit, write
from tests.llm_server import llm_server
from tests.viewer.controls import click, go


def test_the_language_model_and_the_privacy_switch(view, aidex):
    page = view("settings")
    section = page.locator("section", has_text="Test connection")
    with llm_server(lambda system, prompt: {"ok": True}) as model:
        aidex("config", "set", "llm.timeout", 120)
        page.get_by_label("Provider or address").fill(model.url)
        page.get_by_label("Model name").fill("small")
        click(page, "Test connection")
        expect(section.locator(".badge")).to_have_text("ok")
        model.answer = lambda system, prompt: 500
        click(page, "Test connection")
        expect(section.locator(".badge")).to_have_text("failed")
    page.get_by_label("Provider or address").fill("nonsense")
    page.get_by_label("Send this project's code").check()
    expect(page.locator("#notices")).to_contain_text("llm.endpoint must be")
    expect(page.locator("#notices")).to_contain_text("Saved llm.send_code")
    assert aidex("config", "get", "llm.send_code").record == {
        "key": "llm.send_code",
        "value": True,
        "scope": "project",
    }
    assert aidex("config", "get", "llm.endpoint").record["value"] == model.url


def test_turning_embeddings_on_lets_search_go_by_meaning(view, project):
    commit(project, {"a.py": "def bake_bread(flour): ...\n", "b.py": "def repair_car(engine): ...\n"})
    page = view("settings")
    switch = page.get_by_label("Search this project by meaning")
    switch.check()
    expect(switch).to_be_enabled(timeout=300_000)
    go(page, "Search")
    page.get_by_label("Mode").select_option("semantic")
    page.get_by_role("searchbox").fill("fix an automobile")
    expect(page.locator(".hit").first).to_contain_text("repair_car")


def test_a_client_is_registered_and_removed_though_another_is_unreadable(view, home):
    write(home, {".cursor/mcp.json": '{"mcpServers": {}}', ".gemini/settings.json": "{broken"})
    page = view("settings")
    expect(page.locator("[data-client=gemini] .badge")).to_have_text("unreadable")
    row = page.locator("[data-client=cursor]")
    click(row, "Register")
    expect(row.locator(".badge")).to_have_text("registered")
    assert "aidex" in json.loads((home / ".cursor/mcp.json").read_text())["mcpServers"]
    click(row, "Remove")
    expect(row.locator(".badge")).to_have_text("not registered")
    assert (home / ".cursor/mcp.json").read_text() == '{"mcpServers": {}}'
