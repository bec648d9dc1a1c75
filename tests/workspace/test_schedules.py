import time
from datetime import datetime, timedelta

import pytest

from aidex_cli.core.durations import iso
from aidex_cli.workspace.schedules import following


@pytest.fixture
def berlin():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize("clock", ["09:00", "02:30"])
def test_a_daily_task_is_due_once_a_day_at_its_time_all_year(berlin, clock):
    first = now = datetime.fromisoformat(f"2030-01-01T{clock}").timestamp()
    for days in range(1, 365):
        now = following(first, "1d", now)
        day = f"{datetime(2030, 1, 1) + timedelta(days):%F}"
        skipped = (day, clock) == ("2030-03-31", "02:30")
        assert iso(now).startswith(f"{day}T{'03:30' if skipped else clock}")


def test_hours_stay_a_fixed_length(berlin):
    first = datetime(2030, 3, 30, 9).timestamp()
    assert following(first, "24h", first) == first + 86400


def test_done_keeps_the_time_of_day_and_a_new_due_time_replaces_it(aidex, berlin):
    aidex("task", "add", "Weekly", "--due", "2020-01-06T09:00", "--interval", "1w")
    assert "T09:00:00" in aidex("task", "done", 1).record["due"]
    aidex("task", "update", 1, "--due", "2020-07-06T17:00")
    assert "T17:00:00" in aidex("task", "done", 1).record["due"]
