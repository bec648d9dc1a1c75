"""Settings, per user and per project. They live in memory.db, so nothing in a clone can change one."""

import json
import os
import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from aidex_cli.core.errors import BadInput, did_you_mean
from aidex_cli.core.identity import identify, project_id
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.project import Project

Scope = Literal["project", "user"]

_USER = ""
_MAX_CHARACTERS = 100_000
_SWITCH = dict.fromkeys(("true", "on", "yes", "1"), True) | dict.fromkeys(("false", "off", "no", "0"), False)

# Services that speak OpenAI's chat API: the address, and the variable that holds the key.
PROVIDERS = {
    "anthropic": ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    "huggingface": ("https://router.huggingface.co/v1", "HF_TOKEN"),
    "ollama": ("http://localhost:11434/v1", None),
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
}


class Setting(NamedTuple):
    """Its type is that of its default."""

    default: Any
    help: str
    # Where `config set` puts it unless told.
    scope: Scope = "user"
    # Returns the value to store, or raises ValueError saying what it must be.
    check: Callable[[Any], Any] | None = None


def _endpoint(value: str) -> str:
    if value.lower() in PROVIDERS:
        return value.lower()
    # A user name or a query could hold a key, and keys are never stored.
    if not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", value):
        raise ValueError(f"{', '.join(PROVIDERS)}, or an http(s) address with no user name or query")
    return value.rstrip("/").removesuffix("/chat/completions")


def _embedding_model(value: str) -> str:
    if not value.startswith(("/", ".", "~")) and not os.path.isabs(value):
        return value
    folder = os.path.abspath(os.path.expanduser(value))
    if not os.path.isdir(folder):
        raise ValueError("a model's name or an existing folder")
    return folder


def _timeout(value: float) -> float:
    if not 0 < value <= 3600:
        raise ValueError("more than 0 and at most 3600 seconds")
    return value


SETTINGS = {
    "embed.enabled": Setting(False, "Search by meaning too. `index --embed` sets it.", "project"),
    "embed.model": Setting(
        "Xenova/all-MiniLM-L6-v2",
        "An ONNX model on Hugging Face, the path of a folder that holds one, or llm:NAME.",
        check=_embedding_model,
    ),
    "graph.private_terms": Setting([], "Words that every export redacts, such as a client's name."),
    "graph.test_symbols": Setting(
        False, "Let `graph ingest code` take the types and functions of test files too.", "project"
    ),
    "index.exclude": Setting([], "Patterns, as in .gitignore, that the index leaves out.", "project"),
    "index.timeout": Setting(
        30.0, "Seconds that the parser may spend on one file before it is skipped.", check=_timeout
    ),
    "llm.endpoint": Setting(
        "", f"Who serves llm.model: {', '.join(PROVIDERS)} or an OpenAI-compatible address.", check=_endpoint
    ),
    "llm.model": Setting("", "The language model. The LLM layer is off until this is set."),
    "llm.send_code": Setting(
        False, "Let code, docs and memory go to llm.model or a hosted embed.model.", "project"
    ),
    "llm.send_transcripts": Setting(False, "Let agents' transcripts go to those models."),
    "llm.timeout": Setting(10.0, "Seconds that a search waits for each reply of llm.model.", check=_timeout),
}


def setting(key: str) -> Setting:
    if key not in SETTINGS:
        hint = did_you_mean(key, SETTINGS) or " `aidex config list` shows them all."
        if re.search("key|token|secret", key):
            hint = " Keys are never stored: put one in the environment, the keyring or `llm keys set`."
        # Whatever follows an equals sign may be a key.
        raise BadInput(f"There is no setting {key.partition('=')[0][:80]!r}.{hint}")
    return SETTINGS[key]


def get(key: str, project: Project | None = None) -> Any:
    """The project's value, else the user's, else the default. Writes nothing."""
    return lookup(key, project)[0]


def lookup(key: str, project: Project | None) -> tuple[Any, str]:
    """The value in force, and where it is from: project, user or default."""
    default = setting(key).default
    values = stored(key)
    if project and values.keys() - {_USER} and (owner := project_id(project)) in values:
        return values[owner], "project"
    return (values[_USER], "user") if _USER in values else (default, "default")


def stored(key: str) -> dict[str, Any]:
    """Every value that has been set, by project id. The user's is under ""."""
    db = existing_memory()
    rows = db.execute("SELECT project_id, value FROM settings WHERE key = ?", (key,)) if db else ()
    return {owner: json.loads(value) for owner, value in rows}


def put(key: str, value: Any, project: Project | None = None) -> None:
    """Set a value for one project, or with none for the user."""
    owner = identify(project).project if project else _USER
    memory().execute("INSERT OR REPLACE INTO settings VALUES (?, ?, ?)", (owner, key, json.dumps(value)))


def unset(key: str, project: Project | None = None) -> None:
    if db := existing_memory():
        owner = project_id(project) if project else _USER
        db.execute("DELETE FROM settings WHERE project_id = ? AND key = ?", (owner, key))


def parse(key: str, typed: Sequence[str]) -> Any:
    """What a user typed for `key`, as a value to store. Errors never repeat it: it could be a secret."""
    default, _, _, check = setting(key)
    try:
        if sum(map(len, typed)) > _MAX_CHARACTERS:
            raise ValueError(f"at most {_MAX_CHARACTERS:,} characters")
        value = _listed(typed) if isinstance(default, list) else _single(type(default), typed)
        return check(value) if check else value
    except ValueError as error:
        raise BadInput(f"{key} must be {error}.") from None


def _listed(typed: Sequence[str]) -> list[str]:
    if len(typed) == 1 and re.match(r'\s*\[\s*["\]]', typed[0]):
        try:
            typed = json.loads(typed[0])
        except (ValueError, RecursionError):
            raise ValueError("separate values, or one JSON list of strings") from None
    if not all(isinstance(item, str) and "\n" not in item for item in typed):
        raise ValueError("a list of single lines")
    return [item for item in dict.fromkeys(typed) if item.strip()]


def _single(kind: type, typed: Sequence[str]) -> Any:
    text = typed[0].strip() if len(typed) == 1 else ""
    if not text:
        raise ValueError("one value. `aidex config unset` clears it")
    if kind is bool:
        if text.lower() not in _SWITCH:
            raise ValueError("true or false")
        return _SWITCH[text.lower()]
    if kind is not str and not re.fullmatch(r"\d{1,15}" + r"(\.\d+)?" * (kind is float), text):
        raise ValueError("a whole number" if kind is int else "a number")
    return kind(text)
