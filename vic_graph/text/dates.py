"""Reading a date or a time, in the many ways that people and models write one."""

import re
from contextlib import suppress
from datetime import date, time
from typing import Literal

from vic_graph.text.found import LETTER, Found, cldr_table, plain, shared_readings

DateOrder = Literal["day", "month", "year"]

_WORD = re.compile(f"{LETTER}+")
_NAME_MARK = "\0"
"""Stands for each letter of a month's name, of which CLDR has over a thousand."""
_MONTH = f"(?P<m>{_NAME_MARK}++)"
# OCR often drops the space between a date and its time: 19/10/201810:30.
_DAY = r"(?P<d>\d{1,2})(?:(?!\d)|(?=\d\d:\d\d))(?:st|nd|rd|th|er|o\b|°)?"
_YEAR = r"'?(?P<y>\d{4}|(?!(?:19|20)\d\d)\d{2})(?:(?!\d|:\d)|(?=\d\d?:\d\d))"
# "Set" and "bal" are months too, but "1 set 12.50" and "bal 12.50" hold amounts.
# Nor is 31 the year in "July 1 - July 31, 2014".
_YEAR_BY_NAME = rf"(?!(?<=\d[.,])\d\d\b|\d+[.,]\d\d\b|\d\d ?, (?:19|20)\d\d\b){_YEAR}"
_GAP = "[ ,./-]{0,3}"
_NO_ERA = r"(?<!\b[hrs])(?<![和成])"  # R7.3.17 counts from the start of a Japanese reign.
_DATES = [
    re.compile(rf"(?<!\d)(?<!\d[.:]){_NO_ERA}(?:{pattern})")
    for pattern in (
        rf"(?P<y>\d{{4}}) ?(?P<mark>[-/.]) ?(?P<m>\d{{1,2}}) ?(?P=mark) ?{_DAY}",
        rf"(?P<y>\d{{4}}) ?[年년] ?(?P<m>\d{{1,2}}) ?[月월] ?{_DAY}",
        rf"(?P<a>\d{{1,2}}) ?(?P<mark>[-/.]) ?(?P<b>\d{{1,2}}) ?(?P=mark) ?{_YEAR}",
        rf"(?P<y>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}(?![.,]\d\d\b)",
        rf"{_DAY}(?: of| de)?{_GAP}{_MONTH}(?: del?)?{_GAP}{_YEAR_BY_NAME}",
        rf"{_MONTH}{_GAP}(?:the )?{_DAY}{_GAP}{_YEAR_BY_NAME}",
        rf"{_DAY} thang (?P<m>\d{{1,2}})(?: nam|,)? {_YEAR}",  # Vietnamese counts its months.
        r"(?P<a>\d{1,2}) (?P<b>\d{1,2}) (?P<y>(?:19|20)\d\d)(?!\d)",
        r"(?P<y>(?:19|20)\d\d) ?(?P<m>\d\d) ?(?P<d>\d\d)(?!\d)",
        r"(?P<a>\d\d)(?P<b>\d\d)(?P<y>(?:19|20)\d\d)(?!\d)",
    )
]
_DAYS = [
    re.compile(rf"(?<!\d)(?:{_DAY}(?: of| de)?{_GAP}{_MONTH})"),
    re.compile(_MONTH + _GAP + _DAY),
]
_ORDERS: dict[DateOrder, str] = {
    "year": r"\byy[/. -]mm|year[ -]first",
    "day": r"\b(?:(?:dd|day)[/. -](?:mm|month)|d/m)\b|day[ -]first|ddmm",
    # YYYY-MM-DD says how the date is to be written, not how the picture has it.
    "month": r"(?<!y[/. -])\b(?:(?:mm|month)[/. -](?:dd|day)|m/d)\b|month[ -]first|\bmmdd",
}
_TIME = re.compile(
    r"(?<![\d:])(\d\d?)(?::(\d\d)(?::(\d\d)(?:\.\d+)?)?|(?= ?[ap]\.?m\b))"
    r"(?: ?([ap])\.?m\b)?(z\b|[+-]\d\d:\d\d)?"
)


