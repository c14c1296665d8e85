"""Whether a printed label names a field, going by the user's own words for it."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from vic_graph.evidence.figures import without_currency
from vic_graph.evidence.finding import Match
from vic_graph.evidence.relevance import QUOTED, words

# A figure that is no rate, or a colon, ends a label.
_LABEL_END = re.compile(r"\d(?![\d.,]* ?%)[\d.,/-]*|[:：]")
# In another language no phrase is found, so the print is silent and a look decides.
_ASKED_FOR = re.compile(r"(?i)\b(?:the|my|any|no) (.+?)(?= is | are |[,.;?(]|$)")
_SHORT_WORD, _ABBREVIATION = 2, 4


class Fit(IntEnum):
    """How a label fits a name such as "total amount"."""

    NONE = 0
    MENTIONS = 1  # "Tax included in total"
    QUALIFIED = 2  # "Subtotal", "Grand total", "Total incl. tax"
    SHORT = 3  # "Total"
    EXACT = 4  # "Total amt"


class Name(NamedTuple):
    """What a field or a question calls a value."""

    names: tuple[str, ...]
    description: str
    """The user's other words for it, which a label may have too."""

    @classmethod
    def of_question(cls, text: str) -> "Name":
        """The label that it quotes, or else the phrase that it asks for."""
        return cls(tuple(QUOTED.findall(text) or _ASKED_FOR.findall(text) or [text]), text)

    def fit(self, *labels: str) -> tuple[Fit, int]:
        """Of the label that fits best, with the number of the name's words that it has."""
        return max(_fit(name, self.description, each) for name in self.names for each in labels)

    def heads(self, line: str) -> bool:
        """Whether a line is its column's heading. That of unit prices may say only "Price"."""
        is_last_word = _label_words(line) == _label_words(self.names[0])[-1:] != []
        return is_last_word or self.fit(line)[0] >= Fit.QUALIFIED


def labels_of(match: Match) -> tuple[str, str]:
    """The nearest words to its left, and a line above it that holds no value of its own."""
    parts = [part for text in match.page.texts_before(match) for part in _LABEL_END.split(text)]
    beside = next(filter(_label_words, reversed(parts)), "")
    above = "" if _label_words(match.before) else "".join(match.page.texts_above(match)[-1:])
    return beside, "" if "".join(_LABEL_END.split(above)[1:]).strip() else above


@lru_cache(maxsize=8192)
def _fit(name: str, description: str, label: str) -> tuple[Fit, int]:
    """A label needs the name's first word, and most of a long name."""
    named, described, printed = _label_words(name), words(description), _label_words(label)
    if not (named and printed):
        return Fit.NONE, 0
    if "".join(printed) in ("".join(named), "".join(described)):
        return Fit.EXACT, len(named)
    shared = sum(any(_stands_for(each, word) for each in printed) for word in named)
    others = [w for w in printed if not any(_stands_for(w, own) for own in (*named, *described))]
    # A long word may be joined to another, as in "Subtotal", or where OCR dropped a space.
    is_joined = named[0][_ABBREVIATION:] and any(
        named[0] in word and len(word) > len(named[0]) + _SHORT_WORD for word in printed
    )
    has_first = is_joined or any(_stands_for(word, named[0]) for word in printed)
    if not has_first or (named[2:] and 2 * shared <= len(named)):
        return Fit.SHORT if printed[1:] and not others else Fit.NONE, shared
    # In "Invoice No", a short word takes the place of "number".
    if all(len(word) <= _SHORT_WORD for word in others) and shared + len(others) <= len(named):
        return Fit.EXACT if shared + len(others) == len(named) else Fit.SHORT, shared
    leads = printed[0].startswith(named[0]) or not printed[2:]
    return Fit.QUALIFIED if leads else Fit.MENTIONS, shared


@lru_cache(maxsize=8192)
def _label_words(text: str) -> list[str]:
    """Without figures, currencies and single Latin letters."""
    bare = words(without_currency(text))
    return [word for word in bare if not word.isdigit() and (word[1:] or not word.isascii())]


def _stands_for(printed: str, word: str) -> bool:
    """The word or its plural, or an abbreviation such as "Inv" or "Qty"."""
    if not _SHORT_WORD < len(printed) <= _ABBREVIATION or len(printed) >= len(word):
        return printed in (word, f"{word}s", f"{word}es")
    letters = iter(word[1:])
    is_contracted = all(each in letters and each not in "aeiou" for each in printed[1:])
    return word.startswith(printed) or (
        is_contracted and (printed[0], printed[-1]) == (word[0], word[-1])
    )
