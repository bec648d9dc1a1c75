"""The table as an MCP server on standard input and output."""

import base64
import os
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import anyio
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from aidex_cli import __version__
from aidex_cli.core.errors import BadInput, explain
from aidex_cli.core.report import Reporter, reporting
from aidex_cli.shell import tools
from aidex_cli.shell.call import json_line
from aidex_cli.shell.invoke import answer, find_action
from aidex_cli.shell.table import Command


def serve(commands: Sequence[Command], folder: str) -> NoReturn:
    """Answer until the client goes. `folder` is where a call without `project` works."""
    os.chdir(folder)
    by_tool = {tools.PREFIX + command.name: command for command in commands}

    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool.model_validate(tools.tool(each)) for each in commands])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        # In a thread, so that a long index blocks neither pings nor other tools.
        return await anyio.to_thread.run_sync(
            _result, by_tool, params.name, params.arguments or {}, abandon_on_cancel=True
        )

    server: Server[Any] = Server(
        "aidex",
        version=__version__,
        instructions=tools.instructions(commands),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    server.middleware.clear()  # The default one makes a tracing span for every request.

    async def run() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)
    # The client has gone. Stores survive an abrupt end, and a call still running must not keep us alive.
    os._exit(0)


def _result(by_tool: Mapping[str, Command], name: str, given: Mapping[str, object]) -> types.CallToolResult:
    reporter = Reporter()
    content: list[types.ContentBlock] = []
    failed = False
    try:
        if name not in by_tool:
            raise BadInput(f"There is no tool {name!r}. Choose from {', '.join(by_tool)}.")
        arguments = dict(given)
        action = find_action(by_tool[name].name, arguments.pop("action", None), "mcp")
        with reporting(reporter):
            page = answer(action, arguments)
        anyio.from_thread.check_cancelled()
        page.on_delivery()
        content.append(_text([*page.lines, json_line(page.more)] if page.more else page.lines))
        if action.command.image:
            with reporting(reporter):
                content.extend(_image(record["path"]) for record in page.records)
    except Exception as error:
        problem, failed = explain(error), True
        content = [_text([json_line({"error": problem.code, "message": str(problem)})])]
    if reporter.warnings:  # What the shell would say on stderr.
        content.append(_text([json_line({"warning": warning}) for warning in reporter.warnings]))
    return types.CallToolResult(content=content, is_error=failed)


def _text(lines: Sequence[str]) -> types.TextContent:
    return types.TextContent(type="text", text="\n".join(lines).encode("utf-8", "backslashreplace").decode())


def _image(path: str) -> types.ImageContent:
    from aidex_cli.screen.pictures import for_a_model

    data, media_type = for_a_model(path)
    return types.ImageContent(type="image", data=base64.b64encode(data).decode(), mime_type=media_type)
