"""How each language finds what a name means. One that is not listed gets the defaults.

In a pattern, `§` stands for the name in question, and the first group that matches is a type.
"""

import builtins
from typing import Literal, NamedTuple

_TYPE = r"\\?([^\W\d]\w*(?:(?:\.|::|\\)\w+)*)"
# Neither part of a longer type, nor one of several in a union.
_WHOLE = r"(?![\w\[(]|\.\w|(?: \| (?:None|null|undefined))* \| (?!(?:None|null|undefined)\b))"
# `x: T`, `T x`, `x T`, and what a function gives: `-> T`, `): T`.
_COLON = rf"""§[?!]?\s*:\s*(?:[&*?"']|(?<=')[a-z] |(?:mut|dyn|impl|const|inout|some|any) )*{_TYPE}{_WHOLE}"""
_BEFORE = (
    r"(?<![\w.>])(?!(?:return|new|else|await|throw|case|in|is|as|of|out|ref|yield|delete|var|auto|final|const)\b)"
    rf"{_TYPE}(?:<[^()=;]*>)?\??(?: +[*&]*|[*&]+ )\$?§\s*(?:[;,):({{]|=[^=]|in\b|$)"
)
_AFTER = rf"(?:\bvar |[(,] ?)§(?:, \w+)* \*?{_TYPE}"
_ARROW = rf"""\) (?:async |throws )*-> [&"']?{_TYPE}{_WHOLE}"""
_COLON_RESULT = rf"\)\s*: \??{_TYPE}(?:<[^()]*>)?\??$"

_KEYWORD_BINDS = r"\b(?:let|var|val|const|auto|local|final|for|catch)\b[^=:;]*§(?![.(])|^\s*\$?§\s*=[^=]"
_LAMBDA = r"|§[\w\s,]*\)?\s*=>"
_SCRIPT_PARAMETER = r"\((?:[^()]*[,{\[])?\s*(?:\.\.\.)?§(?=\s*[,:=?})\]])"
_ARROW_LAMBDA = r"|§[\w\s,]*\)?\s*->"
_BARS = r"|\|[\w\s,&()]*§[\w\s,&():]*\|"


class Dialect(NamedTuple):
    # Languages of one family can call each other.
    family: str = ""
    separators: tuple[str, ...] = (".",)
    # The one of them that, after a value, never leads to a top-level name.
    member_separator: str = ""
    comment: str = "//"
    # Words for the object or type that a method is on, and for its supertypes.
    selves: tuple[str, ...] = ("this",)
    supers: tuple[str, ...] = ("super",)
    # The signature of a nested function in which those words no longer mean the type around it.
    own_self: str = ""
    builtins: frozenset[str] = frozenset()
    # Whether a bare name in a method can be a member of its type.
    implicit_self: bool = False
    # Whether a type can get members outside its own definition.
    open_types: bool = False
    # Methods that run when their type is called, besides one named like it; the member that means calling it.
    constructors: tuple[str, ...] = ()
    maker: str = ""
    # How the names of tests and their files start, where the runner goes by that.
    test_names: str = ""

    # A line that makes `§` a local variable, a declaration of its type, and a function's result.
    binds: str = _KEYWORD_BINDS
    declares: str = ""
    returns: str = ""
    # A signature, from its first bracket on, in which `§` is a parameter.
    parameter: str = r"[(,{]\s*(?:[*&.$]|\w+ )*§\s*[,):=?}]"
    # Whether a variable keeps the type that it was declared with.
    typed: bool = True
    # How a line starts that declares `§` for its block, where unnamed functions hold much of the code.
    block_variable: str = ""

    # Whose top-level names a file sees without importing them, which is also what an import names.
    unit: Literal["file", "folder", "namespace", "project"] = "file"
    # What importing a module without an alias brings: its first or last word, or all that it holds.
    plain_import: Literal["first", "last", "all", "nothing"] = "nothing"
    # How an import starts that also brings all, where others do not.
    opening: tuple[str, ...] = ()
    # Substitutions that turn a module's name into a path. It may start `./` (the file's folder),
    # `%` (the file's own module) or `^` (the nearest folder with one of `roots`).
    to_path: tuple[tuple[str, str], ...] = ()
    roots: tuple[str, ...] = ()
    # How a line starts that makes a name the module's value, and what stands between two names of one export.
    default_exports: tuple[str, ...] = ()
    renamed: str = ""
    # Words that start a module's name anywhere in the code.
    anchors: tuple[str, ...] = ()
    # What a module's path lacks to be a file. One with a slash stands for its folder.
    endings: tuple[str, ...] = ("",)
    # A file that names a package, a pattern for the name, and the subfolders that may hold its modules.
    manifest: tuple[str, str, tuple[str, ...]] | None = None
    # Whether a module that is not found is surely not the project's. Elsewhere, build tools add aliases.
    plain_paths: bool = False