def find_dates(line: str, first: DateOrder | None = None) -> list[Found[date]]:
    """Every whole date of the Gregorian calendar, with its month in figures or in any language.

    Figures such as 03/04/18 are read with `first` leading, then day, month and year first.
    Without `first`, a date with dots is day first only.
    """
    dates, text, months = [], plain(line), cldr_table("months")

    def take(found: re.Match[str]) -> str:
        name = text[slice(*found.span("m"))] if _NAME_MARK in found[0] else ""
        if readings := _readings(found, months.get(name, []), first):
            dates.append(Found(*found.span(), readings))
        return "|" * len(found[0]) if readings else found[0]

    rest = _with_months_marked(text)
    for pattern in _DATES:
        rest = pattern.sub(take, rest)
    return sorted(dates)


def days_without_year(line: str) -> set[tuple[int, int]]:
    """The month and day of each date such as "4 April", which names its month and has no year."""
    text = plain(line)
    for whole in find_dates(line):
        text = text[: whole.start].ljust(whole.end, "|") + text[whole.end :]
    marked = _with_months_marked(text)
    return {
        (month, int(found["d"]))
        for pattern in _DAYS
        for found in pattern.finditer(marked)
        for month in cldr_table("months").get(text[slice(*found.span("m"))], ())
    }


def read_dates(text: str, first: DateOrder | None = None) -> list[date]:
    """The possible readings of the one date in the text, likeliest first.

    Empty if the text has no whole date, or has different ones.
    """
    return shared_readings([found.readings for found in find_dates(" ".join(text.split()), first)])


def likely_dates(text: str) -> list[date]:
    """One date, or two if its day and month could be swapped, or its month's name means two."""
    dates = read_dates(text)
    return [each for each in dates[:2] if each.day in (dates[0].day, dates[0].month)]


def stated_order(text: str) -> DateOrder | None:
    """Which part of a date comes first, by such words as "DD/MM" or "month first"."""
    return next((order for order, words in _ORDERS.items() if re.search(words, text.lower())), None)


def read_time(text: str) -> str | None:
    """The one time of day in the text, as HH:MM:SS with any time zone."""
    for found in reversed(find_dates(text)):  # A date may run into its time.
        text = f"{text[: found.start]} {text[found.end :]}"
    with suppress(ValueError):
        [(hour, minute, second, half, zone)] = _TIME.findall(plain(text))
        hour = int(hour) % 12 + 12 * (half == "p") if half and int(hour) <= 12 else int(hour)
        return time(hour, int(minute or 0), int(second or 0)).isoformat() + str(zone).upper()
    return None


def _with_months_marked(text: str) -> str:
    months = cldr_table("months")
    return _WORD.sub(lambda word: _NAME_MARK * len(word[0]) if word[0] in months else word[0], text)


def _readings(found: re.Match[str], named: list[int], first: DateOrder | None) -> tuple[date, ...]:
    parts = found.groupdict()
    year = parts["y"]
    # The Buddhist and Hebrew years are past 2400. The Islamic and Persian ones are short of 1500,
    # and their months have other names.
    if len(year) == 4 and not (0 if named else 1500) < int(year) < 2400:
        return ()
    if "a" in parts:
        a, b = parts["a"], parts["b"]
        by_first = {"day": (year, b, a), "month": (year, a, b)}
        if len(year) == len(a) == 2:
            by_first["year"] = (a, b, year)
        orders = [by_first[name] for name in sorted(by_first, key=lambda name: name != first)]
    else:
        months = map(str, named) if named else filter(str.isdigit, [parts["m"]])
        orders = [(year, month, parts["d"]) for month in months]
    readings = []
    for y, m, d in orders:
        century = 0 if len(y) == 4 else 2000 if int(y) < 69 else 1900  # as in strptime
        with suppress(ValueError):
            readings.append(date(century + int(y), int(m), int(d)))
    return tuple(
        dict.fromkeys(readings[:1] if parts.get("mark") == "." and not first else readings)
    )
