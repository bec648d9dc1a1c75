from playwright.sync_api import expect

from benchmarks.transcript_files import Claude, Codex
from tests.llm_server import llm_server
from tests.viewer.controls import click

SAID = "Refunds must stay idempotent because the gateway retries them."


def test_a_conversation_its_knowledge_exclusion_and_resuming(view, aidex, home, project, tmp_path):
    log = Claude(home, project).say("Why are refunds paid twice?", SAID)
    Codex(home, tmp_path / "blog").say("Draft the post", "Here it is.")
    lesson = {"entities": [{"name": "Refunds", "facts": [{"text": "Must stay idempotent", "quote": SAID}]}]}
    with llm_server(lambda system, prompt: lesson) as model:
        for setting in (("llm.model", "any"), ("llm.endpoint", model.url), ("llm.send_transcripts", "true")):
            aidex("config", "set", *setting)
        aidex("graph", "ingest", "transcripts", "--namespace", "shop")
    page = view("transcripts")
    expect(page.locator(".folder")).to_have_text(["shop"])
    click(page, "All")
    other = page.locator(".conversations section", has_text="blog")
    expect(other).to_contain_text("codex")
    expect(other).to_contain_text("gpt-5")

    page.get_by_role("link", name="Why are refunds").click()
    expect(page.locator(".message").last).to_contain_text(SAID)
    expect(page.locator(".statement")).to_contain_text("Refunds: Must stay idempotent")
    click(page, "Copy")
    expect(page.locator(".notice")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == f"cd {project} && claude --resume {log.id}"
    click(page, "Exclude")
    expect(page.locator(".conversations")).to_contain_text("excluded")
    assert aidex("transcript", "list").record["excluded"]
    click(page.locator(".command").first, "Restore")
    expect(page.locator(".conversations")).not_to_contain_text("excluded")