_PYTHON = Dialect(
    comment="#",
    selves=("self", "cls"),
    builtins=frozenset(dir(builtins)) - {"_"},
    test_names="test",
    constructors=("__init__", "__new__", "__post_init__"),
    binds=r"^\s*[\w\s,*()\[\]]*§[\w\s,*()\[\]]*(?::[^=]+)?(?<![=!<>]) = |^\s*§=.*[^,]$"
    r"|\bfor [\w\s,*()]*§[\w\s,*()]* in\b|\bas \(?§|§ :=|\blambda\b[^:]*§|^\s*case\b.*§(?![(=])",
    declares=_COLON,
    returns=_ARROW,
    typed=False,
    plain_import="first",
    to_path=((r"(?<=\w)\.", "/"), (r"^\.", "@"), (r"\.", "../"), ("^@", "./")),
    endings=(".py", "/__init__.py", ".pyi", "/__init__.pyi"),
    plain_paths=True,
)
_SCRIPT_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts")
_SCRIPT = Dialect(
    "script",
    own_self=r"\bfunction\b|^(?:async |get |set )?\*?[\w$]+\(",
    constructors=("constructor",),
    binds=_KEYWORD_BINDS + _LAMBDA + r"|\(§: .*=>|\b(?:const|let|var) [{\[][^=]*§[^=]*[}\]]"
    rf"|\bfunction\b[^(]*{_SCRIPT_PARAMETER}|{_SCRIPT_PARAMETER}[^()]*\)(?:: [^=()]+)?\s*=>",
    block_variable=r"\s+(?:const|let|var) ",
    declares=_COLON,
    returns=_COLON_RESULT,
    typed=False,
    to_path=((r"\.[cm]?[jt]sx?$", ""), (r"^[@~#]/|^\$(?=lib)", "/")),
    default_exports=("export default ", "module.exports = ", "export = "),
    renamed=" as ",
    endings=(*_SCRIPT_ENDINGS, "", *("/index" + ending for ending in _SCRIPT_ENDINGS)),
    manifest=("package.json", r'"name"\s*:\s*"([^"]+)"', ("src", "", "lib")),
)
_TYPE_FIRST = Dialect(
    implicit_self=True,
    declares=_BEFORE,
    returns=_BEFORE,
    unit="namespace",
    parameter=r"[\w>\]*&?.] ?§ ?[,)=\[]",
)
_JAVA = _TYPE_FIRST._replace(
    family="jvm", separators=(".", "::"), binds=_KEYWORD_BINDS + _ARROW_LAMBDA + "|" + _BEFORE
)
_KOTLIN = _JAVA._replace(
    open_types=True,
    constructors=("constructor", "this"),
    binds=_KEYWORD_BINDS + _ARROW_LAMBDA + _LAMBDA,
    declares=_COLON,
    returns=_COLON_RESULT,
    parameter="§:",
)
_C = _TYPE_FIRST._replace(
    family="c",
    separators=(".", "->", "::"),
    open_types=True,
    binds=_KEYWORD_BINDS + "|" + _BEFORE + r"|\(\*§\)",
    unit="project",
)
_GLOBAL = Dialect(comment="#", selves=(), supers=(), unit="project")

