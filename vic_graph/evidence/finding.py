"""Finding a value in the lines of a page, however it is printed there."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import accumulate, groupby, pairwise
from statistics import median
from typing import NamedTuple

from vic_graph.evidence import lines as layout
from vic_graph.evidence.figures import Figure, as_figure, digits_of, figures_in, keys_of
from vic_graph.evidence.lines import ImageReading, Line, height, overlap_across, text_of
from vic_graph.evidence.relevance import label_score, words
from vic_graph.trace import Source

# A bar stands for the edge of a match, which is then within a word, or a number or a code.
_IN_A_WORD = re.compile(r"(?![a-z]\|[A-Z])[^\W\d_\u3040-\u9fff]\|[^\W\d_\u3040-\u9fff]")
_IN_A_NUMBER = re.compile(r"\d\|[.,/-]?\d|\d[.,/-]\|\d|\d\|[-/][A-Z]+\d|\d \|\d{3},\d")
_IN_GROUPS = re.compile(r"(?<![\w.,/:-])[A-Z]{0,2}\d{2,5} \||\| \d{2,5}(?!\w|[.,/:-]\d)")
_LONG_TEXT = 8
_LEAST_LIKENESS = 0.8
_NEAR_MISS_LENGTHS = range(5, 300)


class Match(NamedTuple):
    page: "PageText"
    lines: list[Line]
    printed: str
    """The part of those lines that is the value."""
    offset: int
    """Where that starts in the first of them."""
    figure: Figure = Figure("text", 0, 0)
    is_exact: bool = True

    @property
    def place(self) -> tuple[int, int]:
        return id(self.lines[0]), self.offset

    @property
    def row(self) -> int:
        return self.page.row_number(self.lines[0])

    @property
    def before(self) -> str:
        return self.lines[0]["text"][: self.offset]

    @property
    def after(self) -> str:
        return text_of(self.lines)[self.offset + len(self.printed) :]

    @property
    def rest_of_row(self) -> str:
        left = self.lines[-1]["box"][0]
        return (
            f"{self.after} {text_of([n for n in self.page.rows[self.row] if n['box'][0] > left])}"
        )

    @property
    def figures_of_row(self) -> Sequence["Match"]:
        return self.page.figures_by_row.get(self.row, ())

    @property
    def is_a_rate(self) -> bool:
        return self.after.lstrip().startswith("%")

    @property
    def has_cents(self) -> bool:
        return self.figure.kind == "amount" and not self.printed.isdigit()

    @property
    def source(self) -> Source:
        box = layout.on_picture(
            layout.around(line["box"] for line in self.lines), self.page.reading
        )
        source = Source(image=self.page.image, box=box, text=text_of(self.lines))
        if self.page.number:
            source["page"] = self.page.number
        return source

    def overlaps(self, other: "Match") -> bool:
        if other.lines[0] is self.lines[0]:
            return -len(other.printed) < other.offset - self.offset < len(self.printed)
        return any(line is each for line in self.lines for each in other.lines)


class PageText:
    """The lines of one picture, laid out for searching."""

    def __init__(self, reading: ImageReading) -> None:
        self.image, self.number, self.turn = reading["image"], reading["page"], reading["turn"]
        self.reading, self.is_partial = reading, reading.get("is_partial", False)
        self.rows = layout.rows_of(reading["lines"])
        self.lines = [line for row in self.rows for line in row]
        self._row_numbers = {id(line): n for n, row in enumerate(self.rows) for line in row}

    @cached_property
    def line_height(self) -> float:
        return median(map(height, self.lines))

    @cached_property
    def blocks(self) -> list[list[Line]]:
        return layout.blocks_of(self.rows)

    @cached_property
    def figures(self) -> list[Match]:
        """Its dates, times, amounts and codes, in reading order."""
        return [
            Match(self, [line], line["text"][figure.start : figure.end], figure.start, figure)
            for line in self.lines
            for figure in figures_in(line["text"])
        ]

    @cached_property
    def figures_by_row(self) -> dict[int, list[Match]]:
        return {row: [*figures] for row, figures in groupby(self.figures, lambda each: each.row)}

    def find(self, value: str | float) -> list[Match]:
        """Every place with the value's figures or letters. Its sign or unit may differ there."""
        wanted = as_figure(value)
        found = [match for key in keys_of(wanted) for match in self._by_reading.get(key, ())]
        # A long number may be a code, whose groups mean nothing.
        if isinstance(value, str) and not found and (wanted.kind != "amount" or value.isdigit()):
            found = [match for run in self._runs for match in run.find(value)]
        if wanted.kind == "date" and not found:
            found = [m for m in self._broken_dates if keys_of(m.figure) & keys_of(wanted)]
        return [*{match.place: match for match in found}.values()]

    def find_nearly(self, text: str) -> list[Match]:
        """Places whose words are most like the text's, and whose digits are the same."""
        return [m for m in self.find_alike(text) if has_same_figures(m, text)]

    def find_alike(self, text: str) -> list[Match]:
        return [match for run in self._runs for match in run.find_alike(text)]

    def best_label(self, sought: str) -> tuple[float, Line]:
        scored = ((label_score(sought, line["text"]), line) for line in self.lines)
        return max(scored, key=lambda pair: pair[0])

    def row_number(self, line: Line) -> int:
        return self._row_numbers[id(line)]

    def texts_before(self, match: Match) -> list[str]:
        """What stands to its left in its row, the nearest last."""
        left = match.lines[0]["box"][0]
        before = [line["text"] for line in self.rows[match.row] if line["box"][0] < left]
        return [*before, match.before]

    def texts_above(self, match: Match) -> list[str]:
        first = match.lines[0]
        return [
            line["text"]
            for row in self.rows[max(0, match.row - 2) : match.row]
            for line in row
            if overlap_across(line, first) > 0 and first["box"][1] - line["box"][3] < height(first)
        ]

    def label_score(self, sought: str, match: Match) -> float:
        """How much the words before a match, or else those above it, resemble what is sought."""
        scores = [label_score(sought, text) for text in self.texts_before(match)]
        return max([*scores, *(label_score(sought, text) / 4 for text in self.texts_above(match))])

    @cached_property
    def _runs(self) -> list["_Run"]:
        """A value may go on along its row, or down its column."""
        return [_Run(self, self.lines), _Run(self, [n for block in self.blocks for n in block])]

    @cached_property
    def _broken_dates(self) -> list[Match]:
        """Those that go on in the next line."""
        return [
            Match(self, [*pair], text_of(pair)[figure.start : figure.end], figure.start, figure)
            for block in self.blocks
            for pair in pairwise(block)
            for figure in figures_in(text_of(pair))
            if figure.kind == "date" and figure.start < len(pair[0]["text"]) < figure.end
        ]

    @cached_property
    def _by_reading(self) -> dict[object, list[Match]]:
        matches: dict[object, list[Match]] = {}
        for match in self.figures:
            for key in keys_of(match.figure):
                matches.setdefault(key, []).append(match)
        return matches


