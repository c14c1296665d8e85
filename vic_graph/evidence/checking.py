"""Checking an answer against the print: where each value is, and which are nowhere."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from vic_graph.answers.answer import Answer
from vic_graph.answers.comparing import same_value
from vic_graph.answers.schemas import ResponseSchema
from vic_graph.answers.values import find_dates
from vic_graph.evidence.claims import ADDRESS, NAME, Claim, asks_for, claims_in
from vic_graph.evidence.completing import whole_address, whole_name
from vic_graph.evidence.finding import Match, Page, plain

_CODE = re.compile(r"[^.,]*\d[^.,]*")
_LEAST_CODE_DIGITS = 4


@dataclass(frozen=True)
class Placed:
    """A claim with the place of each of its values that is printed."""

    claim: Claim
    matches: Sequence[Match]
    label_score: float = 0
    is_anothers: bool = False
    """Whether it only repeats what is printed for another field."""

    @property
    def is_printed(self) -> bool:
        return len(self.matches) == len(self.claim.values) and not self.is_anothers

    @property
    def lacks_its_label(self) -> bool:
        """Names, addresses, dates and the entries of a list often have none."""
        claim = self.claim
        stands_alone = asks_for(NAME, claim.sought)
        if asks_for(ADDRESS, claim.sought):
            stands_alone = whole_address(self.matches[0]) is not None
        return not (
            self.label_score or stands_alone or claim.entry or find_dates(str(claim.values[0]))
        )


Places = Mapping[str | None, Placed]


@dataclass(frozen=True)
class Checked:
    answer: Answer
    """With its sources, and `not_printed` where that is due."""
    places: Places
    warnings: list[str]
    """One for each value that took the printed words."""

    @cached_property
    def printed(self) -> set[str | None]:
        """The paths of the leaves that must be printed, and are."""
        due = {path for path, placed in self.places.items() if placed.claim.must_be_printed}
        leaves = self.answer.leaves()
        return {path for path, leaf in leaves if path in due and "not_printed" not in leaf.doubts}


def check(
    answer: Answer,
    question: str,
    schema: ResponseSchema | None,
    pages: Sequence[Page],
    *,
    is_small: bool,
) -> Checked:
    places = place(claims_in(answer, question, schema, pages), pages, is_small=is_small)
    warnings = []

    def checked(path: str | None, leaf: Answer) -> Answer:
        if not (placed := places.get(path)):
            return leaf
        claim = placed.claim
        if not placed.is_anothers:
            leaf = replace(leaf, sources=[match.source for match in placed.matches])
        if not claim.must_be_printed:
            return leaf
        if not placed.is_printed or _is_a_code_with_no_label(claim, pages):
            return leaf.without("unrated").doubted({"not_printed": 0})
        for value, match in zip(claim.values, placed.matches, strict=True):
            if not match.is_exact:
                leaf = replace(leaf, value=_reworded(leaf.value, value, match.printed))
                warnings.append(f"{path or 'The answer'}: {value!r} is printed {match.printed!r}.")
        return leaf

    return Checked(answer.map_leaves(checked), places, warnings)


def place(claims: Sequence[Claim], pages: Sequence[Page], *, is_small: bool) -> Places:
    """Of several places, a value takes the one with its label, or near the rest of its entry."""
    found = {c.path: [_find(c, value, pages, is_small) for value in c.values] for c in claims}
    places: dict[str | None, Placed] = {}
    taken: set[tuple[int, int]] = set()
    entries: dict[str | None, Match] = {}

    def rank(claim: Claim, match: Match) -> tuple[float, ...]:
        if claim.entry is None:
            return -match.page.label_score(claim.sought, match), match.place in taken
        return match.place in taken, _rows_apart(match, entries.get(claim.entry, match))

    # A value that is printed once shows where the rest of its entry is.
    for claim in sorted(claims, key=lambda claim: len(found[claim.path][0]) != 1):
        best = [min(each, key=lambda m: rank(claim, m)) for each in found[claim.path] if each]
        score = best[0].page.label_score(claim.sought, best[0]) if best else 0
        places[claim.path] = Placed(claim, best, score)
        taken.update(match.place for match in best)
        if best:
            entries.setdefault(claim.entry, best[0])
    return _with_repeats_marked(places)


def _find(claim: Claim, value: str | float, pages: Sequence[Page], is_small: bool) -> list[Match]:
    matches = [match for page in pages for match in page.find(value)]
    if not (isinstance(value, str) and claim.is_free_text and claim.must_be_printed):
        return matches
    matches = matches or [match for page in pages for match in page.find_nearly(value)]
    if not is_small or claim.entry:
        return matches
    if asks_for(ADDRESS, claim.sought):
        wholes = [*filter(None, map(whole_address, matches))] or matches
    elif asks_for(NAME, claim.sought) and not re.search("(?i)first|last|given|sur", claim.sought):
        wholes = [*map(whole_name, matches)]
    else:
        return matches
    return [m._replace(is_exact=plain(m.printed) == plain(value)) for m in wholes]


def _reworded(text: str, value: str, printed: str) -> str:
    reworded = text.replace(value, printed, 1) if value in text else printed
    return reworded[:-1] if reworded.endswith(("..", ",.")) else reworded


def _rows_apart(first: Match, second: Match) -> float:
    if first.page is not second.page:
        return float("inf")
    return abs(first.page.row_number(first.lines[0]) - first.page.row_number(second.lines[0]))


def _with_repeats_marked(places: Places) -> Places:
    """An optional field that has another's value needs a label that suits it better."""
    by_print = defaultdict(list)
    for placed in places.values():
        if placed.matches and placed.claim.entry is None:
            by_print[plain(placed.matches[0].printed)].append(placed)
    marked = dict(places)
    for alike in by_print.values():
        for placed in (each for each in alike if each.claim.is_optional):
            match = placed.matches[0]
            if any(
                match.page.label_score(other.claim.sought, match) >= placed.label_score
                for other in alike
                if other is not placed and same_value(other.claim.values, placed.claim.values)
            ):
                marked[placed.claim.path] = replace(placed, is_anothers=True)
    return marked


def _is_a_code_with_no_label(claim: Claim, pages: Sequence[Page]) -> bool:
    """Asked for a number that is not there, a model gives some other that is."""
    value = claim.values[0]
    if not (claim.is_optional and claim.entry is None and _CODE.fullmatch(text := str(value))):
        return False
    digits = sum(map(str.isdigit, text))
    is_code = digits >= max(_LEAST_CODE_DIGITS, len(plain(text)) / 3) and not find_dates(text)
    return is_code and not any(page.best_label(claim.sought)[0] for page in pages)
