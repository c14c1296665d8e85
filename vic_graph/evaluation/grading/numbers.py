"""Reads a number, or a list of them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from vic_graph.evaluation.grading.passages import concludes, declines, sentences

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(_UNITS.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
# Not a number: part of a name, a time, a power or a root, an ordinal, or the "one" of "no one".
_NUMBER = re.compile(
    rf"""(?ix)
    (?<![a-z\d_.^√/])(?<!\d:)(?<!\^[-{{(])(?<!√[{{(])
    (?:
        (?P<minus>(?<![)\]%°])-[€£]?|\b(?:negative|minus)\ (?<![\d)]\ minus\ ))?
        (?P<digits>(?:\d{{1,3}}(?:,\d{{3}}){{1,8}}(?!\d)|\d{{1,30}}+)(?:\.\d++)?|\.\d++)
        (?:(?:e|\ ?(?:[×x*]|\\times)\ ?10\^\{{?)(?P<exponent>[-+]?\d{{1,2}})\b)?
        (?:(?:\ (?P<above>\d{{1,3}}))?/(?P<below>[1-9]\d{{0,9}}+)(?!\.\d))?
        (?!\d|:\d|\ ?[√π^]|(?:st|nd|rd|th|d)\b|\ decimal)
      | (?<!which\ )(?<!no\ )(?<!the\ )(?<!this\ )
        (?<!hundred\ )(?<!thousand\ )(?<!hundred\ and\ )
        (?P<words>(?:{_TENS.replace(" ", "|")})[-\ ](?:{"|".join(_UNITS.split()[1:10])})
                  |{"|".join(NUMBER_WORDS)})\b(?!-|\ (?:decimal|hundred|thousand))
      | (?<=there\ are\ )no(?=\ [^.,]{{0,60}}\b(?:left|remaining|that|with|in\ the)\b)
    )"""
)
_LIST = re.compile(r"\[([^\[\]]{1,2000})\]")

_BARE = re.compile(r"[-\d.,/%°]+")
_AMOUNT = re.compile(r"[-\d.,/%°]+(?: [a-z]+){0,2}\.?")
_NUMBERED_STEPS = re.compile(r"1\. [^\W\d]")
_STEP_NUMBER = re.compile(r"(?m)^\d{1,2}[.)]\s(?=[^\W\d])")
# What comes before a number that is only referred to, and before one that is arrived at.
_NAMING = re.compile(r"(?i)\b(?:fig\.?|figure|step|table|question|than|the|these|those|each) $")
_ABOUT = r"(?:about|approximately|around|roughly|only|exactly|just|equal to|a total of|the number)"
_RESULT = re.compile(
    rf"(?i)(?:[=≈:是为]|\b(?:is|are|was|were|be|equals?|gets?|gives?|leaves?|leaving"
    rf"|so|total of|round\w* to)) ?(?:{_ABOUT} ){{0,2}}[\"'€£]?$"
)
_ASIDE = re.compile(
    r"\([^()]{0,200}\)|, with\b.*"
    r"|,? (?:because|since|as there|out of|which (?:are|were|means)|after \w+ing|when)\b.*"
)
_OPERATOR = re.compile(r"[%°]? ?(?:[+*×÷/]|[-x] ) ?[\d(]")
# A sentence that works something out outranks one that only describes.
_WORKING = re.compile(
    r"(?i)=|\b(?:left|leaves|remain\w*|total|altogether|get|giv\w+|round\w*|result|differ\w+|sum)\b"
)
_RANGE = re.compile(r"[%°]?(?: or | to |[-,])")


@dataclass(frozen=True)
class Mention:
    value: Decimal
    start: int
    end: int
    in_words: bool


def mentions(text: str) -> list[Mention]:
    found = _NUMBER.finditer(text)
    return [Mention(_value(one), one.start(), one.end(), not one["digits"]) for one in found]


def opening_number(passage: str) -> Decimal | None:
    """The number in what follows "The answer is"."""
    sentence = next(iter(sentences(passage)), "")
    found = mentions(sentence)
    if declines(sentence) or sentence.casefold().startswith("not "):
        return None
    if found and found[0].start <= 1 and not _OPERATOR.match(sentence, found[0].end):
        return None if _in_range(found[0], found, sentence) else found[0].value
    return number_in(sentence)


def read_number(text: str, bold: Sequence[str] = ()) -> Decimal | None:
    stated = [part for part in sentences(text) if not declines(part) and " | " not in part]
    if declines(text):  # Numbers that a refusal repeats from the question are no answer.
        return _last_number(filter(concludes, stated))
    if stated and _BARE.fullmatch(stated[0]) and not _NUMBERED_STEPS.match(text):
        return number_in(stated[0])
    stated = sentences(_STEP_NUMBER.sub("", "\n".join(stated)))
    stressed = [span for span in bold if _AMOUNT.fullmatch(span)]
    opening = next((sentence for sentence in stated if mentions(sentence)), "")
    # Several numbers in bold are steps, unless the reply opens by stating the first.
    if len(set(stressed)) > 1 and not opening.endswith(f" is {stressed[0]}."):
        stressed = []
    candidates = (
        _last_number(filter(concludes, stated)),
        _last_number(stressed[:1]),
        _last_number(stated[-1:] if stated and _BARE.fullmatch(stated[-1]) else []),
        _last_number(filter(_WORKING.search, stated)),
        _last_number(stated),
    )
    return next((value for value in candidates if value is not None), None)


def _last_number(stated: Iterable[str]) -> Decimal | None:
    values = (number_in(sentence) for sentence in reversed(list(stated)))
    return next((value for value in values if value is not None), None)


def number_in(sentence: str) -> Decimal | None:
    """The number that a sentence arrives at, as against those that it starts from."""
    for text in (_ASIDE.sub("", sentence), sentence):
        every = mentions(text)
        found = [one for one in every if not _NAMING.search(_before(one, text))]
        found = [one for one in found if not _OPERATOR.match(text, one.end)]
        results = [one for one in found if _RESULT.search(_before(one, text))]
        if best := results or [one for one in found if not one.in_words] or found:
            return None if _in_range(best[-1], every, text) else best[-1].value
    return None


def read_list(text: str) -> str | None:
    lists = _LIST.findall(text)
    if not lists and re.fullmatch(r"[-\d\s.,;()]+(?:and [-\d.]+)?", text):
        lists = [text.strip("(). ").replace("and", ",")]
    if not lists:
        return None
    items = (item.strip(" \n\"'") for item in re.split("[,;]", lists[-1]))
    return f"[{', '.join(_spelled_item(item) for item in items if item)}]"


def spelled(value: Decimal, precision: int | None = None) -> str:
    """Equal numbers get equal spellings: 1200 for 1,200.0, and 0.50 for .5 to two places."""
    if precision is not None:
        return f"{float(value):z.{precision}f}"
    digits = f"{value:zf}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _spelled_item(item: str) -> str:
    found = _NUMBER.fullmatch(item)
    return spelled(_value(found)) if found and found["digits"] else item.casefold()


def _value(found: re.Match[str]) -> Decimal:
    if not found["digits"]:
        return Decimal(
            sum(NUMBER_WORDS.get(word, 0) for word in re.split("[- ]", found[0].casefold()))
        )
    value = Decimal(f"{found['digits'].replace(',', '')}e{found['exponent'] or 0}")
    if found["above"]:
        value += Decimal(found["above"]) / Decimal(found["below"])
    elif found["below"]:
        value /= Decimal(found["below"])
    return value.copy_negate() if found["minus"] else value


def _before(mention: Mention, text: str) -> str:
    return text[max(0, mention.start - 40) : mention.start]


def _in_range(mention: Mention, every: list[Mention], text: str) -> bool:
    """Neither end of "3 or 4" or "between 3 and 5" is an answer."""
    at = every.index(mention)
    for low, high in pairwise(every[max(0, at - 1) : at + 2]):
        link = text[low.end : high.start]
        if _RANGE.fullmatch(link) or (link == " and " and _before(low, text).endswith("between ")):
            return True
    return False
