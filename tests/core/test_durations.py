import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aidex_cli.core import durations
from aidex_cli.core.errors import BadInput


@pytest.fixture
def berlin(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("text", "length"), [("30s", 30), ("30m", 1800), (" 2H ", 7200), ("1.5 d", 129_600), ("1w", 604_800)]
)
def test_durations(text, length):
    assert durations.seconds(text) == length
    assert durations.future(text) == pytest.approx(time.time() + length, abs=5)
    assert durations.past(text) == pytest.approx(time.time() - length, abs=5)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2030-01-31", "2030-01-31T00:00:00+01:00"),
        ("2030-07-31 09:30", "2030-07-31T09:30:00+02:00"),
        ("2030-01-31t09:30:00z", "2030-01-31T10:30:00+01:00"),
        ("2030-01-31T09:30:00-05:00", "2030-01-31T15:30:00+01:00"),
        ("1896048000000", "2030-01-31T01:00:00+01:00"),
    ],
)
def test_a_time_without_an_offset_is_local(berlin, text, expected):
    assert durations.iso(durations.future(text)) == expected


@pytest.mark.parametrize(
    "text", ["", "5", "-1h", "1y", "٣h", "tomorrow", "2030-02-30", "01/02/2030", "0001-01-01", "999999w"]
)
def test_anything_else_is_refused(text):
    with pytest.raises(BadInput):
        durations.future(text)


@given(
    st.text()
    | st.from_regex(r"\s?\d{1,14}(\.\d*)? ?[smhdwSMHDW]?\s?", fullmatch=True)
    | st.from_regex(
        r"(1969|1970|2999|9999)-?[01W][0-9]-?[0-3][0-9]([T ][0-2][0-9](:[0-6][0-9]){0,2}(Z|[+-]23:59)?)?",
        fullmatch=True,
    )
)
def test_any_text_is_a_time_that_can_be_printed_or_is_refused(text):
    for read in (durations.past, durations.future):
        with suppress(BadInput):
            assert "1900" < durations.iso(read(text)) < "3001"
