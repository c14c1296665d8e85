"""What Excel shows in a cell, which can differ from the value that it stores."""

import re
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_PIECE = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].|([^"\\\[_*]+)')
_DIGITS = re.compile(r"(?P<whole>[#0?,]*[#0?]|(?=\.))(?:\.(?P<places>[#0?]+))?(?P<thousands>,*)")


def as_shown(value: object, number_format: str) -> object:
    sections = number_format.split(";")
    if isinstance(value, datetime | time | timedelta):
        return _moment(value, "".join(code for _, code in _pieces(sections[0])).lower())
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number(value, _pieces(sections[0]))
    return value


def _pieces(section: str) -> list[tuple[str, str]]:
    """A format's parts in order, each as (literal text, code)."""
    return [("".join(found[:3]), found[3]) for found in _PIECE.findall(section)]


def _number(value: float, pieces: list[tuple[str, str]]) -> object:
    code = "".join(code for _, code in pieces)
    if fraction := re.search(r"\?/(\?+|\d+)", code):
        largest = int(fraction[1].replace("?", "9"))
        whole, part = divmod(Fraction(abs(value)).limit_denominator(largest), 1)
        return "-" * (value < 0) + (" ".join(str(each) for each in (whole, part) if each) or "0")
    # Scientific notation and masks such as 000-0000 keep the stored value.
    if len(formats := [found for found in _DIGITS.finditer(code) if found[0]]) != 1:
        return value
    digits, places = formats[0], formats[0]["places"] or ""
    exact = Decimal(f"{abs(value):.15g}").scaleb(2 * ("%" in code) - 3 * len(digits["thousands"]))
    rounded = exact.quantize(Decimal(10) ** -len(places), ROUND_HALF_UP, Context(prec=400))
    whole_digits, _, decimals = f"{rounded:f}".partition(".")
    decimals = decimals.rstrip("0").ljust(places.count("0"), "0")
    number = whole_digits.zfill(digits["whole"].count("0")) + f".{decimals}".rstrip(".")
    shown = "".join(text or code.replace(digits[0], number) for text, code in pieces)
    return "-" * (value < 0 and rounded != 0) + shown.strip()


def _moment(value: datetime | time | timedelta, code: str) -> str:
    """A whole date is written year first, as a locale decides how Excel orders it."""
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        if code.count(":") == 1 and "s" in code:
            return f"{minutes}:{seconds:02}"
        return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in code)
    parts = []
    if isinstance(value, datetime):
        if "y" in code and "d" in code:
            if value.time() == time():
                return value.date().isoformat()
            parts.append(value.date().isoformat())
        elif "d" in code:
            parts.append(f"{value:%A}" if "m" not in code else f"{value.day} {value:%B}")
        elif "y" in code or "mmm" in code:
            parts += [f"{value:%B}"] * ("m" in code) + [str(value.year)] * ("y" in code)
    if "h" in code:
        half = f" {'AM' if value.hour < 12 else 'PM'}" if "am/pm" in code else ""
        hour = (value.hour % 12 or 12) if half else value.hour
        clock = f"{hour:0{1 + ('hh' in code)}}:{value:%M}" + f":{value:%S}" * ("ss" in code)
        parts.append(clock + half)
    elif "s" in code:
        parts.append(f"{value.minute:0{1 + ('mm' in code)}}:{value:%S}")
    return " ".join(parts) or value.isoformat()
