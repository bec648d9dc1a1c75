from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aidex_cli.graph.ingest.periods import DAY, named_in

WEDNESDAY = date(2025, 6, 18)


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("on 2024-02-29", "2024-02-29", "2024-02-29"),
        ("on May 8th, 2023", "2023-05-08", "2023-05-08"),
        ("the 8th of May 2023", "2023-05-08", "2023-05-08"),
        ("in December 2023", "2023-12-01", "2023-12-31"),
        ("in March", "2025-03-01", "2025-03-31"),
        ("summer of 2022", "2022-06-01", "2022-08-31"),
        ("in 2022", "2022-01-01", "2022-12-31"),
        ("2024年3月5日", "2024-03-05", "2024-03-05"),
        ("two weeks ago", "2025-06-01", "2025-06-07"),
        ("三天前", "2025-06-15", "2025-06-15"),
        ("last week", "2025-06-09", "2025-06-15"),
        ("上个月", "2025-05-02", "2025-05-31"),
        ("last Monday", "2025-06-16", "2025-06-16"),
        ("去年", "2024-01-01", "2024-12-31"),
    ],
)
def test_a_named_time(words, first, last):
    start, stop = named_in(f"What broke {words}?", WEDNESDAY).spans[-1]
    days = [datetime.fromtimestamp(moment).date().isoformat() for moment in (start + DAY / 2, stop - DAY / 2)]
    assert days == [first, last]


@pytest.mark.parametrize("question", ["May we retry?", "Why port 2022?", "RFC-2024-1"])
def test_no_time_is_named(question):
    assert named_in(question, WEDNESDAY) is None


PARTS = [
    "in ",
    "last ",
    "0",
    "13",
    "31 ",
    "2024",
    "-",
    "月",
    "年",
    "个",
    "前",
    "十",
    "feb ",
    "year",
    "s ago",
    "a ",
]


@given(st.lists(st.sampled_from(PARTS), max_size=6))
def test_impossible_dates_are_no_error(parts):
    period = named_in("".join(parts), WEDNESDAY)
    assert period is None or all(start < stop for start, stop in period.spans)
