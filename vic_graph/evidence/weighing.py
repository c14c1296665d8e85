"""The print's word on one value, once its place is known, or known to be nowhere."""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from vic_graph.evidence.differences import (
    currencies_on,
    has_another_unit,
    meaning_of,
    other_currency,
)
from vic_graph.evidence.figures import as_day_of_year, as_figure, currencies_in, figures_in
from vic_graph.evidence.finding import Match, PageText, has_same_figures, plain
from vic_graph.evidence.leaves import Leaf
from vic_graph.evidence.lines import text_of
from vic_graph.evidence.relevance import words
from vic_graph.text.currencies import is_same_currency
from vic_graph.text.dates import days_without_year
from vic_graph.trace import Source

Says = Literal["supported", "contradicted", "not_printed", "two_ways", "silent"]
_LOOK_ALIKES = str.maketrans("oilsb", "01158")


class PrintVerdict(NamedTuple):
    """The print's word on one value. Only "supported" makes the print a witness for it."""

    says: Says
    matches: Sequence[Match] = ()
    """Where the value itself is printed. Empty if what is printed is only another's."""
    finding: str = ""
    """The printed words that say otherwise, or that read two ways, such as "Total 47.85"."""
    rival: Match | None = None
    """Where those words are."""
    near_miss: Match | None = None
    """Print with the same digits and nearly the same letters."""
    is_labelled: bool = False
    """Whether it is in its own row of a list, or its label at least resembles its name."""

    @property
    def sources(self) -> list[Source]:
        """Where the value is printed, even if the reader misread a letter of it."""
        return [match.source for match in self.matches or filter(None, [self.near_miss])]


SILENT = PrintVerdict("silent")


def against(rival: Match, says: Says = "contradicted") -> PrintVerdict:
    return PrintVerdict(says, finding=text_of(rival.page.rows[rival.row]), rival=rival)


def where_found(leaf: Leaf, places: Sequence[Match]) -> PrintVerdict:
    """Silent, and with its place, if the print means the same at one of them."""
    meanings = {meaning_of(m, leaf.value, leaf.name.description): m for m in reversed(places)}
    if match := meanings.get("same"):
        return PrintVerdict("silent", [match])
    if match := meanings.get("two_ways"):
        return against(match, "two_ways")._replace(matches=[match])
    return against(places[0])


def where_not_found(leaf: Leaf, pages: Sequence[PageText]) -> PrintVerdict:
    """Letters may be misread, or be in a script that the reader lacks. Figures must be there."""
    text = str(leaf.value)
    alike = [m for page in pages if leaf.kind in ("text", "code") for m in page.find_alike(text)]
    for match in alike:
        own, printed = (plain(each) for each in (text, match.printed))
        is_misread = own.translate(_LOOK_ALIKES) == printed.translate(_LOOK_ALIKES)
        if own != printed and (is_misread or has_same_figures(match, text)):
            is_another = not is_misread and has_another_unit(match.printed, text)
            return against(match) if is_another else PrintVerdict("silent", near_miss=match)
    figures = [text[each.start : each.end] for each in figures_in(text)]
    is_in_parts = all(any(page.find(each) for page in pages) for each in figures)
    is_reworded = leaf.kind == "text" and is_in_parts and not (alike and figures)
    is_unread = any(page.is_partial for page in pages)
    if leaf.kind == "date":
        is_unread |= any(_is_in_another_calendar(as_figure(text).readings[0], p) for p in pages)
    is_unread |= any(_has_its_day(leaf, page) for page in pages)
    return SILENT if is_reworded or is_unread else PrintVerdict("not_printed")


def _has_its_day(leaf: Leaf, page: PageText) -> bool:
    """Whether the value and the print are one day of the year, and one of them gives no year."""
    if leaf.kind == "date":
        own = {(day.month, day.day) for day in as_figure(leaf.value).readings}
    elif not (own := as_day_of_year(str(leaf.value))):
        return False
    whole = (m for m in page.figures if m.figure.kind == "date" and leaf.kind != "date")
    printed = {(day.month, day.day) for match in whole for day in match.figure.readings}
    return bool(own & (printed | _days_without_year_on(page)))


@lru_cache(maxsize=64)
def _days_without_year_on(page: PageText) -> set[tuple[int, int]]:
    return {day for line in page.lines for day in days_without_year(line["text"])}


def _is_in_another_calendar(day: date, page: PageText) -> bool:
    """As in 令和7年3月17日 and 20/03/2568: its day and month, with a year that is not ours."""
    for code in (each.printed[:30] for each in page.figures if each.figure.kind == "code"):
        numbers = [int(word) for word in words(code) if word.isdecimal()]
        if len(numbers) == 3 and numbers[1] == day.month and day.day in numbers[::2]:
            return True
    return False


def of_a_currency(value: str | float, pages: Sequence[PageText]) -> PrintVerdict | None:
    """None unless the value is a currency's code or sign, and the pages print one."""
    value = str(value)
    if [found[0] for found in currencies_in(value)] != [value.lower()]:
        return None
    printed = [match for page in pages for match in currencies_on(page)]
    own = [match for match in printed if is_same_currency(value, match.printed)]
    if rival := other_currency(value, printed):
        return against(rival)
    return PrintVerdict("supported" if own == printed else "silent", own[:1]) if own else None
