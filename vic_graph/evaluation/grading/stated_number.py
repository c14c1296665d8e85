"""Picks the number that a reply gives as its answer, from all those that it mentions."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from vic_graph.evaluation.grading.numbers import Mention, mentions
from vic_graph.evaluation.grading.passages import concludes, sentences
from vic_graph.text.declining import declines

_BARE = re.compile(r"[-\d.,/%°]+")
_AMOUNT = re.compile(r"[-\d.,/%°]+(?: [a-z]+){0,2}\.?")
_SEVERAL = re.compile(r"\(?-?[\d.]+(?:, -?[\d.]+)+\)?\.?")
_NUMBERED_STEPS = re.compile(r"1\. [^\W\d]")
_STEP_NUMBER = re.compile(r"(?m)^\d{1,2}[.)]\s(?=[^\W\d])")
_NOT_THE_POINT = re.compile(r"\bwould be \S+ if\b|^(?:Check|Verif\w+|To (?:check|verify))\b")
_ASIDE = re.compile(
    r"(?i)\([^()]{0,200}\)"
    r"|^(?:if|given|since|although|while|because|(?:out )?of)\b.*?, (?!and |or )"
    r"|,? \b(?:because|since(?! \d)|as there|(?<=, )as"
    r"|which (?:are|were|means)|after \w+ing|when)\b"
    r"(?:(?!, so\b|, the\b).)*"
    r"|\b(?:out of|of a total of|(?<!or )not|instead of|as opposed to|or about"
    r"|compared (?:to|with)|(?:up|down) from|(?<=, )each)"
    r" (?:[a-z]+ ){0,3}[\d.,]*\d"
    r"|\b(?:from|aged) \d\S* to [\d.,]*\d|\bon a scale\b[^,]*"
)

# What comes before a number.
_ABOUT = (
    r"(?:(?:about|approximately|around|roughly|only|exactly|just|equal to|the number|us|with"
    r"|actually|really|indeed|now|still|it's|it is|there are|that's) ){0,3}[\"'€£~]?$"
)
_MONTH = "january|february|march|april|(?-i:May)|june|july|august|(?:septem|octo|novem|decem)ber"
_NAMED = re.compile(
    r"(?i)(?:\b(?:fig\.?|figure|step|table|question|than|the|these|those|each|image|page|row"
    rf"|column|panel|line|grade|level|version|top|item|route|room|week|day|"
    rf"on (?:{_MONTH})) |#|(?:[a-z]|the \d+|\d{{4}})-"
    r"|[+*×÷] ?|[\d)%°] [-x/] )$"
)
_ARRIVED_AT = re.compile(
    r"(?i)(?:[=≈→]|[-=]>|\b(?:equals?|gets?|gives?|giving|leaves?|leaving|mak(?:es?|ing)|so"
    rf"|total(?: of| is|:)?|round\w* to|comes? to|up to)),? ?{_ABOUT}"
)
_ARGUMENT = re.compile(r"(?i)\b(?:at|when|for|with) (?:\w+ ){0,3}?\w+ ?= ?$")
_CLAIMED = re.compile(rf"(?i)(?:[:是为]|\b(?:is|are|was|were|be)) ?{_ABOUT}")
_PLACED = re.compile(
    r"(?i)\b(?:in|on|across|among|above|below|over|under|from|per|within|near|beside|behind"
    r"|next to|after|before|during|between(?: \S+ and)?"
    r"|(?<!value )(?<!height )(?<!mum )of|at least|at most|aged?) (?:all |its |their )?$"
)
_DATED = re.compile(
    rf"(?i)\b(?:in|by|since|of|for|during|from|until|to|year|q[1-4]|labell?ed|fiscal|around"
    rf"|{_MONTH}) $"
)
# What comes after one.
_OPERATOR = re.compile(r"[%°]? ?(?:[+*×÷/]|[-x] |plus |minus |times (?=\d)) ?[\d(√π]")
_IN_ALL = re.compile(
    r"(?i)(?: \w+){0,2}? (?:in all|in total|total|altogether|overall|remains?)\b(?! \w)"
)
_CLAUSE_END = re.compile(r"[%°]?(?: [\w^]+){0,2}[\"']?(?:[.!;]|$|,? (?:and|while|but) )")
_PART = re.compile(r"(?i) (?:of (?:them|which|these|those|the)|are|is|were|has|have)\b")

_RANGE = re.compile(
    r"[%°]?(?:,? or (?:maybe |perhaps |possibly )?|, (?:maybe|perhaps|possibly) | to |[-,]| - )"
)
_ALONGSIDE = re.compile(r"[%°]?(?: \w+)?(?:,|,? and) \w+ ?= ?")
_ASKS_FOR_YEAR = re.compile(r"(?i)\b(?:what|which) (?:is the |was the )?(?:\w+ )?year|^when\b")
_FACTOR = re.compile(r" (?:rows|columns|groups|sets|stacks|pairs|boxes|packs) of ")
_BREAKDOWN = re.compile(
    r"(?i)[:—;]| - |,? (?:including|consisting|made up|namely|of which)|, with "
)
_CLAUSE_BREAK = re.compile(r"[,;:—\n]|\.(?!\d)|\b(?:and|but|while|whereas)\b")
# A sentence that works something out outranks one that only describes.
_WORKING = re.compile(
    r"(?i)[=≈]|\b(?:(?<=\w )(?<!the )(?<!top )(?<!bottom )left|leaves|leaving|remain(?:s|der)?"
    r"|total|altogether|in all|get|giv(?:es|ing)|makes|round(?:ed|ing|s)|result|difference|sum)\b"
)
_COMMON_WORDS = (
    "an and answer are at be by do does for from has have how image in is it many much number of "
    "on picture shown that the there this to was were what which with"
)


def opening_number(passage: str, question: str = "") -> Mention | None:
    """The number in what follows "The answer is"."""
    sentence = next(iter(sentences(passage)), "")
    found = mentions(sentence)
    if declines(sentence) or _SEVERAL.fullmatch(sentence):
        return None
    if found and found[0].start <= 1 and not _OPERATOR.match(sentence, found[0].end):
        is_a_part = len(found) > 1 and re.fullmatch(r"(?: \w+){0,2},? and ", _link(*found[:2]))
        if not is_a_part and not any(map(_is_in_all, found[1:])):
            return None if _in_range(found[0]) else found[0]
    return number_in(sentence, question)


def number_in(sentence: str, question: str = "") -> Mention | None:
    """The number that a sentence arrives at, as against those that it starts from."""
    return _only(_candidates(sentence, question))


def read_number(text: str, bold: Sequence[str] = (), question: str = "") -> Mention | None:
    stated = [part for part in sentences(text) if not declines(part) and " | " not in part]
    if declines(text):  # Numbers that a refusal repeats from the question are no answer.
        stated = list(filter(concludes, stated))
    elif stated and _BARE.fullmatch(stated[0]) and not _NUMBERED_STEPS.match(text):
        return number_in(stated[0])
    stated = [part for part in stated if not _NOT_THE_POINT.search(part)] or stated
    stated = sentences(_STEP_NUMBER.sub("", "\n".join(stated)))
    offers = {part: found for part in stated if (found := _candidates(part, question))}
    if not offers:
        return None
    stated = [part for part in stated if part in offers]
    stressed = [span for span in bold if _AMOUNT.fullmatch(span)]
    if conclusions := list(filter(concludes, stated)):
        return _only(offers[conclusions[-1]])
    # Several numbers in bold are steps, unless the reply opens by stating the first.
    if stressed and (len(set(stressed)) == 1 or stated[0].endswith(f" is {stressed[0]}.")):
        return number_in(stressed[0])
    if _BARE.fullmatch(stated[-1]):
        return _only(offers[stated[-1]])
    if working := [at for at, part in enumerate(stated) if _WORKING.search(part)]:
        later = (one for part in stated[working[-1] + 1 :] for one in offers[part])
        found = [*offers[stated[working[-1]]], *filter(_is_claim, later)]
        claimed = [one.value for one in offers[stated[0]] if _is_claim(one)]
        borne_out = [one for one in found if len(claimed) == 1 and one.value in claimed]
        return _only(_narrowed(found, question)) or _only(borne_out if working[-1] else [])
    return _only(_narrowed([one for part in stated for one in offers[part]], question))


def _candidates(sentence: str, question: str) -> list[Mention]:
    """More than one are rivals."""
    for text in (_ASIDE.sub("", sentence), re.sub(r"\bnot \S+", "", sentence, flags=re.I)):
        found = [one for one in mentions(text) if not _NAMED.search(one.before)]
        if found := [one for one in found if not _OPERATOR.match(text, one.end)]:
            break
    found = [one for one in found if not _ARGUMENT.search(one.before)] or found
    if results := [one for one in found if _ARRIVED_AT.search(one.before) or _is_in_all(one)]:
        is_a_pair = len(results) > 1 and _ALONGSIDE.fullmatch(_link(*results[-2:]))
        return _narrowed(results[-2:] if is_a_pair else results[-1:], question)
    return _narrowed(found, question)


def _narrowed(found: list[Mention], question: str) -> list[Mention]:
    """Apply each sign of an answer in turn, as long as some number has it."""
    if len(found) < 2 or _FACTOR.fullmatch(_link(*found[:2])):
        return found
    given = {one.value for one in mentions(question)}
    asks_for_count = "how many" in question.casefold()

    def is_a_date(one: Mention) -> bool:
        is_a_label = one.text.startswith(":", one.end)
        return _is_year(one) and (asks_for_count or is_a_label or bool(_DATED.search(one.before)))

    signs: list[Callable[[Mention], bool]] = [
        _is_year if _ASKS_FOR_YEAR.search(question) else lambda one: not is_a_date(one),
        lambda one: one.value not in given,
        lambda one: not _PLACED.search(one.before),
    ]
    for has_sign in signs:
        found = list(filter(has_sign, found)) or found
    if len({one.value for one in found}) < 2:
        return found
    whole, *parts = found
    asked = _words(question)
    if _is_broken_down(whole, parts):
        named = [one for one in parts if (_clause_words(one) - _clause_words(whole)) & asked]
        return named if len(named) == 1 else [whole]
    if not asks_for_count:
        found = [one for one in found if not one.text[one.start].isalpha()] or found
        if len(claims := list(filter(_is_claim, found))) == 1:
            return claims
    if " plus " in whole.text:  # The thing that was asked for names only a part of the sum.
        return found
    overlaps = [len(_clause_words(one) & asked) for one in found]
    found = [one for one, overlap in zip(found, overlaps, strict=True) if overlap == max(overlaps)]
    claims = [one for one in found if _CLAIMED.search(one.before)]
    return claims if len(claims) == 1 and _is_claim(claims[0]) else found


def _is_broken_down(whole: Mention, parts: list[Mention]) -> bool:
    """As in "7 apples: 3 red and 4 green" and "7 apples. Two of them are red"."""
    if any(one.value > whole.value or _is_claim(one) for one in parts):
        return False
    if len(parts) > 1 and sum(one.value for one in parts) == whole.value:
        return True
    link = _link(whole, parts[0]) if whole.text == parts[0].text else ""
    is_part = _PART.match(parts[0].text, parts[0].end) and not _PART.match(whole.text, whole.end)
    return bool(is_part or _BREAKDOWN.search(link))


def _only(found: list[Mention]) -> Mention | None:
    is_settled = len({one.value for one in found}) == 1 and not _in_range(found[-1])
    return found[-1] if is_settled else None


def _is_claim(one: Mention) -> bool:
    """As in "the area is 24", unlike "there are 24" and "red: 24"."""
    is_stated = _CLAIMED.search(one.before) and _CLAUSE_END.match(one.text, one.end)
    return bool(is_stated) and not re.search(r"(?i)(?:there |and is ).{0,14}$|: $", one.before)


def _is_in_all(one: Mention) -> bool:
    return bool(_IN_ALL.match(one.text, one.end))


def _is_year(one: Mention) -> bool:
    return bool(re.fullmatch(r"(?:1[89]|20)\d\d", one.text[one.start : one.end]))


def _in_range(one: Mention) -> bool:
    """Neither end of "3 or 4" or "between 3 and 5" is an answer."""
    start = max(0, one.start - 60)
    near = mentions(one.text[start : one.end + 60])
    for low, high in pairwise(near):
        if one.start - start in (low.start, high.start) and low.value != high.value:
            link = _link(low, high)
            if _RANGE.fullmatch(link) or (link == " and " and low.before.endswith("between ")):
                return True
    return False


def _link(first: Mention, second: Mention) -> str:
    return first.text[first.end : second.start]


def _clause_words(one: Mention) -> set[str]:
    before = _CLAUSE_BREAK.split(one.text[max(0, one.start - 200) : one.start].rstrip(": "))[-1]
    after = re.split(r"\d", _CLAUSE_BREAK.split(one.text[one.end : one.end + 200])[0])[0]
    return _words(f"{before} {after}")


def _words(text: str) -> set[str]:
    words = set(re.findall(r"[^\W\d]{2,}", text.casefold())).difference(_COMMON_WORDS.split())
    return {word.removesuffix("s") for word in words}
