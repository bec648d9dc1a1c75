"""Invented conversations, written as each agent writes them. The tests use these too."""

import json
import os
import re
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

MARCH = datetime(2025, 3, 10, 9, tzinfo=UTC).timestamp()


def use_home(home: Path) -> None:
    """Make aidex look for every agent's transcripts in `home`, and nowhere else."""
    os.environ["HOME"] = os.environ["USERPROFILE"] = str(home)
    for name in [
        name for name in os.environ if name.startswith(("CLAUDE_", "CODEX_", "GEMINI_")) or "BUDDY_" in name
    ]:
        del os.environ[name]


class Log:
    """A transcript that is appended to. `say` alternates between the user and the agent."""

    path: Path
    source: str

    def __init__(self, folder: Path | str, time: float, id: str | None) -> None:
        self.folder, self.time = str(folder), time
        self.id = id or str(uuid.uuid4())
        self.last: str | None = None

    def say(self, *texts: str) -> Any:
        return self.write(*(self.turn(("user", "assistant")[at % 2], text) for at, text in enumerate(texts)))

    def write(self, *records: object) -> Any:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            file.writelines(
                json.dumps(each, ensure_ascii=False, separators=(",", ":")) + "\n" for each in records
            )
        return self

    def turn(self, role: str, content: Any, **fields: Any) -> dict[str, Any]:
        raise NotImplementedError

    def tool(self, output: str) -> list[dict[str, Any]]:
        """A tool's call and its result."""
        raise NotImplementedError

    def _now(self) -> str:
        self.time += 1
        return datetime.fromtimestamp(self.time, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")

    def _link(self, own: str, parent: str) -> dict[str, Any]:
        before, self.last = self.last, str(uuid.uuid4())
        return {parent: before, own: self.last}


class Claude(Log):
    def __init__(self, home: Path, folder: Path | str, time: float = MARCH, id: str | None = None) -> None:
        super().__init__(folder, time, id)
        self.source = self.id
        self.path = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", self.folder) / f"{self.id}.jsonl"

    def turn(self, role: str, content: Any, **fields: Any) -> dict[str, Any]:
        message = {"role": role, "content": content}
        if role == "assistant":
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            usage = {"input_tokens": 12, "cache_read_input_tokens": 20480, "output_tokens": 96}
            message |= {"model": "claude-sonnet-4-5", "content": blocks, "usage": usage}
        place = {"cwd": self.folder, "sessionId": self.id, "version": "2.1.0", "gitBranch": "main"}
        links = self._link("uuid", "parentUuid")
        return {
            **links,
            "isSidechain": False,
            **place,
            "type": role,
            "message": message,
            "timestamp": self._now(),
            **fields,
        }

    def tool(self, output: str) -> list[dict[str, Any]]:
        call = {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"command": "make test"}}
        result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": output}
        return [self.turn("assistant", [call]), self.turn("user", [result], toolUseResult={"stdout": output})]


class Codex(Log):
    def __init__(self, home: Path, folder: Path | str, time: float = MARCH, id: str | None = None) -> None:
        super().__init__(folder, time, id)
        self.source = f"codex:{self.id}"
        name = datetime.fromtimestamp(time, UTC).strftime("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S-")
        self.path = home / ".codex/sessions" / f"{name}{self.id}.jsonl"
        self.write(
            self.line("session_meta", id=self.id, cwd=self.folder, source="cli", git={"branch": "main"}),
            self.turn("developer", "<permissions instructions>Sandboxed.</permissions instructions>"),
            self.turn(
                "user", "# AGENTS.md instructions for here\n\n<INSTRUCTIONS>\nUse tabs.\n</INSTRUCTIONS>"
            ),
            self.turn("user", f"<environment_context>\n  <cwd>{self.folder}</cwd>\n</environment_context>"),
            self.line("turn_context", cwd=self.folder, model="gpt-5-codex"),
        )

    def line(self, kind: str, **payload: Any) -> dict[str, Any]:
        return {"timestamp": self._now(), "type": kind, "payload": payload}

    def turn(self, role: str, content: Any, **fields: Any) -> dict[str, Any]:
        block = {"type": "output_text" if role == "assistant" else "input_text", "text": content}
        return self.line("response_item", type="message", role=role, content=[block])

    def tool(self, output: str) -> list[dict[str, Any]]:
        return [
            self.line("response_item", type="function_call", name="shell", arguments="{}", call_id="c"),
            self.line("response_item", type="function_call_output", call_id="c", output=output),
            self.line("event_msg", type="exec_command_end", call_id="c", aggregated_output=output),
        ]


class Gemini(Log):
    def __init__(self, home: Path, folder: Path | str, time: float = MARCH, id: str | None = None) -> None:
        super().__init__(folder, time, id)
        self.source = f"gemini:{self.id}"
        project = home / ".gemini/tmp" / Path(folder).name.lower()
        self.path = project / f"chats/session-2025-03-10T09-00-{self.id[:8]}.jsonl"
        self.write({"sessionId": self.id, "projectHash": "0" * 64, "startTime": self._now(), "kind": "main"})
        (project / ".project_root").write_text(self.folder, "utf-8")

    def turn(self, role: str, content: Any, **fields: Any) -> dict[str, Any]:
        self.last = str(uuid.uuid4())
        said = {"type": "gemini", "content": content, "model": "gemini-2.5-pro"}
        if role == "user":
            said = {"type": "user", "content": [{"text": content}]}
        return {"id": self.last, "timestamp": self._now(), **said, **fields}

    def tool(self, output: str) -> list[dict[str, Any]]:
        call = {"id": "c", "name": "run_shell_command", "result": [{"text": output}], "resultDisplay": output}
        return [self.turn("assistant", "", toolCalls=[call]), {"$set": {"lastUpdated": self._now()}}]


class CodeBuddy(Log):
    NAME = "codebuddy"

    def __init__(self, home: Path, folder: Path | str, time: float = MARCH, id: str | None = None) -> None:
        super().__init__(folder, time, id)
        self.source = f"{self.NAME}:{self.id}"
        self.path = home / f".{self.NAME}/projects" / Path(folder).name / f"{self.id}.jsonl"

    def item(self, kind: str, **fields: Any) -> dict[str, Any]:
        self.time += 1
        place = {"timestamp": int(self.time * 1000), "sessionId": self.id, "cwd": self.folder}
        return {**self._link("id", "parentId"), "type": kind, **place, **fields}

    def turn(self, role: str, content: Any, **fields: Any) -> dict[str, Any]:
        block = {"type": "output_text", "text": content}
        if role == "user":
            wrapped = f"<system-reminder>Use tabs.</system-reminder>\n<user_query>{content}</user_query>"
            block = {"type": "input_text", "text": wrapped}
        return self.item("message", role=role, content=[block], providerData={"model": "glm-4.6", **fields})

    def tool(self, output: str) -> list[dict[str, Any]]:
        result = {
            "output": {"type": "text", "text": output},
            "providerData": {"toolResult": {"content": output}},
        }
        return [self.item("function_call", name="Bash"), self.item("function_call_result", **result)]


class WorkBuddy(CodeBuddy):
    NAME = "workbuddy"


WRITERS = (Claude, Codex, Gemini, CodeBuddy, WorkBuddy)
