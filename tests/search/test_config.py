"""`aidex config`."""

import re
from pathlib import Path

import pytest

from aidex_cli.core.config import SETTINGS
from tests.driver import repository


def test_a_project_overrides_the_user_who_overrides_the_default(aidex, tmp_path):
    other = repository(tmp_path / "other")

    def timeout(cwd=None):
        record = aidex("config", "get", "llm.timeout", cwd=cwd).record
        return record["value"], record["scope"]

    assert timeout() == (10, "default")
    aidex("config", "set", "llm.timeout", "2.5", "--scope", "project")
    assert aidex("config", "set", "llm.timeout", "5").warnings
    assert (timeout(), timeout(other)) == ((2.5, "project"), (5, "user"))
    assert aidex("config", "unset", "llm.timeout").record["value"] == 5
    assert aidex("config", "unset", "llm.timeout").record["scope"] == "default"


def test_consent_is_for_one_project_unless_asked(aidex, tmp_path, home):
    assert aidex("config", "set", "llm.send_code", "ON").record == {
        "key": "llm.send_code",
        "value": True,
        "scope": "project",
    }
    assert (
        aidex("config", "get", "llm.send_code", cwd=repository(tmp_path / "other")).record["value"] is False
    )
    assert "--scope user" in aidex("config", "set", "llm.send_code", "true", cwd=home, status=2).error


@pytest.mark.parametrize("typed", [["[ab]*.py", "a,b/"], ['["[ab]*.py", "a,b/"]']])
def test_a_list_is_several_values_or_json(aidex, typed):
    assert aidex("config", "set", "index.exclude", *typed).record["value"] == ["[ab]*.py", "a,b/"]


def test_reading_leaves_no_trace(aidex, home):
    assert aidex("config").column("key") == sorted(SETTINGS)
    assert not (home / ".aidex").exists()


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("llm.modle", "x", "Did you mean llm.model"),
        ("llm.api_key", "s3cret", "never stored"),
        ("llm.send_code", "maybe", "true or false"),
        ("llm.timeout", "0", "more than 0"),
        ("llm.timeout", "nan", "a number"),
        ("llm.endpoint", "https://me:s3cret@example.com/v1", "no user name"),
        ("llm.endpoint", "example.com", "http(s) address"),
        ("llm.model", " ", "unset"),
        ("embed.model", "./missing", "existing folder"),
        ("index.exclude", '["a", 1]', "list of single lines"),
    ],
)
def test_a_bad_value_is_refused_and_not_repeated(aidex, home, key, value, cause):
    message = aidex("config", "set", key, value, status=2).error
    assert cause in message
    assert "s3cret" not in message
    assert not (home / ".aidex").exists()


def test_agents_cannot_change_settings(mcp):
    assert "aidex_config" not in mcp.tools()


def test_every_setting_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    assert re.findall(r"^\| `([a-z]+\.[a-z_]+)` \| .* \| (user|project) \|", manual, re.MULTILINE) == [
        (key, setting.scope) for key, setting in sorted(SETTINGS.items())
    ]
