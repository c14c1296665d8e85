"""Asked for an optional field that is not there, a model gives some other value that is."""

import re
from collections.abc import Sequence

from vic_graph.answers.values import find_dates
from vic_graph.evidence.finding import PageText, plain
from vic_graph.evidence.placing import Placed, Places
from vic_graph.evidence.relevance import words

_LEAST_CODE_DIGITS, _LEAST_DIGITS_OF_A_NUMBER, _SHORTEST_WORD = 4, 7, 4


def is_likely_invented(placed: Placed, places: Places, pages: Sequence[PageText]) -> bool:
    """Whether an optional field's figure, which is printed, seems to be printed for another."""
    claim, match = placed.claim, placed.matches[0]
    if not (claim.is_optional and claim.entry is None and re.search(r"\d", match.printed)):
        return False
    if _is_code(claim.values[0]) and not any(page.best_label(claim.sought)[0] for page in pages):
        return True
    *earlier, before = re.split(r"\d\S*", " ".join(match.page.texts_before(match)))
    if not (words(before) or isinstance(claim.values[0], str)):
        before = " ".join(earlier)  # A count or a rate may stand between an amount and its label.
    label = _stems(before)
    if not label - _stems(claim.sought):
        return False
    if placed.label_score:  # "Invoice number" shares a word with "account number".
        return bool(_starts(claim.sought.partition("\n")[0]) - _starts(before))
    # Where other fields have found their labels, this label is not just in another language.
    return any(other.label_score for other in places.values())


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