class _Run:
    """Lines one after another, compared by their letters and digits alone."""

    def __init__(self, page: PageText, lines: Sequence[Line]) -> None:
        self._page, self._lines = page, lines
        self._text = "\n".join(line["text"] for line in lines)
        self._starts = [0, *accumulate(len(line["text"]) + 1 for line in lines)]
        self._places = [at for at, character in enumerate(self._text) for _ in plain(character)]
        self._plain = "".join(map(plain, self._text))

    def find(self, text: str) -> Iterator[Match]:
        wanted, at = plain(text), -1
        while wanted and (at := self._plain.find(wanted, at + 1)) >= 0:
            match = self._match(at, at + len(wanted))
            edges = (self._places[at], self._places[at + len(wanted) - 1] + 1)
            # OCR drops spaces, so a long text may be joined to another word.
            is_cut = any(self._cuts(edge, words=len(wanted) < _LONG_TEXT) for edge in edges)
            if not is_cut and has_same_figures(match, text):
                yield match

    def find_alike(self, text: str) -> Iterator[Match]:
        wanted = plain(text)
        if len(wanted) not in _NEAR_MISS_LENGTHS or not self._plain:
            return
        at, within, _ = SequenceMatcher(None, self._plain, wanted, False).find_longest_match()
        reach = len(wanted) // 4 + 2
        candidates = [
            (SequenceMatcher(None, self._plain[start:end], wanted, False).ratio(), start, end)
            for start in self._word_edges(at - within, reach, 0)
            for end in self._word_edges(at - within + len(wanted), reach, -1)
        ]
        likeness, start, end = max(candidates, default=(0, 0, 0))
        if likeness > _LEAST_LIKENESS:
            yield self._match(start, end)._replace(is_exact=False)

    def _word_edges(self, near: int, reach: int, side: int) -> list[int]:
        """The few nearest places where a word starts, or with `side` -1 where one ends."""
        places = range(max(-side, near - reach), min(len(self._plain) - side, near + reach + 1))
        edges = [at for at in places if not self._cuts(self._places[at + side] - side, words=True)]
        return sorted(edges, key=lambda at: abs(at - near))[:4]

    def _cuts(self, at: int, *, words: bool) -> bool:
        edge = f"{self._text[max(0, at - 2) : at]}|{self._text[at : at + 5]}"
        return bool(_IN_A_NUMBER.search(edge) or (words and _IN_A_WORD.search(edge)))

    def _match(self, start: int, end: int) -> Match:
        start, end = self._places[start], self._places[end - 1] + 1
        first, last = (bisect_right(self._starts, at) - 1 for at in (start, end - 1))
        printed = self._text[start:end].replace("\n", " ")
        lines = [*self._lines[first : last + 1]]
        return Match(self._page, lines, printed, start - self._starts[first])


def pages_of(readings: Sequence[ImageReading]) -> list[PageText]:
    """Those that have any text."""
    return [PageText(reading) for reading in readings if reading["lines"]]


@lru_cache(maxsize=8192)
def plain(text: str) -> str:
    """Its letters and digits, in lower case and without accents."""
    return "".join(words(text))


def has_same_figures(match: Match, text: str) -> bool:
    """Half an IBAN is not the IBAN, and "12/3" is not "1/23", though it may be "12 3"."""

    def digits_before(mark: str, text: str) -> set[int]:
        return {len(digits_of(text[: m.end()])) for m in re.finditer(rf"\d{mark}(?=\d)", text)}

    is_in_groups = " " in match.printed and as_figure(text).kind != "text"
    goes_on = is_in_groups and _IN_GROUPS.search(f"{match.before}|{match.after}")
    if goes_on or digits_of(match.printed) != digits_of(text):
        return False
    pairs = ((match.printed, text), (text, match.printed))
    return all(digits_before("[.,/]", a) <= digits_before(r"\D+", b) for a, b in pairs)
