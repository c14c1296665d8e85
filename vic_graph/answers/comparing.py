"""Whether two values are the same answer.

The rules are strict: a false difference costs a call, and a false agreement is called sure.
Whether two sentences mean the same is for a model to say.
"""

import re
import unicodedata

from vic_graph.text.currencies import CURRENCY, is_same_currency
from vic_graph.text.dates import find_dates, likely_dates, read_time
from vic_graph.text.numbers import FIGURES, read_amount, with_digits

_TERM = re.compile(rf"{FIGURES}|{CURRENCY}|[^\W\d_]+|\S")
_CURRENCY = re.compile(CURRENCY)
# After a digit, a stop or a colon may be part of the number, and a quote may be feet or inches.
_PUNCTUATION = re.compile(
    r"""[;!?“”‘«»`\[\]—。、]|[.,:](?!\d)|(?<=[^\W\d])[.,]|(?<!\d)[:'"’]"""
    r"|(?<=[^\W\d])-(?=[^\W\d])|(?<=\d)-(?=\d)"
)
_TIME = re.compile(r"(?i)\d\d?(?::\d\d){0,2}(?: ?[ap]\.?m)?")
_OPTION = re.compile(r"\(?([A-H])(?:[.):](?: (?!.*\b[A-H][.):] ).*)?)?")
# Leading zeros make a code, and 25.000 may be 25 or 25,000.
_AS_WRITTEN = re.compile(r"\d+|0\d.*|\d+\.\d{3}")
_SHORTEST_CODE, _SHORTEST_PHRASE = 5, 3


def same_value(first: object, second: object) -> bool:
    """Whether two JSON values, or two short answers, say the same."""
    if isinstance(first, str) and isinstance(second, str):
        return first == second or _same_text(_plain(first), _plain(second))
    if {type(first), type(second)} in ({str, int}, {str, float}):  # A Decimal's JSON is a text.
        return same_value(str(first), str(second))
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same_value, first, second))
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same_value(first[k], second[k]) for k in first)
    return first == second and isinstance(first, bool) == isinstance(second, bool)


def may_be_reworded(first: object, second: object) -> bool:
    """Whether two texts that differ could yet mean the same, and so are worth a model's verdict.

    One must be a phrase or hold the other, and no figure of the shorter may be missing.
    """
    if not (isinstance(first, str) and isinstance(second, str)):
        return False
    fewer, more = sorted((_terms(_plain(first)), _terms(_plain(second))), key=len)
    words = [term for term in more if term[0].isalpha()]
    is_phrase = len(words) >= _SHORTEST_PHRASE or (words and set(fewer) < set(more))
    return bool(fewer and is_phrase) and {t for t in fewer if t[-1].isdigit()} <= set(more)


def _same_text(first: str, second: str) -> bool:
    options = _OPTION.fullmatch(first), _OPTION.fullmatch(second)
    if options[0] and options[1] and " " not in min(first, second, key=len):
        return options[0][1] == options[1][1]  # As "B" and "B. Paris".
    if _is_date(first) and _is_date(second):
        return likely_dates(first) == likely_dates(second)
    if _TIME.fullmatch(first) and _TIME.fullmatch(second) and (time := read_time(first)):
        return time == read_time(second)
    terms, other_terms = _terms(first), _terms(second)
    if not terms or not other_terms or "@" in first:
        return first.casefold() == second.casefold()
    return (
        _same_terms(terms, other_terms)
        or _is_spaced_out(first, second)
        or _is_spaced_out(second, first)
    )


def _same_terms(first: list[str], second: list[str]) -> bool:
    """One may leave its currency out, or give it by its code, or on the other side."""
    if first in (second, _without_currency(second)) or _without_currency(first) == second:
        return True
    own, other = ([*filter(_CURRENCY.fullmatch, terms)] for terms in (first, second))
    is_one_currency = len(own) == len(other) == 1 and is_same_currency(own[0], other[0])
    return is_one_currency and _without_currency(first) == _without_currency(second)


def _without_currency(terms: list[str]) -> list[str]:
    return [term for term in terms if not _CURRENCY.fullmatch(term)]


def _is_spaced_out(spaced: str, code: str) -> bool:
    is_code = len(code) >= _SHORTEST_CODE and code.removeprefix("+").replace("-", "").isalnum()
    return is_code and "".join(spaced.split()).casefold() == code.casefold()


def _is_date(text: str) -> bool:
    return not text.isdigit() and [found[:2] for found in find_dates(text)] == [(0, len(text))]


def _plain(text: str) -> str:
    # NFKC alone would turn 10² into 102.
    text = unicodedata.normalize("NFKC", re.sub("[²³¹⁰-⁹¼-¾⅐-⅞]", r"^\g<0>", text))
    return " ".join(text.replace("−", "-").replace("–", "-").replace("**", "").split()).rstrip(".")


def _terms(text: str) -> list[str]:
    """The words, numbers and signs, each in one spelling."""
    found = _TERM.findall(with_digits(_PUNCTUATION.sub(" ", text.casefold().strip('"'))))
    return [_number(term) if term[-1].isdigit() else term for term in found]


def _number(figures: str) -> str:
    if _AS_WRITTEN.fullmatch(figures) or (amount := read_amount(figures)) is None:
        return figures
    digits = f"{amount:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits
