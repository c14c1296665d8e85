"""The print's word on values outside any list, by the labels that they stand under."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise, product
from math import isclose

from vic_graph.evidence.differences import is_denied, is_opposite
from vic_graph.evidence.figures import size_of
from vic_graph.evidence.finding import Match, PageText, plain
from vic_graph.evidence.leaves import Leaf
from vic_graph.evidence.naming import Fit, Name, labels_of
from vic_graph.evidence.weighing import (
    SILENT,
    PrintVerdict,
    against,
    of_a_currency,
    where_found,
    where_not_found,
)

_HEAD_ROWS, _MOST_ADDENDS = 3, 5


class LabelledValues:
    """A printed label belongs to the field that it fits best."""

    def __init__(self, leaves: Sequence[Leaf], pages: Sequence[PageText]) -> None:
        self._leaves, self._pages = leaves, pages
        self._fields = [leaf for leaf in leaves if leaf.entry is None]
        self._find = cache(lambda value: [match for page in pages for match in page.find(value)])

    def weigh(self, leaf: Leaf) -> PrintVerdict:
        if not leaf.is_printable:
            return self._weigh_lack(leaf)
        if verdict := of_a_currency(leaf.value, self._pages):
            return verdict
        places = self._find(leaf.value)
        rivals = [match for match in self._beside_its_label(leaf) if leaf.is_rival(match, places)]
        if not (own := [match for match in places if not self._is_anothers(match, leaf)]):
            return self._weigh_unplaced(leaf, rivals, is_anothers=bool(places))
        fit = max(self._fit(leaf, match) for match in own)
        own = [match for match in own if self._fit(leaf, match) == fit]
        verdict = where_found(leaf, own)
        if verdict.says != "silent" and not _is_a_deduction(leaf, own[0]):
            return verdict
        for rival in rivals:
            if _overrules(leaf.name, rival, self._fit(leaf, rival), own, fit):
                return against(rival)
        if verdict.says != "silent":
            return PrintVerdict("silent", own[:1])  # Whether to keep the minus is for the looks.
        is_a_name = leaf.kind == "text" and "enum" not in leaf.shape and any(map(_is_a_name, own))
        # A subtotal above it is no rival of "Total", but a grand total below it is.
        rivals = [m for m in rivals if self._fit(leaf, m) >= fit or m.row > own[-1].row]
        is_borne_out = (fit >= Fit.SHORT or is_a_name) and not rivals
        is_borne_out &= not all(map(_is_a_rate_of_an_amount, own))
        sought = "\n".join((*leaf.name.names, leaf.name.description))
        is_labelled = bool(fit or own[0].page.label_score(sought, own[0]))
        return verdict._replace(
            says="supported" if is_borne_out else "silent", is_labelled=is_labelled
        )

    def _fit(self, leaf: Leaf, match: Match) -> Fit:
        beside, above = labels = labels_of(match)
        fit = leaf.name.fit(*labels)
        others = (each for each in self._fields if each.may_be(match))
        if not fit[0] or any(other.name.fit(*labels) > fit for other in others):
            return Fit.NONE
        if fit[0] < Fit.EXACT and _is_in_its_column(leaf.name, match):
            return Fit.MENTIONS  # The column "Amount" does not hold the amount due.
        # A label of several amounts, as at the foot of a table, is no single one's.
        row = (each for each in match.figures_of_row if each.has_cents)
        is_shared = len({each.printed for each in row if labels_of(each)[0] == beside}) > 1
        return Fit.MENTIONS if is_shared and leaf.name.fit(above) < fit else fit[0]

    def _is_anothers(self, match: Match, leaf: Leaf) -> bool:
        """Whether another field has this very value here, under its own label."""
        alike = (other for other in self._fields if other.value == leaf.value)
        return not self._fit(leaf, match) and any(self._fit(o, match) >= Fit.SHORT for o in alike)

    def _beside_its_label(self, leaf: Leaf) -> list[Match]:
        """The closest label first. What another field has under as good a label is left out."""
        held = [
            match
            for other in self._fields
            for match in (self._find(other.value) if other.is_printable and other != leaf else ())
            if self._fit(other, match) >= self._fit(leaf, match) > Fit.NONE
        ]
        found = [
            match
            for page in self._pages
            for match, labels in _values_on(page)
            if leaf.name.fit(*labels)[0] and self._fit(leaf, match) >= Fit.QUALIFIED
            if leaf.may_be(match) and not any(map(match.overlaps, held))
        ]
        return sorted(found, key=lambda match: -self._fit(leaf, match))

    def _weigh_lack(self, leaf: Leaf) -> PrintVerdict:
        """Null, an empty text or list, or a boolean."""
        if isinstance(leaf.value, bool):
            places = self._find(leaf.name.names[0].removeprefix("is "))
            is_wrong = leaf.value and places and all(map(is_denied, places))
            return against(places[0]) if is_wrong else SILENT
        for match in self._beside_its_label(leaf):
            least = Fit.QUALIFIED if match.has_cents else Fit.SHORT
            if leaf.kind == "text":  # "Tax 1.31" is no tax number.
                least = Fit.EXACT
            is_a_figure = any(match.figure.readings) or match.figure.kind == "code"
            is_filled_in = match.figure.kind == "text" and _follows_a_colon(match)
            if (is_a_figure or is_filled_in) and self._fit(leaf, match) >= least:
                return against(match)
        return SILENT

    def _weigh_unplaced(self, leaf: Leaf, rivals: list[Match], is_anothers: bool) -> PrintVerdict:
        rivals = [match for match in rivals if self._fit(leaf, match) >= Fit.SHORT]
        options = [plain(str(option)) for option in leaf.shape.get("enum", ())]
        for rival in rivals:
            is_its_opposite = is_opposite(rival.printed, str(leaf.value))
            if is_anothers or leaf.is_default or is_its_opposite or plain(rival.printed) in options:
                return against(rival)
        if leaf.is_default or options:
            return SILENT
        if is_anothers:
            return PrintVerdict("not_printed")
        if not rivals and self._is_computed(leaf):
            return SILENT
        verdict = where_not_found(leaf, self._pages)
        is_lacking = verdict.says == "not_printed"
        return against(rivals[0], "not_printed") if rivals and is_lacking else verdict

    def _is_computed(self, leaf: Leaf) -> bool:
        """From other fields, a list's columns, or two amounts printed one under the other."""
        columns: dict[Name, list[float]] = defaultdict(list)
        for each in self._leaves:
            is_an_amount = each.is_printable and each.kind == "amount"
            if is_an_amount and (each.entry or self._find(each.value)):
                columns[each.name].append(size_of(each.value))
        operands: list[list[float]] = [[len(column)] for column in columns.values()]
        operands += [[sum(column) for column in columns.values()]]
        for page in self._pages if self._leaves else ():
            ends = {each.row: size_of(each.printed) for each in page.figures if each.has_cents}
            operands += [[ends[row] + ends[below]] for row, below in pairwise(ends)]
        return any(map(leaf.follows_from, operands))


