"""Taking a conversation up again, in its own agent and folder."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from typing import NoReturn

from aidex_cli.core.errors import BadInput, NotFound, Unavailable
from aidex_cli.transcripts.agents import AGENTS
from aidex_cli.transcripts.summaries import Transcript

# Where windows open when aidex is run outside tmux.
SESSION = "aidex"


def command(transcript: Transcript) -> str | None:
    """A line to paste into this system's shell. None if there is no way to write one safely."""
    if transcript.id.startswith("-") or not transcript.id.isprintable():
        return None
    program = AGENTS[transcript.agent].resume
    words = [*program, transcript.id] if program else []
    folder = transcript.folder if os.path.isabs(transcript.folder) else ""
    if os.name == "nt":
        # Quotes do not stop cmd.exe from expanding these.
        if re.search(r'[%!"\r\n]', folder) or not re.fullmatch(r"[\w.-]+", transcript.id):
            return None
        steps = [folder and f'cd /d "{folder}"', " ".join(words)]
    else:
        steps = [folder and shlex.join(("cd", folder)), shlex.join(words)]
    return " && ".join(filter(None, steps)) or None


def here(transcript: Transcript) -> NoReturn:
    """Give this process, and so the terminal, to the agent."""
    words = arguments(transcript)
    os.chdir(transcript.folder)
    os.environ["PWD"] = transcript.folder
    if os.name == "nt":  # There `exec` starts another process and returns to the prompt.
        sys.exit(subprocess.call(words))
    if not os.isatty(0):  # The id may have come through a pipe, and the agent needs the keyboard.
        with suppress(OSError):
            os.dup2(os.open("/dev/tty", os.O_RDWR), 0)
    os.execv(words[0], words)


def in_tmux(transcript: Transcript) -> str:
    """Open a window and return its address."""
    agent = AGENTS[transcript.agent]
    # The server may have been started with another environment.
    kept = [f"{name}={os.environ[name]}" for name in ("PATH", agent.variable) if name in os.environ]
    # tmux runs `#(...)` in its own folder option, so a shell changes the folder, from quoted words.
    script = (
        f"cd {shlex.quote(transcript.folder)} && exec {shlex.join(('env', *kept, *arguments(transcript)))}"
    )
    if not shutil.which("tmux"):
        raise Unavailable("tmux is not installed. Install it, or leave out --tmux.")
    if os.environ.get("TMUX"):
        opening = ["new-window"]
    elif _tmux("has-session", "-t", f"={SESSION}").returncode == 0:
        opening = ["new-window", "-t", f"={SESSION}:"]
    else:
        opening = ["new-session", "-d", "-s", SESSION]
    name = f"{agent.name}-{re.sub('[^A-Za-z0-9]', '', transcript.id)[:8]}"
    done = _tmux(*opening, "-n", name, "-P", "-F", "#{session_name}:#{window_index}", "sh", "-c", script)
    if done.returncode:
        raise Unavailable(f"tmux could not open a window: {' '.join(done.stderr.split())}.")
    return done.stdout.strip()


def arguments(transcript: Transcript) -> list[str]:
    """The agent's command line, once all that it needs is known to be there."""
    agent = AGENTS[transcript.agent]
    if not agent.resume:
        raise Unavailable(f"{agent.name} has no command line. Open {transcript.title!r} in its application.")
    if command(transcript) is None:
        raise BadInput(f"{transcript.id!r} cannot be passed to {agent.name} safely. Resume it from there.")
    if not os.path.isabs(transcript.folder) or not os.path.isdir(transcript.folder):
        raise NotFound(
            f"Its folder, {transcript.folder or 'which was not recorded'}, is not on this machine. "
            "Create it again, or see the command with --print."
        )
    program = shutil.which(agent.resume[0])
    if program is None:
        raise Unavailable(f"{agent.resume[0]} is not on PATH. Install it, or see the command with --print.")
    return [os.path.abspath(program), *agent.resume[1:], transcript.id]


def _tmux(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["tmux", *words], stdin=subprocess.DEVNULL, capture_output=True, text=True)
