import time

import pytest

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
