"""The command table as the page calls it."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping

from anyio import to_thread

from aidex_cli.code.projects import registry
from aidex_cli.core.errors import BadInput, explain
from aidex_cli.core.report import Reporter, reporting
from aidex_cli.shell.call import json_line
from aidex_cli.shell.invoke import answer, find_action

_PROGRESS_SECONDS = 0.1


class _Progress(Reporter):
    """Keeps only the latest step, so that nothing queues for a slow browser."""

    latest: tuple[str, int, int] | None = None

    def progress(self, label: str, done: int, total: int) -> None:
        self.latest = label, done, total


async def reply(title: str, arguments: Mapping[str, object]) -> AsyncIterator[bytes]:
    """JSON lines: any number of `progress`, and then one with `records` or `error`."""
    reporter, sent = _Progress(), None
    work = asyncio.ensure_future(to_thread.run_sync(_run, title, arguments, reporter, abandon_on_cancel=True))
    while not (await asyncio.wait([work], timeout=_PROGRESS_SECONDS))[0]:
        if (step := reporter.latest) != sent:
            sent = step
            yield encoded(json_line({"progress": step}))
    line, on_delivery = work.result()
    yield encoded(line)
    if on_delivery:
        await to_thread.run_sync(on_delivery)


def encoded(line: str) -> bytes:
    return line.encode("utf-8", "backslashreplace") + b"\n"


def _run(
    title: str, arguments: Mapping[str, object], reporter: Reporter
) -> tuple[str, Callable[[], object] | None]:
    name, _, action = title.partition(" ")
    try:
        _check_listed(arguments.get("project"))
        with reporting(reporter):
            page = answer(find_action(name, action, "viewer"), arguments)
    except Exception as error:
        problem = explain(error)
        return json_line({"error": problem.code, "message": str(problem)}), None
    rest = json_line({"warnings": reporter.warnings, **(page.more or {})})
    return f'{{"records":[{",".join(page.lines)}],{rest[1:]}', page.on_delivery


def _check_listed(root: object) -> None:
    """The project comes from the page's address, and a link from elsewhere must not open just any folder."""
    if root is not None and all(entry.root != root for entry in registry.entries()):
        raise BadInput(f"{root} is not a listed project. Add it with the project switcher.")
