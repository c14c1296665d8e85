"""Which passages share words with what is sought. It knows no language."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+|\d+")
QUOTED = re.compile(r'["“„«「]([^"“”«»」\n]+)["”“»」]')
_LABEL_END = re.compile(r"[:：(]|\d[\d.,/-]+")
_LEAST_LABEL_SHARE = 0.5
_LONG_WORD = 4


def relevance(sought: str, passages: Sequence[str]) -> list[float]:
    """A score for each passage, be they lines or pages: 0 where it shares nothing.

    Runs of three characters are compared, which bears misread letters and inflection, and each
    counts for less the more passages have it. Time is linear in the text.
    """
    return relevances([sought], passages)[0]


def relevances(soughts: Sequence[str], passages: Sequence[str]) -> list[list[float]]:
    """`relevance` for several things that are sought in the same passages."""
    spaced = list(map(_spaced, passages))
    scores = []
    for wanted in map(_trigrams, soughts):
        shared = [[trigram for trigram in wanted if trigram in passage] for passage in spaced]
        counts = Counter(trigram for each in shared for trigram in each)
        weights = {trigram: math.log(1 + len(spaced) / count) for trigram, count in counts.items()}
        scores.append([math.fsum(map(weights.__getitem__, each)) for each in shared])
    return scores


def label_score(sought: str, line: str) -> float:
    """How well a line serves as the label of what is sought, or 0 if it does not.

    A label consists of the words sought, where a sentence merely contains them. If some of those
    words are in quotes, the rest are passed over.
    """
    wanted, long_words = _label_words(sought)
    best = 0.0
    for part in (line, *_LABEL_END.split(line)):
        if own := _trigrams(part):
            shared = len(own & wanted)
            is_mostly = shared > _LEAST_LABEL_SHARE * len(own) and shared >= min(3, len(wanted))
            if is_mostly or long_words.intersection(words(part)):
                best = max(best, shared * shared / len(own))
    return best


def quotes_a_label(sought: str) -> bool:
    return bool(QUOTED.search(sought))


def without_quotes(text: str) -> str:
    return QUOTED.sub("", text)


def words(text: str) -> list[str]:
    """In lower case and without accents. In Chinese and Japanese, each character is a word."""
    if not text.isascii():
        text = "".join(
            c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
        )
    return _WORD.findall(text.casefold())


@lru_cache(maxsize=256)
def _label_words(sought: str) -> tuple[frozenset[str], frozenset[str]]:
    sought = " ".join(QUOTED.findall(sought)) or sought
    long_words = (word for word in words(sought) if len(word) >= _LONG_WORD and word.isalpha())
    return _trigrams(sought), frozenset(long_words)


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


@lru_cache(maxsize=8192)
def _trigrams(text: str) -> frozenset[str]:
    spaced = _spaced(text)
    return frozenset(spaced[at : at + 3] for at in range(len(spaced) - 2))
