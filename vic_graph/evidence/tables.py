"""Where the entries of a list are printed: each in its own rows, and each field in its column."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import takewhile

from vic_graph.evidence.finding import Match, PageText
from vic_graph.evidence.leaves import Leaf
from vic_graph.evidence.lines import width
from vic_graph.evidence.naming import Name

_MOST_ROWS = 4  # Of one entry, or between a heading and an entry.
_ROWS_TRIED = 8  # Of the many that may have a value, so that time is linear in a list's length.
_NAMING = ("text", "code")
Entry = Sequence[Leaf]


class Table:
    """A list on its pages. Rows are numbered through all of them."""

    def __init__(self, entries: Sequence[Entry], pages: Sequence[PageText]) -> None:
        self._entries, self._pages = entries, pages
        self._rows = [(page, row) for page in pages for row in range(len(page.rows))]
        self._numbers = {row: number for number, row in enumerate(self._rows)}
        self._figures = self._by_row([match for page in pages for match in page.figures])
        self.find = cache(lambda value: self._by_row([m for p in pages for m in p.find(value)]))
        self._rows_with = cache(lambda value: sorted(self.find(value)))
        self._heading_of = cache(self._heading)
        self._held: dict[int, list[Match]] = defaultdict(list)
        self.cells: dict[str, Match] = {}
        """By a leaf's path, its place in its own entry."""
        self._own_rows: dict[str | None, int] = {}
        """By an entry's path, the row that has most of its figures."""
        self._place_entries()

    def unclaimed(self, leaf: Leaf) -> list[Match]:
        """The figures in its entry's row that no field has."""
        return self._unclaimed(self._own_rows.get(leaf.entry, -1))

    def under_heading(self, leaf: Leaf) -> list[Match]:
        """The figures in its entry's row, in the column whose heading names it."""
        figures = self._figures.get(self._own_rows.get(leaf.entry, -1), [])
        heading = self._heading_of(leaf.name)
        return [each for each in figures if heading and _is_in_line(each, heading)]

    def missing_row(self) -> Match | None:
        """A row that no entry has, with figures in the columns that the entries fill."""
        cells = ([self.cells.get(leaf.path) for leaf in entry] for entry in self._entries)
        amounts = [[m for m in own if m and m.figure.kind == "amount"] for own in cells]
        if not (model := max(amounts, key=len)):
            return None
        cents = [each for each in self._unclaimed(self._row_of(model[0])) if each.has_cents]
        columns = [*{each.place: each for each in model + cents}.values()]
        total = sum(max(own, key=_span).figure.readings[0] for own in amounts if own)
        sum_rows = self.find(round(float(total), 4))
        headings = filter(None, (self._heading_of(leaf.name) for leaf in self._entries[0]))
        top = min(map(self._row_of, headings), default=0)
        free = {
            row: each for row, each in self._figures.items() if row >= top and not self._held[row]
        }
        # With three of their amounts, it is an entry however far away, and whatever adds up.
        for row, figures in free.items():
            shared = [c for c in columns if c.has_cents and any(_is_like(f, c) for f in figures)]
            if shared[2:] and max(model, key=_span) in shared and row not in sum_rows:
                return max(figures, key=_span)
        first, last = min(self._own_rows.values()), max(self._own_rows.values())
        # Past the last entry, a lone amount is as likely a tax or a total.
        reach = 2 * _MOST_ROWS if columns[1:] else 0
        alike = {
            row: max(figures, key=_span)
            for row, figures in free.items()
            if first - reach <= row <= last + reach or figures[0].page is not model[0].page
            if all(any(_is_like(f, c) for f in figures) for c in columns)
        }
        # Where the entries' sum follows, and is no entry itself, only a free item can be missing.
        sums = {row for row in sum_rows if row > last} - {*[*alike][:-1]}
        return next((m for m in alike.values() if not sums or m.figure.readings == (0,)), None)

    def _heading(self, name: Name) -> Match | None:
        """The nearest line above the first entry that names a field."""
        end = min(self._own_rows.values(), default=0)
        for page, row in reversed(self._rows[max(0, end - 2 * _MOST_ROWS) : end]):
            if lines := [line for line in page.rows[row] if name.heads(line["text"])]:
                return Match(page, lines[-1:], lines[-1]["text"], 0)
        return None

    def _place_entries(self) -> None:
        anchors: dict[int, int] = {}
        for by_name in (True, False):  # An entry's name shows its row more surely than a figure.
            row = -1
            for number, entry in enumerate(self._entries):
                if number not in anchors and (anchor := self._anchor(entry, row, by_name)):
                    anchors[number] = self._row_of(anchor)
                    self._held[anchors[number]] += [anchor]
                row = anchors.get(number, row)
        taken = {*anchors.values()}

        def best_row(number: int, step: int) -> tuple[int, int]:
            first = anchors[number]
            onward = range(first + step, first + step * _MOST_ROWS, step)
            rows = [first, *takewhile(lambda row: row not in taken, onward)]
            counts = [self._count(self._entries[number], row, first) for row in rows]
            return max(counts), rows[counts.index(max(counts))]

        # Figures stand below their names, or above, but the same way throughout.
        step = max((1, -1), key=lambda step: sum(best_row(n, step)[0] for n in anchors))
        self._own_rows = {self._entries[n][0].entry: best_row(n, step)[1] for n in anchors}
        taken.update(self._own_rows.values())
        for number, first in anchors.items():
            own = self._own_rows[self._entries[number][0].entry]
            near = range(own - _MOST_ROWS, own + _MOST_ROWS + 1)
            rows = [row for row in near if row in (own, first) or row not in taken]
            for leaf in (entry := self._entries[number]):
                # Of equal figures, the last field has the one on the right.
                self._place(leaf, rows, own, step=-1 if entry[1:] and leaf is entry[-1] else 1)

    def _anchor(self, entry: Entry, after: int, by_name: bool) -> Match | None:
        """A free place of its rarest value, with most of the others. Of equals, the next."""
        leaves = [leaf for leaf in entry if (leaf.kind in _NAMING) == by_name]
        places: list[tuple[tuple[int, int], Match]] = []
        for leaf in sorted(leaves, key=lambda leaf: len(self.find(leaf.value))):
            rows = self._rows_with(leaf.value)
            at = bisect_right(rows, after)
            for row in (*rows[at : at + _ROWS_TRIED], *rows[max(0, at - _ROWS_TRIED) : at]):
                count = self._count(entry, row, row)
                near = max(self._count(entry, row + step, row) for step in (-2, -1, 1, 2))
                if by_name or not entry[1:] or (not self._held[row] and 2 * count >= len(leaves)):
                    free = filter(self._is_free, self.find(leaf.value)[row])
                    places += [((count, near * by_name), match) for match in free]
            if places and by_name:
                break
        return max(places, key=lambda place: place[0])[1] if places else None

    def _place(self, leaf: Leaf, rows: Sequence[int], own: int, step: int) -> None:
        headed = self.under_heading(leaf)
        if places := [match for row in rows for match in self._places(leaf, row, own)][::step]:
            self.cells[leaf.path] = best = min(
                places,
                key=lambda m: (abs(self._row_of(m) - own), m not in headed, not self._is_free(m)),
            )
            self._held[self._row_of(best)] += [best]

    def _places(self, leaf: Leaf, row: int, own: int) -> list[Match]:
        """An entry may take several rows, but has no second figure in a column that holds one."""
        places = self.find(leaf.value).get(row, [])
        filled = self._unclaimed(own) if places and row != own and leaf.kind != "text" else []
        return [match for match in places if not any(_is_like(each, match) for each in filled)]

    def _count(self, entry: Entry, row: int, own: int) -> int:
        return sum(bool(self._places(leaf, row, own)) for leaf in entry if leaf.kind != "text")

    def _unclaimed(self, row: int) -> list[Match]:
        return [*filter(self._is_free, self._figures.get(row, ()))]

    def _is_free(self, match: Match) -> bool:
        return not any(each.overlaps(match) for each in self._held[self._row_of(match)])

    def _row_of(self, match: Match) -> int:
        return self._numbers[match.page, match.row]

    def _by_row(self, matches: Sequence[Match]) -> dict[int, list[Match]]:
        rows: dict[int, list[Match]] = {}
        for match in matches:
            rows.setdefault(self._row_of(match), []).append(match)
        return rows


def first_row_under(names: Sequence[Name], pages: Sequence[PageText]) -> Match | None:
    """The first figure under a row that has headings for two of these fields."""
    for page in pages:
        for number, row in enumerate(page.rows):
            parts = [part for line in row for part in (line["text"], *line["text"].split())]
            if sum(any(map(name.heads, parts)) for name in names) > 1:
                return next((m for m in page.figures if 0 < m.row - number < _MOST_ROWS), None)
    return None


def _is_like(first: Match, second: Match) -> bool:
    is_same_form = first.figure.kind == second.figure.kind and first.has_cents == second.has_cents
    return is_same_form and _is_in_line(first, second)


def _is_in_line(first: Match, second: Match) -> bool:
    (left, right), (other_left, other_right) = _span(first), _span(second)
    return left < other_right and other_left < right


def _span(match: Match) -> tuple[float, float]:
    """Its left and right, with half a character to spare, as if all were equally wide."""
    line = match.lines[0]
    each = width(line) / len(line["text"])
    left = line["box"][0] + each * match.offset
    return left - each / 2, left + each * (len(match.printed) + 0.5)
