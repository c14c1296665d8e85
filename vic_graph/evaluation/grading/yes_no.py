"""Reads yes or no. The "no" of "no dog is visible" is not a verdict."""

import re

from vic_graph.evaluation.grading.passages import HEDGE, concludes, sentences

_BOTH = re.compile(r"(?i)\b(?:yes\W{0,3}(?:or|and|/)\W{0,3}no|no\W{0,3}(?:or|/)\W{0,3}yes)\b")
_ENDS = r"(?= ?(?:[^\w\s-]|-(?!\w)|$)| (?:because|since|as|it|there|the|they|this|he|she|an?|I)\b)"
_VERDICT = rf"(?:(?P<yes>yes\b|(?:true|是的?){_ENDS})|(?:no|false|否|不是){_ENDS}(?!\. ?\d))"
_OPENING = re.compile(rf"(?i)\W{{0,6}}(?:{HEDGE})?{_VERDICT}(?!\?)")
_CLAUSE = re.compile(
    rf"(?i)(?:^|[,:;] |\b(?:so|thus|therefore|hence|probably) |[-=]> |—)[\"'(]?{_VERDICT}"
)


def opening_verdict(text: str) -> str | None:
    line = _BOTH.sub("either", text.partition("\n")[0])
    return _spelled(found) if (found := _OPENING.match(line)) else None


def read_yes_no(text: str) -> str | None:
    stated = sentences(_BOTH.sub("either", text))
    verdicts = [
        (at, _spelled(found)) for at, s in enumerate(stated) for found in _CLAUSE.finditer(s)
    ]
    if verdicts:
        at, last = verdicts[-1]
        if concludes(stated[at]) and at >= len(stated) - 2:
            return last
    if opening := opening_verdict(text):
        return opening
    if text and (closing := opening_verdict(text.rpartition("\n")[2])):
        return closing
    # A verdict inside a list of steps answers that step, not the question.
    edges = {verdict for at, verdict in verdicts if at in (0, len(stated) - 1)}
    return edges.pop() if edges and len({verdict for _, verdict in verdicts}) == 1 else None


def _spelled(found: re.Match[str]) -> str:
    return "yes" if found["yes"] else "no"
