"""Whether two values are the same answer."""

import re
import unicodedata

_TERM = re.compile(r"-?\d+(?:[.,]\d+)*|[\u3040-\u9fff]|[^\W\d_]+(?:'t)?")
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SYNONYMS = {word: str(number) for number, word in enumerate(_NUMBERS)}
_SYNONYMS |= {"true": "yes", "false": "no", "grey": "gray"}
_FILLERS = {"a", "an", "the", "it", "s", "is", "are", "there"}
_PROSE_TERMS = 12
_PROSE_OVERLAP = 0.6


def same_value(first: object, second: object) -> bool:
    if isinstance(first, str) and isinstance(second, str):
        return _same_text(first, second)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same_value, first, second))
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same_value(first[k], second[k]) for k in first)
    return first == second


def _same_text(first: str, second: str) -> bool:
    """Whether the shorter answer says nothing that the longer does not."""
    fewer, more = sorted(map(_terms, (first, second)), key=len)
    short, long = set(fewer), set(more)
    if not short:
        return first.strip() == second.strip()
    if len(short) > _PROSE_TERMS:
        return len(short & long) >= _PROSE_OVERLAP * len(short)
    # Numbers must come in order, and as often, or 03/04 would be 04/03 and 10:10 would be 10:30.
    rest = iter(more)
    in_order = all(term in rest for term in fewer if term[-1].isdigit())
    return in_order and short <= long and ("not" in short) == ("not" in long)


def _terms(answer: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", answer).casefold().replace("’", "'")
    # A hyphen between two numbers, as in a date, is no minus sign.
    terms = list(map(_spelled_alike, _TERM.findall(re.sub(r"(?<=\w)-", " ", plain))))
    return [term for term in terms if term not in _FILLERS] or terms


def _spelled_alike(term: str) -> str:
    if term[-1].isdigit():
        term = re.sub(r",(?=\d{3}(?!\d))", "", term)
        return re.sub(r"\A0+(?=\d)|\.0+\Z|(?<=\.\d)0\Z", "", term)
    return "not" if term.endswith("n't") else _SYNONYMS.get(term, term)
