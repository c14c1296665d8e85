"""Finding a value in the lines of a page, however it is printed there."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from vic_graph.answers.values import (
    CURRENCY,
    FIGURES,
    DateOrder,
    find_amounts,
    find_dates,
    read_dates,
)
from vic_graph.evidence.lines import (
    ImageReading,
    Line,
    around,
    blocks_of,
    height,
    overlap_across,
    rows_of,
    text_of,
)
from vic_graph.evidence.relevance import label_score, words
from vic_graph.trace import Source
from vic_graph.views.turning import turn_box

_AMOUNT = re.compile(rf"(?i)[-(]?(?:{CURRENCY}\.? ?)?-?(?!0\d){FIGURES}(?: ?{CURRENCY}| ?%)?\)?")
_CLOCK = r"(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::(?P<second>\d\d))?"
_HALF = r"(?: ?(?P<half>[ap])\.?m\.?)?"
_MOMENT = re.compile(
    rf"(?i)(?:(?P<day>.{{4,30}}\d\d)(?:T|,? (?:at )?))?{_CLOCK}{_HALF}"
    r"(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)?"
)
_TIME = re.compile(rf"(?i)(?<!\d:){_CLOCK}(?!\d){_HALF}")
_DAY_AND_MONTH = re.compile(r"(?<![\d/-])(\d\d?)([/-])(\d\d?)\2(?:19|20)\d\d(?![\d/-])")
_IN_A_CODE_BEFORE = re.compile(r"(?:\d[/:-]|[^\W\d]-?)$")
_IN_A_CODE_AFTER = re.compile(r"[/:-]\d|[^\W\d]+\d")
_CURRENCY_BEFORE = re.compile(rf"(?i)(?:{CURRENCY}|\bx)-?$")
_CURRENCY_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "CNY": "¥", "INR": "₹"}
_SYMBOL = re.compile("[$€£¥₹]")
_LONG_NUMBER = 7
_LONG_TEXT = 8
_OWN_WORD = re.compile(r"[^\W\d_]{4}")
_GROUP_BEFORE = re.compile(r"(?<![\w.,/:-])(?:[A-Z]{2})?\d{2,5} $")
_GROUP_AFTER = re.compile(r" \d{2,5}(?!\w|[.,/:-]\d)")
_JOINED_GROUP = re.compile(r"\d[-/]\|\d|\d\|[-/](?:[A-Z]*\d|[A-Z]\b)")
_BESIDE_A_CURRENCY = re.compile(rf"(?i){CURRENCY}\.? ?\||\| ?{CURRENCY}")
_LEAST_LIKENESS = 0.8
_NEAR_MISS_LENGTHS = range(5, 300)


class Match(NamedTuple):
    page: "PageText"
    lines: list[Line]
    printed: str
    """The part of those lines that is the value."""
    offset: int
    """Where that starts in the first of them."""
    is_exact: bool = True
    """False for a near miss: its digits are the same, and some letters are not."""

    @property
    def place(self) -> tuple[int, int]:
        return id(self.lines[0]), self.offset

    @property
    def source(self) -> Source:
        box = turn_box(around(line["box"] for line in self.lines), -self.page.turn)
        source = Source(image=self.page.image, box=box, text=text_of(self.lines))
        if self.page.number:
            source["page"] = self.page.number
        return source


class PageText:
    """The lines of one picture, laid out for searching."""

    def __init__(self, reading: ImageReading) -> None:
        self.image, self.number, self.turn = reading["image"], reading["page"], reading["turn"]
        self.rows = rows_of(reading["lines"])
        self.lines = [line for row in self.rows for line in row]
        self._row_numbers = {id(line): n for n, row in enumerate(self.rows) for line in row}
        self._best_labels: dict[str, tuple[float, Line]] = {}

    @cached_property
    def line_height(self) -> float:
        return median(map(height, self.lines))

    @cached_property
    def blocks(self) -> list[list[Line]]:
        return blocks_of(self.rows)

    def find(self, value: str | float) -> list[Match]:
        """Every place where the value is printed, in reading order."""
        if not isinstance(value, str):
            return self._amounts.get(Decimal(str(value)), [])
        text = " ".join(value.split())
        return [match for match in self._find_text(text) if not _has_other_currency(match, text)]

    def _find_text(self, text: str) -> list[Match]:
        if moment := _MOMENT.fullmatch(text):
            times = self._times(_hour(moment), moment["minute"], moment["second"] or "00")
            if moment["day"]:
                times = self.find(moment["day"]) if times or "T00:00" in text else []
            return times or self._texts(text)
        if dates := [found for found in find_dates(text) if found[:2] == (0, len(text))]:
            return self._dates(dates[0].readings) or self._texts(text)
        if symbol := _CURRENCY_SYMBOLS.get(text):
            return self._texts(text) or [
                Match(self, [line], symbol, line["text"].index(symbol))
                for line in self.lines
                if symbol in line["text"]
            ]
        if _AMOUNT.fullmatch(text) and (amounts := find_amounts(text)):
            # A long number may be a code, whose groups mean nothing.
            is_code = len(_digits(text)) >= _LONG_NUMBER and not re.search("[.,]", text)
            printed = self._amounts.get(amounts[0].readings[0])
            return printed or (self._texts(text) if is_code else [])
        return self._texts(text)

    def find_nearly(self, text: str) -> list[Match]:
        """Places whose words are most like the text's, and whose digits are the same."""
        found = (match for run in self._runs for match in run.find_nearly(text))
        return [match for match in found if _has_the_same_figures(match, text)]

    def best_label(self, sought: str) -> tuple[float, Line]:
        if sought not in self._best_labels:
            scored = ((label_score(sought, line["text"]), line) for line in self.lines)
            self._best_labels[sought] = max(scored, key=lambda pair: pair[0])
        return self._best_labels[sought]

    def row_number(self, line: Line) -> int:
        return self._row_numbers[id(line)]

    def texts_before(self, match: Match) -> list[str]:
        """What stands to its left in its row, the nearest last."""
        first = match.lines[0]
        row = self.rows[self.row_number(first)]
        before = [line["text"] for line in row if line["box"][0] < first["box"][0]]
        return [*before, first["text"][: match.offset]]

    def texts_above(self, match: Match) -> list[str]:
        first = match.lines[0]
        number = self.row_number(first)
        return [
            line["text"]
            for row in self.rows[max(0, number - 2) : number]
            for line in row
            if overlap_across(line, first) > 0 and first["box"][1] - line["box"][3] < height(first)
        ]

    def label_score(self, sought: str, match: Match) -> float:
        """How well the words before a match, or else those above it, name what is sought."""
        scores = [label_score(sought, text) for text in self.texts_before(match)]
        return max([*scores, *(label_score(sought, text) / 4 for text in self.texts_above(match))])

    @cached_property
    def _runs(self) -> list["_Run"]:
        """A value may go on along its row, or down its column."""
        return [
            _Run(self, self.lines),
            _Run(self, [line for block in self.blocks for line in block]),
        ]

    def _texts(self, text: str) -> list[Match]:
        found = [match for run in self._runs for match in run.find(text)]
        return list({m.place: m for m in found if _has_the_same_figures(m, text)}.values())

    def _dates(self, wanted: Sequence[date]) -> list[Match]:
        def is_meant(printed: str, readings: Sequence[date]) -> bool:
            if wanted[1:]:  # 03/04/2018 may be the 4th of March, but is not 04/03/2018.
                return readings[0] == wanted[0] or (not readings[1:] and readings[0] in wanted)
            if self._date_order and _DAY_AND_MONTH.fullmatch(printed):
                readings = read_dates(printed, self._date_order)[:1]
            return wanted[0] in readings

        return [
            Match(self, [line], printed, start)
            for line in self.lines
            for start, end, readings in _printed_dates(line["text"])
            if is_meant(printed := line["text"][start:end], readings)
        ]

    @cached_property
    def _date_order(self) -> DateOrder | None:
        """What comes first on this page, if a date such as 03/28/2018 shows it."""
        found = _DAY_AND_MONTH.findall(text_of(self.lines))
        is_day_first = {int(a) > 12 for a, _, b in found if (int(a) > 12) != (int(b) > 12)}
        return None if len(is_day_first) != 1 else "day" if is_day_first.pop() else "month"

    def _times(self, hour: int, minute: str, second: str) -> list[Match]:
        return [
            Match(self, [line], found[0], found.start())
            for line in self.lines
            for found in _TIME.finditer(line["text"])
            if (_hour(found), found["minute"]) == (hour, minute)
            and second in ("00", found["second"])
        ]

    @cached_property
    def _amounts(self) -> dict[Decimal, list[Match]]:
        matches: dict[Decimal, list[Match]] = {}
        for line in self.lines:
            for start, end, readings in _printed_amounts(line["text"]):
                match = Match(self, [line], line["text"][start:end], start)
                for amount in set(readings):
                    matches.setdefault(amount, []).append(match)
        return matches


