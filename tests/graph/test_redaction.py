import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aidex_cli.graph.redaction import Redactor
from benchmarks.redaction_cases import cases, makers, survives

LEAST_LEVEL = {"credential": "credentials", "personal": "standard", "strict": "strict"}
CASES = list(cases("development"))
MAKE = makers(random.Random(1))


@pytest.mark.parametrize("level", ["credentials", "standard", "strict"])
def test_no_credential_survives(level):
    redact = Redactor(level)
    credentials = [case for case in CASES if case.kind == "credential"]
    assert len(credentials) > 200
    assert [case.text for case in credentials if survives(case, redact(case.text))] == []


@pytest.mark.parametrize(
    ("kind", "level", "below"), [("personal", "standard", "credentials"), ("strict", "strict", "standard")]
)
def test_each_level_adds_to_the_one_below(kind, level, below):
    chosen = [case for case in CASES if case.kind == kind]
    assert [case.text for case in chosen if survives(case, Redactor(level)(case.text))] == []
    assert [case.text for case in chosen if Redactor(below)(case.text) != case.text] == []


def test_ordinary_technical_text_is_left_alone():
    redact = Redactor("strict")
    assert [case.text for case in CASES if case.kind == "harmless" and redact(case.text) != case.text] == []
    assert redact.summary() == []


def test_sentences_as_people_write_them():
    redact = Redactor("standard")
    for line in Path(__file__).with_name("sentences.txt").read_text(encoding="utf-8").splitlines()[1:]:
        secrets, text = re.findall("«(.*?)»", line), re.sub("[«»]", "", line)
        after = redact(text)
        assert [each for each in secrets if each in after] == []
        assert after == (redact(after) if secrets else text)


def test_a_second_pass_changes_nothing():
    redact = Redactor("strict", ["path", "ID", "redacted"])
    once = [redact(case.text) for case in CASES]
    redact.counts.clear()
    assert [redact(text) for text in once] == once
    assert not redact.counts


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("It is in /Users/bob/src/shop/app.py.", "It is in <local-path>/app.py."),
        ("It is in /Users/bob.", "It is in <local-path>."),
        ("代码在 /home/bob/order-service 里", "代码在 <本地路径>/order-service 里"),
        ("Use 10.20.30.40:5432, then stop", "Use <private-address>, then stop"),
        ("工号 A12345 负责审批", "工号 <ID> 负责审批"),
        ("password=<已脱敏> at <内网地址>", "password=<已脱敏> at <内网地址>"),
    ],
)
def test_the_sentence_around_stays(text, redacted):
    assert Redactor("standard")(text) == redacted


def test_counts_are_by_rule():
    redact = Redactor("standard")
    text = f"Pwd={MAKE['password']()};Encrypt=true from a@example.com or b@example.com"
    assert redact(text) == "Pwd=<redacted>;Encrypt=true from <email> or <email>"
    assert [(row["rule"], row["count"]) for row in redact.summary()] == [("secret-field", 1), ("email", 2)]


def test_terms_go_however_they_are_spelled():
    redact = Redactor("standard", ["Blue Falcon", "Ada", "c++ (x)", "北极星", " "])
    assert redact("blue-falcon, BlueFalconClient, BLUE_FALCON") == "<removed>, <removed>Client, <removed>"
    assert (
        redact("Ada's adapter in Canada, callAda, c++ (x)")
        == "<removed>'s adapter in Canada, call<removed>, <removed>"
    )
    assert redact("北极星项目") == "<已去除>项目"


@pytest.mark.parametrize(
    ("name", "redacted"), [("marta", "<user> owns the root of martathon"), ("root", None)]
)
def test_the_home_folder_names_the_user_unless_it_is_shared(monkeypatch, name, redacted):
    monkeypatch.setenv("HOME", f"/home/{name}")
    text = "Marta owns the root of martathon"
    assert Redactor("standard")(text) == (redacted or text)


@given(st.text(st.characters(exclude_categories=())), st.text())
def test_a_token_goes_whatever_surrounds_it(before, after):
    token = "gh" + "p_" + MAKE["random"]()
    assert token not in Redactor("strict")(f"{before} {token} {after}")


def test_long_repetitive_text_is_no_trap():
    """Under the suite's timeout, a pattern that is quadratic or worse fails here."""
    redact = Redactor("strict")
    for unit in ("a", "a.", "1 ", "a@", "/tmp/a ", "token=a(", "://a:", "password ", "C:\\a", "aB3-"):
        assert re.search(r"end$", redact(unit * 3000 + "\nend"))
