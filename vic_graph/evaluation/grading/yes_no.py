"""Reads yes or no. The "no" of "no dog is visible" is not a verdict."""

import re
from collections.abc import Sequence

from vic_graph.evaluation.grading.passages import HEDGE, concludes, sentences

_BOTH = re.compile(
    r"(?i)\b(?:yes\W{0,3}(?:or|and|/)\W{0,3}no|no\W{0,3}(?:or|/)\W{0,3}yes"
    r"|true\W{0,3}(?:or|/)\W{0,3}false"
    r"|(?:yes|no) (for|on|in|when)\b[^.\n]{0,120}\b(?:yes|no) \1"
    r"|(?:yes|no),? if\b[^.\n]{0,120}\b(?:yes|no)\b(?! (?!if|other)))\b"
)
_ENDS = r"(?= ?(?:[^\w\s-]|-(?!\w)|$)| (?:because|since|as|it|there|the|they|this|he|she|an?|I)\b)"
_YES = rf"(?:yes|yeah|yep|affirmative)\b|(?:true|^correct(?=,)|是的?){_ENDS}"
_NO = (
    r"no|nope|nah|negative(?=\.?$)|false|(?:absolutely|certainly|definitely|probably) not"
    r"|not (?:really|at all)|否|不是"
)
_VERDICT = rf"(?:(?P<yes>{_YES})|(?:{_NO}){_ENDS}(?!\. ?\d))"
_OPENING = re.compile(
    rf"(?i)\W{{0,6}}(?:{HEDGE}|a (?:clear |definite |firm )?|but |not \S+ but \W?)??"
    rf"{_VERDICT}(?!\?)"
)
_CLAUSE = re.compile(
    rf"(?i)(?:^|[,:;] |\b(?:so|thus|therefore|hence|probably|I think|(?:it|that)(?:'s| is)(?: a)?) "
    rf"|, but |[-=]> |— ?| - |\b(?:statement|claim|that) is )[\"'(]?{_VERDICT}"
)
_TURN = re.compile(
    r"(?i)(?:\bbut\b[^.?]{0,60}, (?:yes|no)|\b(?:check|again)[.:] (?:yes|no)[,.][^.?\n]*)\.?$"
)
_WHOLE = re.compile(r"(?i)\W*(?:(?P<yes>[yt1]|correct)|[nf0]|incorrect)\W*")


def opening_verdict(text: str) -> str | None:
    line = _BOTH.sub("either", text.partition("\n")[0])
    found = _OPENING.match(line) or _WHOLE.fullmatch(text)
    return _spelled(found) if found else None


def read_yes_no(text: str, bold: Sequence[str] = ()) -> str | None:
    stated = sentences(_BOTH.sub("either", text))
    verdicts = [
        (at, _spelled(found)) for at, s in enumerate(stated) for found in _CLAUSE.finditer(s)
    ]
    if verdicts:
        at, last = verdicts[-1]
        if (concludes(stated[at]) and at >= len(stated) - 2) or _TURN.search(text):
            return last
    opening = opening_verdict(text)
    if opening and stated and (alone := _OPENING.match(stated[-1])):
        # A reply that ends in the other verdict, and nothing else, has two answers.
        is_bare = not stated[-1][alone.end() :].strip(".!")
        answers_a_step = text.removesuffix(stated[-1]).endswith("? ")
        return None if is_bare and _spelled(alone) != opening and not answers_a_step else opening
    stressed = {span.casefold().strip(".,!") for span in bold} & {"yes", "no"}
    if opening or len(stressed) == 1:
        return opening or stressed.pop()
    if closing := _OPENING.match(_BOTH.sub("either", text.rpartition("\n")[2])):
        return _spelled(closing)
    # A verdict inside a list of steps answers that step, not the question.
    edges = {verdict for at, verdict in verdicts if at in (0, len(stated) - 1)}
    return edges.pop() if edges and len({verdict for _, verdict in verdicts}) == 1 else None


def _spelled(found: re.Match[str]) -> str:
    return "yes" if found["yes"] else "no"
