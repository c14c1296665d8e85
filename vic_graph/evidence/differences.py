"""Where print has a value's figures or letters: whether it also means the same."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from vic_graph.evidence.figures import (
    as_figure,
    currencies_in,
    digits_of,
    figures_in,
    without_currency,
)
from vic_graph.evidence.finding import Match, PageText
from vic_graph.evidence.lines import text_of
from vic_graph.evidence.relevance import words
from vic_graph.text.currencies import is_same_currency, signs_of
from vic_graph.text.dates import DateOrder, likely_dates, read_dates, stated_order
from vic_graph.text.declining import NEGATION
from vic_graph.text.found import plain

Meaning = Literal["same", "two_ways", "other"]

# A bar stands for the value. A hyphen that leads on to more is no sign.
_SIGNS = re.compile(r"([<>≤≥]?) ?\|((?:\+|-(?! ?\w))?)")
_A_UNIT = r"%|[^\W\d_]{1,4}\b(?:/[^\W\d_]+)?"
# The first may be a flag, as in "108 H mg/dL".
_UNITS = re.compile(rf"(\d) ?({_A_UNIT})(?: +({_A_UNIT}))?")
_BESIDE_MONEY = re.compile(r"[.,]\d\d ?\||\|[.: -]*\d+[.,]\d|\(\|\)|(?:^|: ?)\|\s*$")
_UNTICKED = ("☐", "□", "○", "◯", "[ ]", "( )")
_BOXES = (*_UNTICKED, "☒", "☑")
_SHORT_VALUE = 5


def meaning_of(match: Match, value: str | float, description: str) -> Meaning:
    """Signs, brackets, separators, units, currencies, leading zeros and negation all count."""
    kind = match.figure.kind
    if kind == "date":
        return _of_a_date(match, str(value), description)
    if _is_qualified_otherwise(match, value if isinstance(value, str) else match.printed):
        return "other"
    return _of_an_amount(match, value) if kind == "amount" else "same"


def has_another_unit(printed: str, value: str) -> bool:
    """As "50 mcg" has for "50 mg". A longer word may be the same unit spelled out."""
    units = (_UNITS.findall(without_currency(text)) for text in (printed, value))
    return any(
        digit == own_digit and not (unit.startswith(own) or own.startswith(unit))
        for (digit, unit, second), (own_digit, own, _) in zip(*units, strict=False)
        if own != second
    )


def is_denied(match: Match) -> bool:
    """Whether "not" stands right before it, or ": no" after it, or its box is empty."""
    before, after = " ".join(match.page.texts_before(match)).strip(), match.rest_of_row.strip()
    is_unticked = (
        after.startswith(_UNTICKED) if after.endswith(_BOXES) else before.endswith(_UNTICKED)
    )
    word = "" if digits_of(match.printed) else "".join(match.before.split()[-1:])
    is_negated = NEGATION.fullmatch(word) or (
        after[:1] == ":" and NEGATION.fullmatch(after[1:].strip())
    )
    return is_unticked or bool(is_negated) or plain(match.before[-2:]) == "un"


def is_opposite(first: str, second: str) -> bool:
    """As "Not paid" and "Unpaid" are of "Paid"."""
    bare = {"".join(words(NEGATION.sub("", each))).removeprefix("un") for each in (first, second)}
    return len(bare) == 1 and "".join(words(first)) != "".join(words(second))


@lru_cache(maxsize=64)
def currencies_on(page: PageText) -> list[Match]:
    """Letters such as "RM" or "BHD" count only beside an amount, or where they explain a sign."""
    matches = [
        Match(page, [line], line["text"][found.start() : found.end()], found.start())
        for line in page.lines
        for found in currencies_in(line["text"])
    ]
    symbols = {match.printed for match in matches if not match.printed.isalpha()}
    return [
        match
        for match in matches
        if match.printed in symbols
        or (match.printed.isupper() and symbols.intersection(signs_of(match.printed)))
        or _BESIDE_MONEY.search(f"{match.before}|{match.rest_of_row}")
        or (match.printed.istitle() and match.after.lstrip(". ")[:1].isdigit())  # "Rs 500"
    ]


def other_currency(given: str, printed: Sequence[Match]) -> Match | None:
    """One that is printed in its place. A printed code says what "$" means."""
    own = [match.printed for match in printed if is_same_currency(given, match.printed)]
    others = [match for match in printed if match.printed not in own]
    if own and not signs_of(given):
        return None
    return next((m for m in others if all(is_same_currency(m.printed, o) for o in own)), None)


def _is_qualified_otherwise(match: Match, value: str) -> bool:
    own = as_figure(value)
    core = value[own.start : own.end].strip("<>≤≥+- ")
    signs = (_SIGNS.findall(t) for t in (value.replace(core, "|"), f"{match.before}|{match.after}"))
    given, printed = (found[0] for found in signs)
    if match.figure.kind != "amount":
        return is_denied(match) or (len(core) <= _SHORT_VALUE and given != printed)
    has_other_zeros = (core + match.printed).isdigit() and core != match.printed
    on_page = currencies_on(match.page)
    beside = [each for each in on_page if each.row == match.row] or on_page
    return (
        given[0] != printed[0]
        or (has_other_zeros and len(match.printed) > 2)
        or has_another_unit(match.printed + match.rest_of_row, value)
        or any(_is_not_in(stated[0], match, beside) for stated in currencies_in(value))
    )


def _is_not_in(currency: str, match: Match, beside: Sequence[Match]) -> bool:
    """Whether the figure is a rate, or in another currency. Next to it, a code needs no cents."""
    neighbours = " ".join([*match.before.split()[-1:], *match.after.split()[:1]])
    codes = [] if beside else [found[0] for found in currencies_in(neighbours)]
    is_another = bool(codes) and not any(is_same_currency(currency, code) for code in codes)
    return match.is_a_rate or is_another or other_currency(currency, beside) is not None


def _of_an_amount(match: Match, value: str | float) -> Meaning:
    wanted, readings = as_figure(value).readings, match.figure.readings
    is_bracketed = "(" in match.before[-5:] and match.after.lstrip().startswith(")")
    if not (shared := [each for each in wanted if each in readings]):
        return "other"
    if isinstance(value, str) and match.printed in value:
        wanted = readings  # It is copied, so it reads whichever way the print does.
    if is_bracketed and shared[0] > 0 and not match.printed.isdigit() and "(" not in str(value):
        return "two_ways"  # An aside, or an accountant's minus.
    if len({abs(each) for each in readings}) == 1 or wanted is readings:
        return "same"
    # 1,250 is a thousand and more, unless the page writes its cents after a comma.
    marks = {m.printed[-3:-2] for m in match.page.figures if m.figure.kind == "amount"} & {".", ","}
    if len(marks) != 1:
        return "same" if abs(wanted[0]) == abs(readings[0]) else "two_ways"
    meant = (min if match.printed[-4] in marks else max)(map(abs, readings))
    return "same" if abs(wanted[0]) == meant else "other"


def _of_a_date(match: Match, value: str, description: str) -> Meaning:
    wanted, readings = as_figure(value).readings, match.figure.readings
    times = [each.readings[0] for each in figures_in(value) if each.kind == "time"]
    if times and times[0] != "00:00:00" and not match.page.find(times[0]):
        return "other"
    if wanted[1:] and readings[1:]:  # It is copied: 03/04/2018 is not 04/03/2018.
        return "same" if wanted[0] == readings[0] else "other"
    if not readings[1:] or not _first_number(match.printed):
        return "same" if readings[0] in wanted else "two_ways"
    order = stated_order(description) or _order_on(match.page)
    meant = read_dates(match.printed, order)[0]
    is_swapped = (meant.day, meant.month) == (wanted[0].month, wanted[0].day)
    if order or meant.day == meant.month:
        return "same" if meant == wanted[0] else "other" if is_swapped else "two_ways"
    return "two_ways"


def _first_number(day: str) -> int:
    """Of a date such as 03/05/2018, in which it may be the day or the month. Otherwise 0."""
    first, *rest = words(day)
    return int(first) if len(first) <= 2 and "".join([first, *rest]).isdigit() else 0


@lru_cache(maxsize=64)
def _order_on(page: PageText) -> DateOrder | None:
    """From a date such as 03/28/2018, one that is also spelled out, or a printed "DD/MM"."""
    dates: Sequence[Match] = [each for each in page.figures if each.figure.kind == "date"]
    certain = {each.figure.readings[0] for each in dates if not each.figure.readings[1:]}
    is_day_first = set()
    for each in dates:
        if first := _first_number(each.printed):
            both = likely_dates(each.printed)
            known = [day for day in both if day in certain or not both[1:]]
            is_day_first |= {day.day == first for day in known if day.day != day.month}
    if len(is_day_first) != 1:
        return stated_order(text_of(page.lines))
    return "day" if is_day_first.pop() else "month"
