"""The generated completions and man pages, in the programs that read them."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.driver import AIDEX

ROOT = Path(__file__).parents[2]


def run(*words):
    environment = {**os.environ, "PATH": f"{Path(AIDEX).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(words, capture_output=True, text=True, env=environment, cwd=ROOT)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def bash(line):
    words = f"COMP_WORDS=({line}); COMP_CWORD={line.count(' ')}"
    complete = '$(complete -p aidex | sed "s/.*-F \\([^ ]*\\).*/\\1/") aidex; echo "${COMPREPLY[@]}"'
    return run("bash", "-c", f"source completions/aidex.bash; {words}; {complete}")


def fish(line):
    return run("fish", "--no-config", "-c", f"source completions/aidex.fish; complete -C '{line}'")


def zsh(line):
    # Outside a line editor there is no completion system, so its entry point prints what it is given.
    stand_in = 'compdef() {}; _arguments() { print -r -- "$@" }'
    words = f"words=({line}); CURRENT={line.count(' ') + 1}"
    return run("zsh", "-fc", f"{stand_in}; fpath=(completions $fpath); autoload _aidex; {words}; _aidex")


@pytest.mark.parametrize("shell", [bash, fish, zsh])
@pytest.mark.parametrize(
    ("line", "offered"),
    [("aidex que", "query"), ("aidex query --ro", "--role"), ("aidex query --mode st", "starts_with")],
)
def test_completion(shell, line, offered):
    assert offered in shell(line)


def test_man_pages_render_without_warnings():
    for page in (ROOT / "man").iterdir():
        assert "aidex" in run("man", "--warnings", "--local-file", page)
    assert "--ignore-case" in run("man", "--local-file", "man/aidex-query.1")
