"""The time that a question names: `on 8 May 2029`, `in March`, `three weeks ago`, `上个月`."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import NamedTuple

DAY = 86400

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_COUNTS = {"a": 1, "an": 1, "couple": 2, "two": 2, "few": 3, "three": 3, "four": 4, "five": 5, "six": 6}
_COUNTS |= {"one": 1, "seven": 7, "eight": 8, "nine": 9, "ten": 10, "eleven": 11, "twelve": 12}
_COUNTS |= dict(zip("一二三四五六七八九十", range(1, 11), strict=True)) | {
    "两": 2,
    "几": 3,
    "十一": 11,
    "十二": 12,
}
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365, "天": 1, "周": 7, "星期": 7, "月": 30, "年": 365}
_DAYS_BACK = {"today": 0, "yesterday": 1, "今天": 0, "昨天": 1, "前天": 2, "今年": 0, "去年": 365}

_MONTH = (
    r"\b(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_YEAR = r"(?P<year>(?:19[7-9]|20\d)\d)"
_ORDINAL = r"\b(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b"
_CHINESE_MONTH = r"(?P<month>[01]?\d|十[一二]?|[一二三四五六七八九]) ?月"

# Most precise first.
_CALENDAR = (
    rf"(?<![\w.-]){_YEAR}[-/](?P<month>[01]?\d)(?:[-/](?P<day>[0-3]?\d))?\b",
    rf"(?:{_YEAR} ?年 ?)?{_CHINESE_MONTH}(?: ?(?P<day>[0-3]?\d) ?[日号])?",
    rf"{_ORDINAL} (?:of )?{_MONTH},? ?{_YEAR}\b",
    rf"{_MONTH} (?:the )?{_ORDINAL}(?:,? ?{_YEAR}\b)?",
    rf"{_MONTH},? (?:of )?{_YEAR}\b",
    rf"\b(?:on|of|before|after|around) (?:the )?{_ORDINAL} (?:of )?{_MONTH}",
    rf"\b(?:in|during|of|last|this|early|late|mid|around|before|after|since)[ -]{_MONTH}",
    rf"\b(?P<season>{'|'.join(_SEASONS)}) (?:of )?{_YEAR}\b",
    rf"\b(?:last|this|over the|during the) (?P<season>{'|'.join(_SEASONS)})\b",
    rf"\b(?:in|during|of) {_YEAR}\b|(?P<han>20\d\d) ?年",
)
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))})"
_UNIT = rf"(?P<unit>{'|'.join(_DAYS_IN)})"
_AGO = rf"(?<![a-z\d]){_COUNT}(?: of)? ?个?{_UNIT}(?:s? ago\b|[以之]?前)"
_LAST = rf"(?:\b(?P<which>last|past|this) |(?P<han>[上本这])个?){_UNIT}(?!s| of| before)"
# A month without a year may be that month of any of this many.
_YEARS_BACK = 12


class Period(NamedTuple):
    # The question's own words for it, and each stretch that they could mean.
    words: str
    spans: list[tuple[float, float]]

    def closeness(self, moment: float) -> float:
        """1 inside it. People tell of a thing days after it happened, and less often before."""
        best = 0.0
        for start, stop in self.spans:
            days = (start - moment) / DAY * 3 if moment < start else max(0, moment - stop) / DAY
            best = max(best, 0.5 ** (days / 7))
        return best


def named_in(question: str, today: date) -> Period | None:
    text = question.lower()
    if found := re.search(_AGO, text, re.ASCII):
        unit = _DAYS_IN[found["unit"]]
        back = unit * (_COUNTS.get(found["count"]) or int(found["count"]))
        return _between(found, today, -back - unit // 2, -back + unit // 2)
    for pattern in _CALENDAR:
        if (found := re.search(pattern, text, re.ASCII)) and (spans := _calendar(found.groupdict(), today)):
            return Period(found[0], spans)
    if found := re.search(_LAST, text, re.ASCII):
        unit = _DAYS_IN[found["unit"]]
        gone = {7: today.weekday(), 30: today.day - 1, 365: today.timetuple().tm_yday - 1}.get(unit, 0)
        if found["which"] == "last" or found["han"] == "上":
            return _between(found, today, -gone - unit, -gone - 1)
        return _between(found, today, -(unit if found["which"] == "past" else gone), 0)
    if found := re.search(rf"\b(?:last|on) ({'|'.join(_WEEKDAYS)})\b", text):
        back = (today.weekday() - _WEEKDAYS.index(found[1])) % 7 or 7
        return _between(found, today, -back, -back)
    if found := re.search("|".join(_DAYS_BACK), text):
        back = _DAYS_BACK[found[0]]
        if found[0].endswith("年"):
            return Period(found[0], _calendar({"year": str(today.year - bool(back))}, today))
        return _between(found, today, -back, -back)
    return None


def _between(found: re.Match[str], today: date, first: int, last: int) -> Period:
    midnight = datetime(today.year, today.month, today.day).timestamp()
    return Period(found[0], [(midnight + first * DAY, midnight + (last + 1) * DAY)])


def _calendar(parts: dict[str, str | None], today: date) -> list[tuple[float, float]]:
    year, month, day, season = (parts.get(name) or "" for name in ("year", "month", "day", "season"))
    year = year or parts.get("han") or ""
    first = _MONTHS.index(month[:3]) + 1 if month[:3] in _MONTHS else _COUNTS.get(month) or int(month or 1)
    first, months = (_SEASONS[season], 3) if season else (first, 1 if month else 12)
    spans = []
    for each in [int(year)] if year else range(today.year - _YEARS_BACK, today.year + 1):
        with suppress(ValueError, OSError):
            start = datetime(each, first, int(day or 1))
            after = first - 1 + months
            stop = start + timedelta(1) if day else datetime(each + after // 12, after % 12 + 1, 1)
            spans.append((start.timestamp(), stop.timestamp()))
    return spans