class _Run:
    """Lines one after another, compared by their letters and digits alone."""

    def __init__(self, page: PageText, lines: Sequence[Line]) -> None:
        self._page, self._lines = page, lines
        self._text = "\n".join(line["text"] for line in lines)
        self._starts = [0, *accumulate(len(line["text"]) + 1 for line in lines)]
        spelled = [(at, c) for at, character in enumerate(self._text) for c in _plain(character)]
        self._places = [at for at, _ in spelled]
        self._plain = "".join(c for _, c in spelled)

    def find(self, text: str) -> Iterator[Match]:
        wanted = plain(text)
        for found in re.finditer(f"(?={re.escape(wanted)})", self._plain) if wanted else ():
            start, end = self._span(found.start(), found.start() + len(wanted))
            # OCR drops spaces, so a long text may be joined to a word, but not to "un" or a number.
            rests = {start: self._text[max(0, start - 4) : start], end: self._text[end : end + 4]}
            if not any(
                self._cuts(at, words=len(wanted) < _LONG_TEXT or not _OWN_WORD.match(rest))
                for at, rest in rests.items()
            ):
                yield self._match(start, end)

    def find_nearly(self, text: str) -> Iterator[Match]:
        wanted = plain(text)
        if len(wanted) not in _NEAR_MISS_LENGTHS or not self._plain:
            return
        at, within, _ = SequenceMatcher(None, self._plain, wanted, False).find_longest_match()
        reach = len(wanted) // 4 + 2
        starts = self._word_edges(at - within, reach, 0)
        ends = self._word_edges(at - within + len(wanted), reach, -1)
        candidates = [
            (likeness(self._plain[start:end], wanted), start, end)
            for start in starts
            for end in ends
            if start < end and _digits(self._plain[start:end]) == _digits(wanted)
        ]
        score, start, end = max(candidates, default=(0, 0, 0))
        if score > _LEAST_LIKENESS:
            yield self._match(*self._span(start, end))._replace(is_exact=False)

    def _word_edges(self, near: int, reach: int, side: int) -> list[int]:
        """The few nearest places where a word starts, or with `side` -1 where one ends."""
        places = range(max(-side, near - reach), min(len(self._plain) - side, near + reach + 1))
        edges = [at for at in places if not self._cuts(self._places[at + side] - side, words=True)]
        return sorted(edges, key=lambda at: abs(at - near))[:4]

    def _span(self, start: int, end: int) -> tuple[int, int]:
        return self._places[start], self._places[end - 1] + 1

    def _cuts(self, at: int, *, words: bool) -> bool:
        before, after = self._text[max(0, at - 2) : at], self._text[at : at + 5]
        if re.search(r"\d\|[.,]?\d|\d[.,]\|\d|\d \|\d{3},\d", f"{before}|{after}"):
            return True
        pair = before[-1:] + after[:1]
        is_within_a_word = re.fullmatch(r"[^\W\d_\u3040-\u9fff]{2}", pair)
        return words and bool(is_within_a_word) and not (pair[0].islower() and pair[1].isupper())

    def _match(self, start: int, end: int) -> Match:
        first, last = (bisect_right(self._starts, at) - 1 for at in (start, end - 1))
        printed = self._text[start:end].replace("\n", " ")
        lines = [*self._lines[first : last + 1]]
        return Match(self._page, lines, printed, start - self._starts[first])


