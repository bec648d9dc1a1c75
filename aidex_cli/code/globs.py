"""Choosing a project's files by path, folder or glob."""

import os
import re
from collections.abc import Callable, Iterable, Sequence

from aidex_cli.core.errors import BadInput
from aidex_cli.core.project import Project


def is_glob(pattern: str) -> bool:
    return pattern.startswith("!") or any(special in pattern for special in "*?[{")


def check_glob(pattern: str) -> None:
    """Refuse a mistyped glob, which a matcher would take literally and match nothing with."""
    plain = re.sub(r"\\.", "x", pattern)
    classes = re.findall(r"\[[!^]?(\]?[^\]]*)\]", plain)
    outside = re.sub(r"\[[!^]?\]?[^\]]*\]", "", plain)
    backwards = any(low > high for members in classes for low, high in re.findall("(.)-(.)", members))
    if backwards or "[" in outside or outside.count("{") != outside.count("}"):
        problem = "a range runs backwards" if backwards else "a bracket or brace is not closed"
        raise BadInput(f"{pattern!r} is not a valid glob: {problem}. Escape a literal one with a backslash.")


def matcher(project: Project, pattern: str) -> Callable[[str], bool]:
    """Whether a root-relative path is the named file, lies in the named folder, or fits the glob.

    A glob or name without a slash matches at any depth, as in .gitignore.
    """
    readings = project.readings(pattern)
    literal = next((path for path in readings if os.path.lexists(os.path.join(project.root, path))), None)
    if literal is not None:
        return lambda path: path == literal or path.startswith(literal + "/") or not literal
    from wcmatch import glob

    check_glob(pattern)
    pattern = pattern.rstrip("/")
    if "/" not in pattern:
        readings = ["**/" + pattern]
    elif not readings:
        project.resolve(pattern)  # Says that it lies outside.
    # Of several readings, the first whose fixed folders exist.
    fixed = (os.path.dirname(re.split(r"[*?[{]", reading)[0]) for reading in readings)
    there = (
        reading
        for reading, folder in zip(readings, fixed, strict=True)
        if os.path.isdir(os.path.join(project.root, folder))
    )
    chosen = next(there, readings[0])
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
    return glob.compile([chosen, chosen + "/**"], flags=flags).match


def path_filter(project: Project, patterns: Sequence[str]) -> Callable[[str], bool] | None:
    """Whether a path fits any pattern and none that starts with `!`. None if there are no patterns."""
    wanted = [matcher(project, pattern) for pattern in patterns if not pattern.startswith("!")]
    unwanted = [matcher(project, pattern[1:]) for pattern in patterns if pattern.startswith("!")]

    def fits(tests: Iterable[Callable[[str], bool]], path: str) -> bool:
        return any(test(path) for test in tests)

    return (
        (lambda path: (not wanted or fits(wanted, path)) and not fits(unwanted, path)) if patterns else None
    )
