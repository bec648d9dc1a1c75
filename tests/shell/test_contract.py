"""What every command promises to pipes and scripts."""

import os
import pty
import subprocess

import pytest

from tests.driver import AIDEX, write


@pytest.fixture(autouse=True)
def shop(project):
    write(
        project,
        {
            "shop/orders.py": "class Order:\n    def pay(self):\n        return 订单('\x1b[2J')\n"
            + "# filler\n" * 30,
            "shop/many.py": "".join(f"def step_{number}(): pass\n" for number in range(5000)),
        },
    )


def test_exit_status_is_greps(aidex):
    assert aidex("query", "Order", status=0).stderr == ""
    assert aidex("query", "zzzzzz", status=1).stdout == ""
    assert aidex("query", status=2).stdout == ""


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["qurey", "x"], "query"),
        (["query", "x", "--rol", "def"], "--role"),
        (["query", "x", "--limit", "0"], "at least 1"),
        (["query", "x", "--limit", "many"], "whole number"),
        (["query", "x", "--mode"], "--mode"),
        (["query", "x", "-C", "nowhere"], "not a folder"),
        (["query", os.fsdecode(b"caf\xe9")], "UTF-8"),
    ],
)
def test_an_error_is_one_json_line(aidex, words, said):
    refused = aidex(*words, status=2)
    assert said in refused.error
    assert refused.stderr.count("\n") == 1


def test_an_error_is_prose_on_a_terminal(aidex):
    ours, theirs = pty.openpty()
    with aidex.start("query", "(", "--mode", "regex", stderr=theirs) as process:
        assert process.wait() == 2
    assert os.read(ours, 4096).startswith(b"aidex: '(' is not a valid")
    os.close(ours), os.close(theirs)


def test_fields_limit_and_offset(aidex):
    cut = aidex("sig", "shop/many.py", "--fields", "line,name", "--limit", "2", "--offset", "1")
    assert cut.stdout == '{"line":2,"name":"step_1"}\n{"line":3,"name":"step_2"}\n'
    assert len(aidex("sig", "shop/many.py").records) == 5000


def test_common_options_may_come_first(aidex, project, tmp_path):
    assert aidex("-C", project, "--fields=name", "sig", "--kind", "class", cwd=tmp_path).record == {
        "name": "Order"
    }


def test_paths_start_at_the_root_unless_asked_otherwise(aidex, project):
    def path(*words):
        return aidex("query", "Order", *words, cwd=project / "shop").record["path"]

    assert path() == "shop/orders.py"
    assert path("--paths", "cwd") == "orders.py"
    assert path("--paths", "absolute") == str(project / "shop/orders.py")


def test_text_is_for_editors_and_people(aidex, project):
    def text(*words):
        return aidex(*words, "--format", "text", cwd=project / "shop").stdout

    assert text("query", "Order") == "orders.py:1:class Order:\n"
    assert text("query", "订单") == "orders.py:3:return 订单('\\x1b[2J')\n"
    assert text("sig", "orders.py", "--fields", "name,kind") == "NAME   KIND\nOrder  class\npay    method\n"
    assert text("sig", "orders.py", "--fields", "name") == "Order\npay\n"


@pytest.mark.parametrize(
    "piped",
    [
        "Order\npay\n",
        "\ufeffOrder\r\n\r\npay",
        "Order\r\npay\r\n".encode("utf-16"),
        '{"name":"Order"}\npay\n',
    ],
)
def test_a_dash_reads_lines_however_they_were_saved(aidex, piped):
    assert aidex("query", "-", stdin=piped).column("symbol") == ["Order", "Order.pay"]


def test_a_dash_with_nothing_behind_it_does_nothing(aidex):
    assert aidex("sig", "-", stdin="", status=1).stdout == ""


@pytest.mark.parametrize(("piped", "said"), [('x\n{"path":', "Line 2"), ('{"id":1}', "has no path")])
def test_a_bad_piped_line_is_named(aidex, piped, said):
    assert said in aidex("sig", "-", stdin=piped, status=2).error


def test_a_closed_pipe_ends_quietly(aidex):
    with aidex.start("sig") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_full_disk_behind_standard_output_is_an_error(aidex):
    with open("/dev/full", "wb") as full, aidex.start("sig", stdout=full) as process:
        assert process.stderr.read().count(b"\n") == 1
        assert process.wait() == 2


def test_output_is_utf8_in_any_locale(aidex):
    assert "订单" in aidex("show", "pay", env={"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}).stdout


def test_help_groups_commands_by_area_and_gives_examples(aidex):
    assert "Code index" in aidex("--help").stdout
    assert "aidex query OrderService" in aidex("query", "-h").stdout
    assert aidex("--version").stdout.startswith("aidex ")


def test_a_lookup_loads_nothing_heavy(aidex, project):
    aidex("index"), aidex("index")
    traced = subprocess.run(
        [AIDEX, "query", "Order"],
        cwd=project,
        capture_output=True,
        env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"},
    )
    loaded = {line.rpartition("|")[2].strip() for line in traced.stderr.decode().splitlines()}
    assert "apsw" in loaded
    assert not loaded & {
        "typer",
        "rich",
        "pydantic",
        "tree_sitter",
        "numpy",
        "chardet",
        "subprocess",
        "inspect",
    }


def test_a_command_leaves_no_log_beside_a_store(aidex, project, home):
    aidex("task", "add", "Check the logs")
    aidex("callers", "订单")
    aidex("callers", "订单")
    assert [*project.glob(".aidex/*-wal"), *home.glob(".aidex/*-wal")] == []