DIALECTS = {
    "python": _PYTHON,
    **dict.fromkeys(("javascript", "typescript", "tsx", "astro", "vue", "svelte"), _SCRIPT),
    **dict.fromkeys(("c", "cpp"), _C),
    "objc": _C._replace(selves=("self",), implicit_self=False, separators=(".", "->")),
    "java": _JAVA,
    "kotlin": _KOTLIN,
    "scala": _KOTLIN,
    "csharp": _TYPE_FIRST._replace(
        supers=("base",), open_types=True, binds=_KEYWORD_BINDS + _LAMBDA + "|" + _BEFORE, plain_import="all"
    ),
    "php": Dialect(
        separators=("->", "::", "\\"),
        selves=("$this", "self", "static"),
        supers=("parent",),
        constructors=("__construct",),
        binds=r"\$§\s*=[^=>]|\bas .*\$§|\b(?:function|fn|catch)\s*\([^)]*\$§",
        declares=_BEFORE,
        returns=_COLON_RESULT,
        typed=False,
        unit="namespace",
        plain_import="last",
    ),
    "go": Dialect(
        member_separator=".",
        selves=(),
        supers=(),
        open_types=True,
        binds=r"\bvar [\w, ]*§|§[\w\s,]*:=|\bfunc ?\([^)]*§[ ,]",
        declares=_AFTER,
        parameter=r"[(,] ?§(?:, \w+)* ",
        returns=rf"\) (?:\((?:\w+ )?)?\*?{_TYPE}(?:(?:, [^()]*)?\))?$",
        unit="folder",
        plain_import="last",
        manifest=("go.mod", r"(?m)^module\s+(\S+)", ("",)),
        plain_paths=True,
    ),
    "rust": Dialect(
        separators=(".", "::"),
        member_separator=".",
        selves=("self", "Self"),
        supers=(),
        open_types=True,
        binds=r"\b(?:let|for)\b[^=:;]*§(?![.(:]\S)|§[\w\s,]*\)+\s*=>" + _BARS,
        declares=_COLON,
        returns=_ARROW,
        plain_import="last",
        to_path=(
            ("::", "/"),
            (r"^crate\b", "^"),
            (r"^self\b", "%"),
            (r"^super\b", "%/.."),
            (r"\bsuper\b", ".."),
        ),
        roots=("lib.rs", "main.rs"),
        anchors=("crate", "super"),
        endings=(".rs", "/mod.rs", "/lib.rs", "/main.rs"),
        manifest=("Cargo.toml", r'(?m)^name\s*=\s*"([^"]+)"', ("src",)),
    ),
    "ruby": _GLOBAL._replace(
        separators=("&.", ".", "::"),
        selves=("self",),
        implicit_self=True,
        open_types=True,
        constructors=("initialize",),
        maker="new",
        binds=r"^\s*§\s*(?:\|\|)?=[^=~]" + _BARS,
        typed=False,
    ),
    "swift": Dialect(
        selves=("self", "Self"),
        implicit_self=True,
        open_types=True,
        constructors=("init",),
        binds=_KEYWORD_BINDS + r"|\{[\w\s,(]*§[\w\s,)]* in\b",
        declares=_COLON,
        returns=_ARROW,
        unit="project",
    ),
    "dart": _TYPE_FIRST._replace(
        binds=_KEYWORD_BINDS + _LAMBDA + "|" + _BEFORE,
        unit="file",
        plain_import="all",
        to_path=((r"^(?!\w+:)", "./"), ("^package:", "")),
        manifest=("pubspec.yaml", r"(?m)^name:\s*(\w+)", ("lib",)),
    ),
    "zig": Dialect(selves=("self",), implicit_self=True, declares=_COLON, to_path=(("^", "./"),)),
    "lua": _GLOBAL._replace(
        separators=(".", ":"),
        comment="--",
        selves=("self",),
        typed=False,
        to_path=((r"\.", "/"),),
        default_exports=("return ",),
        endings=(".lua", "/init.lua"),
    ),
    "elixir": _GLOBAL._replace(
        selves=("__MODULE__",), implicit_self=True, plain_import="last", opening=("import ",)
    ),
    "haskell": Dialect(comment="--", plain_import="all", to_path=((r"\.", "/"),), endings=(".hs",)),
    "bash": _GLOBAL._replace(separators=()),
    "sql": _GLOBAL._replace(comment="--"),
    "hcl": _GLOBAL._replace(unit="folder"),
}


def dialect_for(language: str) -> Dialect:
    dialect = DIALECTS.get(language, Dialect())
    return dialect if dialect.family else dialect._replace(family=language)
