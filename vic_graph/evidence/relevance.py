"""Which passages share words with what is sought. It knows no language."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")


def relevance(sought: str, passages: Sequence[str]) -> list[float]:
    """A score for each passage, be they lines or pages: 0 where it shares nothing.

    Runs of three characters are compared, which bears misread letters and inflection, and each
    counts for less the more passages have it. Time is linear in the text.
    """
    wanted = _trigrams(sought)
    shared = [_trigrams(passage) & wanted for passage in passages]
    counts = Counter(trigram for each in shared for trigram in each)
    weights = {trigram: math.log(1 + len(passages) / count) for trigram, count in counts.items()}
    return [math.fsum(map(weights.__getitem__, each)) for each in shared]


def words(text: str) -> list[str]:
    """In lower case and without accents. In Chinese and Japanese, each character is a word."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return _WORD.findall("".join(c for c in letters if not unicodedata.combining(c)))


def _trigrams(text: str) -> set[str]:
    spaced = f" {' '.join(words(text))} "
    return {spaced[at : at + 3] for at in range(len(spaced) - 2)}