def pages_of(readings: Sequence[ImageReading]) -> list[PageText]:
    """Those that have any text."""
    return [PageText(reading) for reading in readings if reading["lines"]]


def plain(text: str) -> str:
    """Its letters and digits, in lower case and without accents."""
    return "".join(map(_plain, text))


def likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, first, second, autojunk=False).ratio()


def _has_the_same_figures(match: Match, text: str) -> bool:
    return _is_grouped_alike(match.printed, text) and not _is_part_of_a_code(match)


def _is_part_of_a_code(match: Match) -> bool:
    """As the first groups of an IBAN or of a telephone number are."""
    printed, line = match.printed, match.lines[0]["text"]
    if any(
        _JOINED_GROUP.search(f"{line[:at]}|{line[at:]}")
        for at in (match.offset, match.offset + len(printed))
    ):
        return True
    is_code = re.fullmatch(r"[\dA-Z]+(?: [\dA-Z]+)+", printed) and not _printed_dates(printed)
    goes_on = _GROUP_BEFORE.search(line[: match.offset]) or _GROUP_AFTER.match(
        line, match.offset + len(printed)
    )
    return bool(is_code and goes_on) and 2 * len(_digits(printed)) >= len(plain(printed))


def _is_grouped_alike(first: str, second: str) -> bool:
    """Whether a point, comma or slash between digits in one has at least a gap in the other."""

    def after(mark: str, text: str) -> set[int]:
        return {len(_digits(text[: m.start()])) for m in re.finditer(rf"(?<=\d){mark}(?=\d)", text)}

    return all(after("[.,/]", a) <= after(r"\D+", b) for a, b in ((first, second), (second, first)))


