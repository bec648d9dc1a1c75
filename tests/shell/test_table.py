"""What holds for every row of the command table."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from aidex_cli.shell import manual, quick, tools
from aidex_cli.shell.docstrings import doc_of
from aidex_cli.shell.signatures import Action, action_names, actions_of, commands_on, module_of
from aidex_cli.shell.table import ALL, AREAS, COMMANDS, Command

ROOT = Path(__file__).parents[2]
ACTIONS = [action for command in COMMANDS.values() for action in actions_of(command, "shell")]

HEAVY = {
    *("typer", "rich", "pydantic", "mcp", "tree_sitter", "chardet", "numpy", "onnxruntime", "llm"),
    *("PIL", "starlette", "uvicorn", "aiohttp", "tokenizers", "huggingface_hub"),
}


@pytest.mark.parametrize("action", ACTIONS, ids=lambda action: action.title)
def test_an_action_documents_itself(action):
    doc = doc_of(action.function)
    assert doc.summary.endswith(".")
    assert set(doc.parameters) == {parameter.name for parameter in action.parameters}
    assert any(f"aidex {action.command.name}" in example for example in doc.examples)


@pytest.mark.parametrize("action", ACTIONS, ids=lambda action: action.title)
def test_examples_are_well_formed(action):
    for example in doc_of(action.function).examples:
        lexer = shlex.shlex(example, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        stages = [[]]
        for word in lexer:
            stages.append([]) if set(word) <= set("|&;<>") and word else stages[-1].append(word)
        for stage in stages:
            if stage[:1] == ["aidex"]:
                assert quick.parse(quick.normalise(stage[1:])), example


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_row_names_only_parts_that_exist(command):
    assert command.area in AREAS
    names = action_names(command.name, "shell")
    parts = {"", *names}
    for action in actions_of(command, "shell"):
        parts.update(part for each in action.parameters for part in (each.flag, f"{action.name} {each.flag}"))
    assert {*command.only, *(part for parts in command.defaults.values() for part in parts)} <= parts
    assert {*command.reads, *command.streams, *command.limits, command.bare} <= {"", *ALL, *names}
    assert "" in names or doc_of(module_of(command)).summary


def test_every_command_module_has_a_row():
    assert {path.stem for path in (ROOT / "commands").glob("[a-z]*.py")} == set(COMMANDS)


def test_a_clash_with_a_common_option_is_rejected():
    def clashing(call, *, limit: int = 1):
        return []

    with pytest.raises(TypeError, match="limit"):
        Action(Command("clashing", "code"), "", clashing, "shell")


@pytest.mark.parametrize("command", commands_on("mcp"), ids=lambda command: command.name)
def test_schemas_are_flat(command):
    schema = tools.tool(command)["inputSchema"]
    assert "project" in schema["properties"]
    for described in schema["properties"].values():
        assert set(described) <= {"type", "enum", "items", "description"}
        item = described.get("items", described)
        assert item["type"] in ("string", "integer", "number", "boolean")
        assert all(isinstance(choice, str) for choice in item.get("enum", []))


def test_loading_the_commands_loads_no_heavy_library():
    script = (
        "import json, sys\n"
        "from aidex_cli.shell import main, signatures, table\n"
        "[signatures.module_of(command) for command in table.COMMANDS.values()]\n"
        "print(json.dumps(list(sys.modules)))"
    )
    loaded = json.loads(subprocess.check_output([sys.executable, "-P", "-c", script]))
    assert not HEAVY.intersection(loaded)


def test_generated_files_are_current():
    expected = manual.generated()
    found = [*ROOT.glob("man/*"), *ROOT.glob("completions/*"), ROOT / "docs/commands.md"]
    actual = {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in found}
    assert actual == expected, "run scripts/generate"
