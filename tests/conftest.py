import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.driver import Aidex, repository

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Downloaded models outlive the scratch home, so that each is fetched once.
os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))

# Variables that would lead aidex, git or an agent's reader out of the scratch home.
_OUTSIDE = (
    "AIDEX_",
    "XDG_",
    "GIT_",
    "CLAUDE_",
    "CODEBUDDY_",
    "CODEX_",
    "WORKBUDDY_",
    "GEMINI_",
    "LLM_",
    "PYTHONDONT",
    "PYTHONUNBUFFERED",
)

_GIT_CONFIG = """\
[user]
name = test
email = test@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A scratch home folder, with AIDEX_HOME inside it."""
    folder = tmp_path / "home"
    folder.mkdir()
    (folder / ".gitconfig").write_text(_GIT_CONFIG)
    for name in [name for name in os.environ if name.startswith(_OUTSIDE)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("AIDEX_HOME", str(folder / ".aidex"))
    return folder


@pytest.fixture
def project(tmp_path):
    """An empty git repository."""
    return repository(tmp_path / "shop")


@pytest.fixture
def aidex(project):
    return Aidex(project)


@pytest.fixture
def mcp(aidex):
    with aidex.mcp() as client:
        yield client
