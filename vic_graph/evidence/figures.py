"""The dates, times, amounts and codes in a line of print, or in a value."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from vic_graph.text.currencies import CURRENCY
from vic_graph.text.dates import days_without_year, find_dates, read_time
from vic_graph.text.found import plain
from vic_graph.text.numbers import find_amounts

Kind = Literal["date", "time", "amount", "code", "text"]
LONG_NUMBER = 7
"""A whole number of this many digits is likelier a code than an amount."""

_TIME = re.compile(r"(?<!\d:)(?:[01]?\d|2[0-3]):[0-5]\d(?::\d\d)?(?!\d)(?: ?[ap]\.?m\b\.?)?")
# In both, a bar stands for the figure.
_IN_A_CODE = re.compile(r"(?:\d[/:-]|[^\W\dx]|[^\W\d]-)\||\|(?:[/:-]\d|[^\W\dx]+\d)")
_WITH_A_UNIT = re.compile(r"[-+(<>≤≥ .]*\|(?: ?[^\s\d]{1,8})?")
_CURRENCY = re.compile(CURRENCY)
_LETTERED_CODE = re.compile(r"[A-Z]+-\d+")  # "BR-6204" is no debt in birr.
_CODE = re.compile(r"[^\s:]*\d[^\s:]*")


class Figure(NamedTuple):
    kind: Kind
    start: int
    end: int
    readings: tuple[Any, ...] = ()
    """What it may mean, likeliest first."""


@lru_cache(maxsize=8192)
def figures_in(line: str) -> list[Figure]:
    """From the left. Times are taken out first, since a date may run into its time."""
    figures: list[Figure] = []
    rest = plain(line)
    for find in (_times, _dates, _amounts, _codes):
        for figure in [*find(rest)]:
            figures.append(figure)
            if figure.kind != "date" or not rest[figure.start : figure.end].isdigit():
                rest = rest[: figure.start].ljust(figure.end, ";") + rest[figure.end :]
    return sorted(figures, key=lambda figure: figure.start)


@lru_cache(maxsize=8192)
def as_figure(value: str | float) -> Figure:
    """What a whole value is. An amount may have a sign, a currency and a unit, a date a time."""
    if not isinstance(value, str):
        return Figure("amount", 0, 0, (Decimal(str(value)),))
    if as_day_of_year(value):  # "4 April" is no amount with a unit.
        return Figure("text", 0, len(value))
    for figure in [] if _LETTERED_CODE.fullmatch(value) else figures_in(value)[:1]:
        around = without_currency(f"{value[: figure.start]}|{value[figure.end :]}")
        if figure.kind == "amount" and _WITH_A_UNIT.fullmatch(around.strip()):
            return figure
        is_alone = figure.start == 0 and sum(map(str.isalpha, around)) <= len("at pm")
        kinds = [each.kind for each in figures_in(value)]
        if is_alone and (kinds in (["date"], ["time"]) or kinds[:2] == ["date", "time"]):
            return figure
    is_code = 0 < 2 * len(digits_of(value)) >= sum(map(str.isalpha, value))
    return Figure("code" if is_code else "text", 0, len(value))


def as_day_of_year(value: str) -> set[tuple[int, int]]:
    """The month and day of a value that is a date with no year, and has no other figure."""
    # "mph" and "ZAR" are months too, somewhere.
    has_a_name = any(word.isalpha() and (word[3:] or word.istitle()) for word in value.split())
    return days_without_year(value) if has_a_name and 0 < len(digits_of(value)) <= 2 else set()


def keys_of(figure: Figure) -> set[Decimal | date | str]:
    """What it is looked up by. An amount's sign is left to be compared."""
    return {abs(each) if figure.kind == "amount" else each for each in figure.readings}


def size_of(amount: str | float) -> float:
    return float(next(iter(as_figure(amount).readings), 0))


def without_currency(text: str) -> str:
    """In lower case, and as long as it was."""
    return _CURRENCY.sub(lambda sign: " " * len(sign[0]), plain(text))


def currencies_in(text: str) -> list[re.Match[str]]:
    return [*_CURRENCY.finditer(plain(text))]


def digits_of(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def _times(text: str) -> Iterator[Figure]:
    for found in _TIME.finditer(text):
        if time := read_time(found[0]):
            yield Figure("time", *found.span(), (time, f"{time[:5]}:00"))


def _dates(text: str) -> Iterator[Figure]:
    return (Figure("date", *found) for found in find_dates(text))


def _amounts(text: str) -> Iterator[Figure]:
    bare = without_currency(text)
    for start, end, readings in find_amounts(text):
        is_short = text[start:end].isdigit() and end - start < LONG_NUMBER
        around = f"{bare[max(0, start - 2) : start]}|{bare[end : end + 8]}"
        if not (is_short and _IN_A_CODE.search(around)):
            yield Figure("amount", start, end, readings)


def _codes(text: str) -> Iterator[Figure]:
    return (Figure("code", *found.span()) for found in _CODE.finditer(text))
