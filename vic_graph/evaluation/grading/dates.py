"""Reads a date, where 03/04/18 needs a rule."""

import re
from typing import Literal

from vic_graph.text.dates import read_dates


def read_date(text: str, month_first: bool = False) -> str | None:
    """One rule reads gold answers and replies, so dates that are printed alike are equal."""
    readings = read_dates(text, "month" if month_first else "day")
    return readings[0].isoformat() if readings else None


def is_date(text: str) -> bool:
    """Unlike an address, a sentence or a code that holds one."""
    is_short = len(text) <= len("30th of September, 2000")
    return is_short and not re.search(r"\D\d{5}", text) and read_date(text) is not None


def order_shown(text: str) -> Literal["day", "month", "either"] | None:
    """What comes first in a date that is all figures and ends in its year."""
    readings, figures = read_dates(text), re.findall(r"\d+", text)
    if not readings or len(figures) < 3 or len(figures[0]) > 2:
        return None
    if read_date(text) != read_date(text, month_first=True):
        return "either"
    day, month = readings[0].day, readings[0].month
    if day == month or {int(figures[0]), int(figures[1])} != {day, month}:
        return None
    return "day" if int(figures[0]) == day else "month"
