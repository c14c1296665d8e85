"""Whether two values are the same answer.

The rules are strict: a false difference costs a call, and a false agreement is called sure.
"""

import re
import unicodedata

from vic_graph.answers.denials import NEGATION, first_clause, says_absent
from vic_graph.answers.values import (
    CURRENCY,
    FIGURES,
    find_dates,
    likely_dates,
    read_amount,
    with_digits,
)

_TERM = re.compile(rf"{FIGURES}|{CURRENCY}|[^\W\d_]+|\S")
_CURRENCY = re.compile(CURRENCY)
_PUNCTUATION = frozenset(".,;!?'\"“”‘«»`[]—。、")
_PRONOUN_ONE = re.compile(r"(?i)\b(the [a-z]+) one\b")
_FEET_OR_INCHES = re.compile(r"""^([^'"]*\d)(['"])(?![^\W\d]|\d{3})""")
_RESPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"\b(?:can't|cannot)", "can not"),
        (r"n't\b", " not"),
        (_PRONOUN_ONE, r"\1"),
        (r"(?m)^- (?=[^\W\d]{2})|(?<=[^\W\d])-(?=[^\W\d])|(?<=\d)-(?=\d)", " "),  # No minus.
        (r":(?!\d)|(?<!\d):", " "),
        (r"\(([^()\d]*)\)", r" \1 "),  # Around a number, brackets may be a minus.
        (r"\b0(?=\d:\d\d)", ""),
    )
]
_SYNONYMS = {"true": "yes", "false": "no", "grey": "gray", "and": "&", "percent": "%"}
_SYNONYMS |= {"usd": "$", "us$": "$", "dollar": "$", "dollars": "$", "gbp": "£", "myr": "rm"}
_SYNONYMS |= {"eur": "€", "euro": "€", "euros": "€"}

