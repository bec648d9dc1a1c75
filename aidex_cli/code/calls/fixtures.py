"""What pytest runs for a test without the test calling it."""

import re
from collections.abc import Iterator

from aidex_cli.code.calls.codebase import Codebase, Definition, File
from aidex_cli.code.calls.receivers import columns
from aidex_cli.code.calls.uses import Use

_SHARED = "conftest.py"


def requests(codebase: Codebase, function: Definition) -> Iterator[Use]:
    """Where a function is asked for, if it is a fixture: by a parameter, by a mark, or by every test."""
    home = function.file
    if home.dialect.family != "python":
        return
    decorators = " ".join(map(home.text, range(function.start_line, function.line)))
    if not re.search(r"@[\w.]*fixture\b", decorators):
        return
    if re.search(r"autouse\s*=\s*True", decorators):
        yield from (Use(file, 0, function.name, function, certain=True) for file in served_by(codebase, home))
        return
    renamed = re.search(r"""\bname\s*=\s*["'](\w+)""", decorators)
    name = renamed[1] if renamed else function.name
    for file in dict.fromkeys((*codebase.using(name), *codebase.using("usefixtures"))):
        if file.dialect.family != "python":
            continue
        # One that is not in reach may come as a plugin, and one that is may be replaced by the file's own.
        certain = file is home or (_serves(home, file) and not file.defined(name, name))
        if not certain and (_is_shared(home) or home.path.rpartition("/")[2].startswith("test_")):
            continue
        for line, _ in file.places(name):
            user = next(iter(file.around(line)), None)
            if user and columns(user.signature.removeprefix("async ").removeprefix(f"def {user.name}"), name):
                yield Use(file, line, name, function, certain)
        for line, _ in file.places("usefixtures"):
            if columns(file.text(line), name):
                yield Use(file, line, name, function, certain)


def served_by(codebase: Codebase, home: File) -> list[File]:
    """The test files for which pytest loads `home`."""
    tests = (
        codebase.files("('/' || path GLOB '*/test_*.py' OR path GLOB '*_test.py')")
        if _is_shared(home)
        else ()
    )
    return [file for file in tests if _serves(home, file)]


def _is_shared(file: File) -> bool:
    return file.path.rpartition("/")[2] == _SHARED


def _serves(home: File, file: File) -> bool:
    return _is_shared(home) and file.path.startswith(home.path.removesuffix(_SHARED))
