"""Compare `aidex sig` with Universal Ctags on checkouts: python -m benchmarks.ctags [--list] CHECKOUT..."""

import argparse
import json
import re
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from aidex_cli.code.kinds import TYPES
from aidex_cli.code.languages import language_of
from benchmarks.harness import run, scratch

OUR_KINDS = TYPES | {"function", "method"}

# What Ctags calls types, functions and methods, over all of its languages.
THEIR_KINDS = {
    *("class", "struct", "union", "enum", "interface", "trait", "protocol", "annotation", "object"),
    *("type", "typedef", "typealias", "talias", "alias", "table", "view"),
    *("function", "func", "prototype", "generator", "procedure"),
    *("method", "singletonMethod", "methodSpec", "getter", "setter"),
}

# What the line of a tag must hold to be a definition, by Ctags' language and kind.
REAL_LINES = {
    ("JavaScript", "class"): r"\b(class|function)\b|=>",  # Else a variable that holds an object.
    ("TypeScript", "alias"): r"\btype NAME\s*(=|<|\$/)",  # Else an import.
    ("PHP", "alias"): r"\bclass_alias\b",  # Else a `use` line.
    ("Lua", "function"): r"\bfunction\s+NAME|NAME\s*=\s*(.* or )?function\b",  # Else any line with the word.
    ("Haskell", "function"): r"^/\^(?!pattern )",  # Else the keyword.
    ("C#", "typedef"): r"^(?!.*\busing )",  # Else an import.
    ("C#", "class"): r"\bclass NAME\b",  # Else the `T` of `where T :`.
    ("Kotlin", "method"): r"\bfun\b[^={]*[ .`]NAME`?\s*\(",  # Else the variable of a loop or a lambda.
    ("Kotlin", "object"): "NAME",  # Else an unnamed companion.
    ("ObjectiveC", "interface"): r"@interface \w++(?!\s*\()",  # Else a category.
    ("ObjectiveC", "typedef"): r"^(?!.*\(\\?\^)",  # Else the last parameter of a block type.
}

# A function with such a name is the use of a macro.
MACRO = r"[A-Z0-9]*_([A-Z0-9_]*|\w*_)|TEST|BENCHMARK|offsetof"

# For some languages Ctags gives the line on which a definition starts, and aidex that of its name.
NEARBY_LINES = 4


class Tag(NamedTuple):
    path: str
    line: int
    name: str
    kind: str
    end_line: int = 0


def comparable(name: str) -> str:
    """Without the spaces, quotes, qualifiers and later selector parts that only one of the two keeps."""
    is_operator = re.match(r"operator\b", name)
    name = re.sub(r'[\s`]|\["|"\]', "", name)
    if is_operator:
        return name if re.match(r"operator\W", name) else "operator"
    last = re.split(r"\.|::", name)[-1]
    return (last.partition(":")[0] if last.endswith(":") else last.rpartition(":")[2]).rstrip("?!=") or name


def is_real(tag: dict[str, str]) -> bool:
    """False for what has no name, and for what Ctags often takes for a definition."""
    name = tag["name"]
    in_c = tag["language"] in ("C", "C++", "CUDA") and tag["kind"] in ("function", "prototype")
    if name.startswith(("__anon", "<")) or (
        (in_c or tag["language"] == "ObjectiveC") and re.fullmatch(MACRO, name)
    ):
        return False
    needed = REAL_LINES.get((tag["language"], tag["kind"]))
    return not needed or bool(re.search(needed.replace("NAME", re.escape(name)), tag["pattern"]))


def theirs(checkout: Path, paths: list[str]) -> Iterator[Tag]:
    options = ("--output-format=json", "--fields=NFnKPl", "--extras=-{anonymous}", "--sort=no", "-f", "-")
    kinds = ("--kinds-C=+p", "--kinds-C++=+p", "--pattern-length-limit=0")
    keywords = f"--options={Path(__file__).with_name('keywords.ctags')}"
    listed = "\n".join(paths).encode()
    for line in run("ctags", keywords, *options, *kinds, "-L", "-", cwd=checkout, stdin=listed).splitlines():
        tag = json.loads(line)
        if tag.get("kind") in THEIR_KINDS and "name" in tag and is_real(tag):
            yield Tag(tag["path"], tag["line"], tag["name"], tag["kind"])


def ours(checkout: Path) -> Iterator[Tag]:
    for line in run(Path(sys.executable).with_name("aidex"), "sig", "--project", checkout).splitlines():
        record = json.loads(line)
        yield Tag(record["path"], record["line"], record["name"], record["kind"], record["end_line"])


def is_at(tag: Tag, line: int, distance: int | None) -> bool:
    """With no distance, anywhere in the definition: Ctags puts some methods at the end of their heads."""
    return tag.line <= line <= tag.end_line if distance is None else abs(tag.line - line) == distance


def differences(expected: list[Tag], found: list[Tag]) -> tuple[list[Tag], list[Tag]]:
    """What only Ctags finds, and what only aidex does. A definition answers for one tag, the nearest."""
    left: defaultdict[tuple[str, str], list[Tag]] = defaultdict(list)
    for tag in found:
        left[tag.path, comparable(tag.name)].append(tag)
    for distance in (*range(NEARBY_LINES + 1), None):
        missed = []
        for tag in expected:
            named = left[tag.path, comparable(tag.name)]
            if match := next((each for each in named if is_at(each, tag.line, distance)), None):
                named.remove(match)
            else:
                missed.append(tag)
        expected = missed
    return expected, sorted(tag for tags in left.values() for tag in tags if tag.kind in OUR_KINDS)


def compare(checkout: Path, name: str, listing: bool) -> None:
    regular = (path for path in sorted(checkout.rglob("*")) if path.is_file() and not path.is_symlink())
    files = (str(path.relative_to(checkout)) for path in regular)
    # Ctags lists `a.f = function f` twice.
    tags = theirs(checkout, [path for path in files if language_of(path)])
    expected = list({tag[:3]: tag for tag in tags}.values())
    missed, extra = differences(expected, list(ours(checkout)))
    totals, misses, extras = (
        Counter(language_of(tag.path) for tag in each) for each in (expected, missed, extra)
    )
    for language, total in totals.most_common():
        share = 1 - misses[language] / total
        print(f"| {language} | {name} | {total} | {share:.1%} | {misses[language]} | {extras[language]} |")
    if listing:
        for label, tags in (("ctags", missed), ("aidex", extra)):
            for tag in tags:
                if totals[language_of(tag.path)]:
                    lines = (checkout / tag.path).read_bytes().split(b"\n")
                    source = b"".join(lines[tag.line - 1 : tag.line]).decode(errors="replace").strip()
                    print(f"only {label}: {tag.path}:{tag.line}: {tag.kind} {tag.name}: {source[:120]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--list", action="store_true", help="print every difference with its source line")
    arguments = parser.parse_args()
    print("| Language | Repository | Ctags finds | aidex finds too | Only Ctags | Only aidex |")
    print("| --- | --- | --- | --- | --- | --- |")
    for original in arguments.checkouts:
        with scratch() as folder:
            # Without its ignore files, so that both read the same files.
            left_out = shutil.ignore_patterns(".git", ".aidex", ".gitignore")
            checkout = shutil.copytree(original, folder / "checkout", symlinks=True, ignore=left_out)
            compare(checkout, original.resolve().name, arguments.list)


if __name__ == "__main__":
    main()
