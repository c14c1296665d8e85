"""Finds where a reply changes its mind."""

import re
from collections import deque
from typing import NamedTuple

from vic_graph.evaluation.grading.passages import (
    after_answer,
    after_final_answer,
    concludes,
    sentences,
)

_SECOND_THOUGHT = (
    r"(?:wait|(?:hold|hang) on|oops|sorry|correction|edit|actually|rather)"
    r"(?= ?[,.:!—-]| (?:no|yes|it's)\b)"
    r"|actually|I meant?|scratch that|make that|my (?:mistake|bad)|I was wrong|on second thoughts?"
    r"|I take (?:that|it) back|I made (?:a mistake|an error)|never mind|(?:my )?apologies"
    r"|(?:up)?on (?:a )?(?:closer|second) (?:inspection|look|examination)|on reflection"
    r"|looking (?:again|closer|more (?:closely|carefully))"
    r"|(?:let me )?re-?(?:count|consider)(?:ing)?|let me correct (?:that|myself)|hm+(?=,)"
    r"|(?<=or )rather|no(?=, (?:it's )?\(?(?-i:[A-Z]|[\d.]+)\)?[.!]?$)"
)
_CORRECTION = re.compile(
    rf"(?i)(?:(?<=[.!?,;…—-] )|(?<=[\n—(])|(?<=\.\.\.)|(?<=but is )|(?<=but it is ))"
    rf"(?:(?:but|however|oh|hm+|no|or)\b[ ,.]+){{0,2}}"
    rf"(?:(?:{_SECOND_THOUGHT})\b[ ,.:!—\n-]*(?:no[,.:!—][ \n]*)?){{1,3}}"
)
_MILD = (
    "hmm",
    "actually",
    "rather",
    "looking closer",
    "looking more closely",
    "on closer inspection",
)
_ADMITTING = re.compile(r"(?i)(?:that|this)(?:'s| is| was) (?:wrong|incorrect|not right)")
_COMMITTING = re.compile(
    r"(?i)(?:(?:it|that)(?:'s| is| should be| must be) |there (?:are|is) |I (?:count|see) )?"
    r"(?:(?:actually|only|just|really|option) )?"
    r"(?:(?:yes|no)\b[,.!]|[^\s,]{1,30}(?: \w+)?(?:[.!,]|$))"
)
_ENDS_IN_A_NUMBER = re.compile(r"[:.] -?[\d.,]*\d\.?$")
_CONFIRMING = re.compile(r"(?i)\b(?:that|it|this)(?:'s| is| was) (?:right|correct)|\bconfirm")


class Correction(NamedTuple):
    before: str
    after: str
    retracts: bool
    """It takes back what came before, where a mere "actually" may only add to it."""
    says_no: bool


def last_correction(text: str) -> Correction | None:
    for found in deque(_CORRECTION.finditer(text), maxlen=1):
        words = found[0].casefold()
        before, after = text[: found.start()].rstrip(" ,-—("), text[found.end() :]
        says_no = bool(re.search(r"\bno\b", words))
        retracts = says_no or words.strip(" ,.:\n") not in _MILD or bool(_ADMITTING.match(after))
        return Correction(before, after, retracts, says_no)
    return None


def commits(text: str) -> bool:
    """Whether what follows a correction gives an answer, and not a remark."""
    is_marked = after_final_answer(text) or after_answer(text) or _ENDS_IN_A_NUMBER.search(text)
    return bool(is_marked or _COMMITTING.match(text)) or any(map(concludes, sentences(text)[-1:]))


def confirms(text: str) -> bool:
    return bool(_CONFIRMING.search(text))
