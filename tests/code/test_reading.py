"""Files as editors save them."""

import pytest

from tests.driver import write

CHINESE = """\
# 订单服务不能重复扣款，否则需要人工退款。
name = '订单'; 数量 = 1


class 订单服务:
    def 扣款(self):
        return 数量
"""
FRENCH = """\
# Un résumé naïve de la journée, déjà écrit.
name = 'é'; quantité = 1


class Café:
    def préparé(self):
        return quantité
"""


@pytest.mark.parametrize(
    ("text", "encoding", "newline"),
    [
        (CHINESE, "utf-8-sig", "\n"),
        (CHINESE, "utf-8", "\r\n"),
        (CHINESE, "utf-8", "\r"),
        (CHINESE, "utf-16", "\r\n"),
        (FRENCH, "utf-16-be", "\n"),
        (CHINESE, "gbk", "\r\n"),
        (FRENCH, "cp1252", "\r\n"),
    ],
)
def test_a_saved_file_reads_like_a_clean_one(aidex, project, text, encoding, newline):
    def answers():
        return [
            aidex(*words).stdout for words in (["sig"], ["query", ".", "--mode", "regex"], ["show", "a.py:6"])
        ]

    write(project, {"a.py": text})
    clean = answers()
    assert aidex("sig").column("line") == [2, 2, 5, 6]
    write(project, {"a.py": text.replace("\n", newline).encode(encoding)})
    assert answers() == clean


def test_names_are_intact_after_wide_characters(aidex, project):
    write(project, {"a.py": CHINESE})
    assert aidex("sig").column("symbol") == ["name", "数量", "订单服务", "订单服务.扣款"]
    assert aidex("query", "数量").column("line") == [2, 7]
    assert aidex("query", "订单", "--role", "comment").column("line") == [1]


def test_only_line_ends_count_as_lines(aidex, project):
    write(
        project,
        {"a.py": "a = '\u2028\x85'  # \u2029\n\x0c\n" + "# filler\n" * 20 + "def target():\n    pass\n"},
    )
    assert aidex("query", "target").record.items() >= {"line": 23, "text": "def target():"}.items()
    assert aidex("show", "target").record["end_line"] == 24


def test_a_script_is_read_in_the_language_of_its_first_line(aidex, project):
    write(
        project,
        {
            "bin/deploy": "#!/usr/bin/env -S python3.12 -u\ndef deploy(): pass\n",
            "bin/release": "#!/bin/sh\r\nrelease() { :; }\r\n",
            "bin/later": "def later(): pass\n",
            "LICENSE": "Free.\n",
        },
    )
    assert aidex("sig").column("name") == ["deploy", "release"]
    assert aidex("files", "--type", "code").column("language") == ["python", "bash"]
    write(project, {"bin/later": "#!/usr/bin/python\ndef later(): pass\n", "bin/deploy": "Retired.\n"})
    (project / "bin/release").unlink()
    done = aidex("index").record
    assert (done["files"], done["added"], done["removed"], done["skipped"]) == (1, 1, 2, 0)
    assert aidex("sig").column("name") == ["later"]


def test_headers_count_as_the_language_of_the_files_beside_them(aidex, project):
    write(project, {"a.h": "int f(void);\n", "a.c": "int f(void) { return 1; }\n"})
    assert aidex("status").record["languages"] == ["c"]


@pytest.mark.parametrize(
    ("name", "encoding"), [(".aidexignore", "utf-16"), (".aidexignore", "cp1252"), (".gitignore", "cp1252")]
)
def test_an_ignore_file_need_not_be_utf8(aidex, project, name, encoding):
    write(project, {f"app/{path}.py": "x = 1\n" for path in ("a", "keys/b", "sub/c_pb2", "kept_pb2")})
    rules = "# Fichiers générés\r\n/keys/\r\n!\r\n*_pb2.py\r\n!kept_pb2.py\r\n"
    (project / "app" / name).write_bytes(rules.encode(encoding))
    assert aidex("sig").column("path") == ["app/a.py", "app/kept_pb2.py"]
    write(project, {"app/sub/d_pb2.py": "x = 1\n"})
    assert aidex("sig").column("path") == ["app/a.py", "app/kept_pb2.py"]


def test_a_legacy_locale_changes_nothing(aidex, project):
    write(project, {"données/café.py": "def thé(): pass\n"})
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert aidex("query", "thé", env=locale).column("path") == ["données/café.py"]
