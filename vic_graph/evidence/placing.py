"""Choosing, of the places where a value is printed, the one that is its own."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from vic_graph.answers.comparing import same_value
from vic_graph.answers.values import find_dates
from vic_graph.evidence.claims import ADDRESS, NAME, Claim, asks_for
from vic_graph.evidence.completing import whole_address, whole_name
from vic_graph.evidence.finding import Match, PageText, plain
from vic_graph.evidence.lines import overlap_across

_MOST_ROWS_APART = 4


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


def place(claims: Sequence[Claim], pages: Sequence[PageText], *, is_small: bool) -> Places:
    """Of several places, a value takes the one with its label, or near the rest of its entry."""
    found = {c.path: [_find(c, value, pages, is_small) for value in c.values] for c in claims}
    places: dict[str | None, Placed] = {}
    owners: dict[tuple[int, int], str | None] = {}
    anchors: dict[str, Match] = {}
    values_in_row = Counter(
        (c.entry, row) for c in claims if c.entry for row in set(map(_row, found[c.path][0]))
    )

    def rank(claim: Claim, match: Match) -> tuple[float, ...]:
        if claim.entry is None:
            return -match.page.label_score(claim.sought, match), match.place in owners
        if anchor := anchors.get(claim.entry):
            return _rows_apart(match, anchor), match.place in owners
        return -values_in_row[claim.entry, _row(match)], match.place in owners

    # An entry's name, or else a value that is printed once, shows where the rest of it is.
    for claim in sorted(claims, key=lambda c: (not c.is_free_text, len(found[c.path][0]) != 1)):
        own = found[claim.path]
        if entry := claim.entry:
            own = [[m for m in own[0] if _is_in_entry(m, anchors.get(entry), claim.sought)]]
            own = [[m for m in own[0] if (owners.get(m.place) or entry) == entry]]
        best = [min(each, key=lambda m: rank(claim, m)) for each in own if each]
        score = best[0].page.label_score(claim.sought, best[0]) if best else 0
        places[claim.path] = Placed(claim, best, score)
        owners |= {match.place: entry for match in best if match.place not in owners or entry}
        if best and entry:
            anchors.setdefault(entry, best[0])
    return _with_repeats_marked(places)


def _find(
    claim: Claim, value: str | float, pages: Sequence[PageText], is_small: bool
) -> list[Match]:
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


def _row(match: Match) -> tuple[int, int]:
    return match.page.image, match.page.row_number(match.lines[0])


def _rows_apart(first: Match, second: Match) -> float:
    if first.page is not second.page:
        return float("inf")
    return abs(_row(first)[1] - _row(second)[1])


def _is_in_entry(match: Match, anchor: Match | None, sought: str) -> bool:
    """An entry may take several rows, but has no second figure in a column that holds one."""
    if anchor is None or not (apart := _rows_apart(match, anchor)):
        return True
    has_a_label = re.search(r"[^\W\d]{4}", match.lines[0]["text"][: match.offset])
    if apart > _MOST_ROWS_APART or (has_a_label and not match.page.label_score(sought, match)):
        return False
    row = anchor.page.rows[anchor.page.row_number(anchor.lines[0])]
    others = (line for line in row if line["text"] != anchor.printed)
    return not re.search(r"\d", match.printed) or not any(
        re.search(r"\d", line["text"]) and overlap_across(line, match.lines[0]) > 0
        for line in others
    )


def _with_repeats_marked(places: Places) -> Places:
    by_print = defaultdict(list)
    for placed in places.values():
        if placed.matches and placed.claim.entry is None:
            by_print[plain(placed.matches[0].printed)].append(placed)
    return {**places} | {
        placed.claim.path: replace(placed, is_anothers=True)
        for alike in by_print.values()
        for placed in alike
        if any(_repeats(placed, other) for other in alike if other is not placed)
    }


def _repeats(placed: Placed, other: Placed) -> bool:
    """Whether a field has another's value, at a place whose label suits the other better."""
    claim, match = placed.claim, placed.matches[0]
    if not same_value(other.claim.values, claim.values):
        return False
    lead = match.page.label_score(other.claim.sought, match) - placed.label_score
    is_one_place = match.place == other.matches[0].place
    if claim.is_optional:
        return (
            lead >= 0 if is_one_place else lead > 0 or other.label_score > 0 == placed.label_score
        )
    return is_one_place and lead > 0 and match.page.best_label(claim.sought)[0] > placed.label_score