def _has_other_currency(match: Match, text: str) -> bool:
    stated, printed = (set(_SYMBOL.findall(each)) for each in (text, text_of(match.lines)))
    return bool(stated and printed and stated.isdisjoint(printed))


def _hour(time: re.Match[str]) -> int:
    hour, half = int(time["hour"]), (time["half"] or "").lower()
    return hour % 12 + 12 * (half == "p") if half else hour


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    return "".join(words(character))


_printed_dates = lru_cache(maxsize=8192)(find_dates)


@lru_cache(maxsize=8192)
def _printed_amounts(line: str) -> list[tuple[int, int, tuple[Decimal, ...]]]:
    """The line's numbers, but for the parts of a date, a time or a code."""
    dates = [found for found in _printed_dates(line) if not line[found.start : found.end].isdigit()]

    def stands_alone(start: int, end: int) -> bool:
        if any(found.start < end and start < found.end for found in dates):
            return False
        before = line[max(0, start - 8) : start]
        is_prefixed = _IN_A_CODE_BEFORE.search(before) and not _CURRENCY_BEFORE.search(before)
        is_whole = line[start:end].isdigit() and end - start < _LONG_NUMBER
        return not (is_whole and (is_prefixed or _IN_A_CODE_AFTER.match(line, end)))

    def likely(start: int, end: int, readings: tuple[Decimal, ...]) -> tuple[Decimal, ...]:
        """$1,250 is not 1.25, though a weight may be."""
        is_money = _BESIDE_A_CURRENCY.search(f"{line[:start]}|{line[end:]}")
        return tuple(each for each in readings if not is_money or abs(each) >= abs(readings[0]))

    return [(*f[:2], likely(*f)) for f in find_amounts(line) if stands_alone(f.start, f.end)]