@lru_cache(maxsize=64)
def _values_on(page: PageText) -> list[tuple[Match, tuple[str, str]]]:
    """Each figure, and each line or what follows its colon, with its labels."""
    texts = ((line, line["text"].rpartition(":")[2].strip()) for line in page.lines)
    worded = [Match(page, [line], text, line["text"].rindex(text)) for line, text in texts if text]
    return [(match, labels_of(match)) for match in (*page.figures, *worded)]


def _overrules(name: Name, rival: Match, its_fit: Fit, own: Sequence[Match], fit: Fit) -> bool:
    """Whether the rival is what was asked for. Of two totals, that is the one that sums up."""
    if rival.figure.kind == "text":  # A name needs no label, but may not stand under another's.
        is_anothers = all(map(_follows_a_colon, own)) or is_opposite(rival.printed, own[0].printed)
        return its_fit >= Fit.SHORT and not fit and is_anothers
    its_words = name.fit(*labels_of(rival))[1]
    if its_words < 2 and _is_in_its_column(name, rival) and all(m.row != rival.row for m in own):
        return False  # "Amount" heads the amounts of rows, and the value may be the whole page's.
    more_words = its_words - max(name.fit(*labels_of(match))[1] for match in own)
    is_a_part = any(_adds_up(rival, match) for match in own)
    if fit < Fit.QUALIFIED:
        # "VAT" names the total VAT as well as "Total" does.
        is_a_tie = rival.has_cents and not fit and more_words <= 0 and its_fit < Fit.EXACT
        return not is_a_tie and (its_fit >= Fit.SHORT or not (fit or is_a_part))
    if its_fit >= Fit.SHORT and more_words > 0 and not is_a_part:
        return True
    if rival.figure.kind != "amount":  # "Date" beside it beats "Due date".
        return name.fit(labels_of(rival)[0])[0] == Fit.EXACT > fit
    return its_fit >= fit and any(_adds_up(match, rival) for match in own)


def _is_in_its_column(name: Name, match: Match) -> bool:
    """Whether it is an amount that only a heading names, in a row that holds more."""
    beside, above = labels_of(match)
    if match.figure.kind != "amount" or name.fit(above) <= name.fit(beside):
        return False
    return bool(beside) or len(match.figures_of_row) > 1


def _is_a_deduction(leaf: Leaf, match: Match) -> bool:
    """People give a discount by its size, though the sum that it is part of prints a minus."""
    if not (match.has_cents and min(match.figure.readings) < 0 < size_of(leaf.value)):
        return False
    near = [m for m in match.page.figures if abs(m.row - match.row) <= _MOST_ADDENDS]
    pairs = ((a, b) for a in near for b in near if a.row < match.row < b.row)
    return any(a.printed != b.printed and _leads_to(a, b) for a, b in pairs)


def _adds_up(part: Match, whole: Match) -> bool:
    """Whether it is a subtotal of the other, and not what was tendered for it."""
    return _leads_to(part, whole) and 2 * size_of(whole.printed) > size_of(part.printed)


def _leads_to(part: Match, whole: Match) -> bool:
    """Whether one amount, with some of those printed between the two, makes the other."""
    if not (part.has_cents and whole.has_cents and part.page is whole.page):
        return False
    between = [m for m in part.page.figures if m.has_cents and part.row < m.row < whole.row]
    sizes = [size_of(each.printed) for each in between[-_MOST_ADDENDS:]]
    start, end = size_of(part.printed), size_of(whole.printed)
    sums = map(sum, product(*((0, size, -size) for size in sizes)))
    return any(isclose(start + each, end, abs_tol=1e-9) for each in sums)


def _is_a_rate_of_an_amount(match: Match) -> bool:
    """In "Tax 15% 16.94", the label may be the rate's or the amount's."""
    return match.is_a_rate and any(each.has_cents for each in match.figures_of_row)


def _is_a_name(match: Match) -> bool:
    """Several words, or a line at the page's head, with no label before and no amount after."""
    is_heading = match.row < _HEAD_ROWS and not plain(match.before + match.after)
    beside, above = labels_of(match)
    is_an_item = any(each.has_cents for each in match.figures_of_row)
    return (" " in match.printed or is_heading) and not (beside or ":" in above or is_an_item)


def _follows_a_colon(match: Match) -> bool:
    before = " ".join(match.page.texts_before(match)).rstrip()
    return before.endswith(":") and not match.after.lstrip().startswith(":")
