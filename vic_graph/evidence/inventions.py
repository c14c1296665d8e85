"""Asked for an optional field that is not there, a model gives some other value that is."""

import re
from collections.abc import Sequence

from vic_graph.answers.values import find_dates
from vic_graph.evidence.claims import ADDRESS, asks_for
from vic_graph.evidence.finding import Match, PageText, plain
from vic_graph.evidence.placing import Placed, Places
from vic_graph.evidence.relevance import label_score, words

_LEAST_CODE_DIGITS, _LEAST_DIGITS_OF_A_NUMBER, _SHORTEST_WORD = 4, 7, 4
_NUMBER = {"number", "num", "no", "nr"}
_POSTCODE = re.compile(r"(?i)\b(?:zip|post(?:al)? ?code)")  # In an address, it has no label.


def is_likely_invented(placed: Placed, places: Places, pages: Sequence[PageText]) -> bool:
    """Whether an optional field's value, which is printed, seems to be printed for another."""
    claim, match = placed.claim, placed.matches[0]
    if not claim.is_optional or claim.entry is not None:
        return False
    if not placed.label_score and any(_is_part_of(match, other) for other in places.values()):
        return True
    if not re.search(r"\d", match.printed) or _has_a_short_label(match, claim.sought):
        return False
    before = _label_of(placed)
    if _POSTCODE.search(claim.sought) and ":" not in before:
        return False
    if _is_code(claim.values[0]) and not any(page.best_label(claim.sought)[0] for page in pages):
        return True
    label = _stems(before)
    if not label - _stems(claim.sought):
        return False
    if placed.label_score:  # "Invoice number" shares a word with "account number".
        return bool(_starts(claim.sought.partition("\n")[0]) - _starts(before))
    # Where other fields have found their labels, this label is not just in another language.
    return any(other.label_score for other in places.values())


def _is_part_of(match: Match, other: Placed) -> bool:
    """As a bank's code is of an IBAN. But a town may well be part of an address."""
    part = plain(match.printed)
    return not asks_for(ADDRESS, other.claim.sought) and any(
        match.lines[0] in whole.lines and part in plain(whole.printed)
        for whole in other.matches
        if 0 < len(part) < len(plain(whole.printed)) and isinstance(other.claim.values[0], str)
    )


def _label_of(placed: Placed) -> str:
    match, is_number = placed.matches[0], not isinstance(placed.claim.values[0], str)
    *earlier, before = re.split(r"\d\S*", " ".join(match.page.texts_before(match)))
    if is_number and not words(before):
        before = " ".join(earlier)  # A count or a rate may stand between an amount and its label.
    above = " ".join(match.page.texts_above(match))
    is_above = label_score(placed.claim.sought, above) > label_score(placed.claim.sought, before)
    return above if is_above or (is_number and not words(before)) else before


def _has_a_short_label(match: Match, sought: str) -> bool:
    """Such as "PO" for a purchase order, or "Acct" for an account number."""
    *_, label = "", *filter(words, match.page.texts_before(match))
    name, printed = (
        [word for word in words(text) if word not in _NUMBER]
        for text in (sought.partition("\n")[0], label)
    )
    if len(printed) != 1 or not name or not 1 < len(short := printed[0]) <= _SHORTEST_WORD:
        return False
    word = "telephone" if short == "tel" and "phone" in name else name[0] * (len(name) == 1)
    is_contracted = re.match(".*".join(short), word)
    return bool(is_contracted) or short == "".join(each[0] for each in name)


def _is_code(value: object) -> bool:
    text = str(value)
    digits = sum(map(str.isdigit, text))
    least = _LEAST_CODE_DIGITS if isinstance(value, str) else _LEAST_DIGITS_OF_A_NUMBER
    has_many_digits = digits >= max(least, len(plain(text)) / 3)
    return has_many_digits and not (re.search("[.,]", text) or find_dates(text))


def _starts(text: str) -> set[str]:
    return {word[:_SHORTEST_WORD] for word in words(text)}


def _stems(text: str) -> set[str]:
    """Shorter words, such as "No" and "Ref", tell no label from another."""
    return {start for start in _starts(text) if len(start) == _SHORTEST_WORD}