_EMPTY_LEAD_IN = re.compile(
    r"(?i)(?:(?:it|there|this|that|they)(?:'s| is| are| was| were) )?(?:(?:on|at) (?=\d|\w+ \d))?"
    r"(?:(?:an?|the) (?=[^\W\d]{2}))?"
)
_SUBJECT = re.compile(r"[Tt]he [a-z' ]{1,60}? (?:is|are|was|were|reads|says):? |[A-Za-z ]{1,30}: ")
_NO_UNIT = (
    r"cr|dr|bn|mn|mio|mil|mrd|dozen|negative|minus|plus|less|more|below|squared|halves|thirds"
    r"|quarters|(?:dozen|hundred|thousand|lakh|crore|\w+illion)s"
)
_UNIT = re.compile(rf"(?<=\d)(?: ?(?i:[ap]m|%)| (?!(?:{_NO_UNIT}|credit|debit)$)[a-z]{{2,20}})$")
_DENIAL_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an the any such this that it i there s is are was were be do does can could no not
        none nothing in on of to here actually see seen find found show shows shown contain
        contains include has have appear appears seem seems exist exists visible present absent
        image picture photo screenshot page document provided""",
    )
)
_SHORTEST_CODE = 5
_SHORTEST_SENTENCE = 3


def same_value(first: object, second: object) -> bool:
    """Whether two JSON values, or two text answers, say the same."""
    if isinstance(first, str) and isinstance(second, str):
        return first == second or _same_text(_plain(first), _plain(second))
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same_value, first, second))
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same_value(first[k], second[k]) for k in first)
    return first == second and isinstance(first, bool) == isinstance(second, bool)


def may_be_reworded(first: str, second: str) -> bool:
    """Whether two answers that differ by these rules could yet mean the same.

    One must be a sentence, and no number, sign, currency or negation may conflict.
    """
    first, second = _plain(first), _plain(second)
    return (
        all(map(_terms, (first, second)))
        and any(map(_is_sentence, (first, second)))
        and (not _conflict(first, second) or _is_part_of(*sorted((first, second), key=len)))
        and not _same_text(first, second)
    )


def _same_text(first: str, second: str) -> bool:
    # Only one may lose its subject, or "The left is taller" would be "The right is taller".
    pairs = [(first, second), (_predicate(first), second), (first, _predicate(second))]
    if any(_names_option(*pair) for pair in ((first, second), (second, first))):
        return True
    return _same_denial(first, second) or any(
        _same_phrase(*map(_without_lead_in, pair)) for pair in dict.fromkeys(pairs)
    )


def _names_option(letter: str, text: str) -> bool:
    """As "B" does "B. Paris"."""
    alone = re.fullmatch(r"\(?([A-H])[.)]?", letter)
    return bool(alone and re.match(rf"\(?{alone[1]}[.):] (?!.*\b[A-H][.):] )", text))


def _is_part_of(short: str, sentence: str) -> bool:
    """Whether a sentence that adds figures of its own has a brief answer in it, just as written."""
    words = rf"(?i)(?:^|[a-z,:] ){re.escape(short.rstrip('.'))}(?:[.,;]? (?=[a-z(])|\.?$)"
    return not (_is_sentence(short) or NEGATION.search(sentence)) and bool(
        re.search(words, sentence)
    )


def _same_phrase(first: str, second: str) -> bool:
    if _is_date(first) and _is_date(second):
        return likely_dates(first) == likely_dates(second)
    terms, other_terms = _terms(first), _terms(second)
    if not terms or not other_terms or "@" in first:
        return first.casefold() == second.casefold()
    return (
        terms == other_terms
        or _is_spaced_out(first, second)
        or _is_spaced_out(second, first)
        or _same_quantity(first, second)
    )


def _same_quantity(first: str, second: str) -> bool:
    """Whether they are one number, whose unit or currency one of them may leave out."""
    (number, unit), (other_number, other_unit) = _quantity(first), _quantity(second)
    has_words = any(map(str.isalpha, number))
    return (
        number == other_number
        and any(term[-1].isdigit() for term in number)
        and not has_words
        and (unit == other_unit or not unit or not other_unit)
    )


def _quantity(text: str) -> tuple[list[str], list[str]]:
    number = re.sub(r"^[A-Z][a-z]+\b", lambda word: word[0].lower(), text)
    number = with_digits(number)
    unit = _UNIT.search(number)
    if unit and NEGATION.search(unit[0]):
        unit = None
    terms = _terms(number[: unit.start()] if unit else number)
    units = [*filter(_CURRENCY.fullmatch, terms), *_terms(unit[0] if unit else "")]
    return [term for term in terms if not _CURRENCY.fullmatch(term)], units


def _same_denial(first: str, second: str) -> bool:
    """Whether both say only that something is not there, and one names all that the other does."""
    if not (says_absent(first) and says_absent(second)) or _conflict(first, second):
        return False
    clauses, rests = zip(first_clause(first), first_clause(second), strict=True)
    fewer, more = sorted(({*_terms(clause)} - _DENIAL_WORDS for clause in clauses), key=len)
    return fewer <= more and bool(fewer or not more) and not all(rests)


def _conflict(first: str, second: str) -> bool:
    terms = _terms(first), _terms(second)
    figures = [[term for term in each if _is_figure_or_sign(term)] for each in terms]
    currencies = [list(filter(_CURRENCY.fullmatch, each)) for each in terms]
    only_one_has = set(terms[0]) ^ set(terms[1])
    return (
        figures[0] != figures[1]
        or (all(currencies) and currencies[0] != currencies[1])
        or len(NEGATION.findall(first)) != len(NEGATION.findall(second))
        or any(f"un{word}" in only_one_has for word in only_one_has)
    )


def _is_figure_or_sign(term: str) -> bool:
    return term[-1].isdigit() or term in "-%()/:^" or unicodedata.category(term[0]) == "Sm"


def _is_spaced_out(spaced: str, code: str) -> bool:
    is_code = len(code) >= _SHORTEST_CODE and code.removeprefix("+").replace("-", "").isalnum()
    return is_code and "".join(spaced.split()).casefold() == code.casefold()


def _is_date(text: str) -> bool:
    return not text.isdigit() and [found[:2] for found in find_dates(text)] == [(0, len(text))]


def _is_sentence(text: str) -> bool:
    """Unlike a name or an address, whose words have capitals."""
    words = re.findall(r"[\u3040-\u9fff]|\S+", text)
    lower_case = sum(word == word.lower() for word in words)
    return len(words) >= _SHORTEST_SENTENCE and 2 * lower_case > len(words)


def _predicate(text: str) -> str:
    subject = _SUBJECT.match(text)
    if not subject or _conflict(subject[0], "") or _CURRENCY.search(subject[0].lower()):
        return text
    return text[subject.end() :]


def _without_lead_in(text: str) -> str:
    text = _PRONOUN_ONE.sub(r"\1", text)
    return _EMPTY_LEAD_IN.sub("", text, count=1).rstrip(".!").strip('"“” ')


def _plain(text: str) -> str:
    # NFKC alone would turn 10² into 102.
    text = unicodedata.normalize("NFKC", re.sub("[²³¹⁰-⁹¼-¾⅐-⅞]", r"^\g<0>", text))
    text = re.sub("[−–]", "-", text).replace("’", "'").replace("**", "")
    lines = _FEET_OR_INCHES.sub(lambda m: m[1] + "′" * (1 + (m[2] == '"')), text).splitlines()
    return "\n".join(" ".join(line.split()) for line in lines).strip()


def _terms(text: str) -> list[str]:
    """The words, numbers and signs, each in one spelling."""
    text = text.casefold()
    for pattern, spelling in _RESPELLINGS:
        text = pattern.sub(spelling, text)
    terms = (term for term in _TERM.findall(with_digits(text)) if term not in _PUNCTUATION)
    return [_number(term) if term[-1].isdigit() else _SYNONYMS.get(term, term) for term in terms]


def _number(figures: str) -> str:
    # Leading zeros make a code, and 25.000 may be 25 or 25,000.
    if re.fullmatch(r"\d+|0\d.*|\d+\.\d{3}", figures) or (amount := read_amount(figures)) is None:
        return figures
    digits = f"{amount:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits
