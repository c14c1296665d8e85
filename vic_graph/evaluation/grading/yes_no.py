"""Finds the yes or no that is a long reply's answer, among those that it holds."""

import re
from collections.abc import Sequence

from vic_graph.evaluation.grading.passages import concludes, sentences
from vic_graph.text.yes_no import VERDICT, opening_verdict, without_both

_CLAUSE = re.compile(
    rf"(?i)(?:^|[,:;] |\b(?:so|thus|therefore|hence|probably|I think|(?:it|that)(?:'s| is)(?: a)?) "
    rf"|, but |[-=]> |— ?| - |\b(?:statement|claim|that) is )[\"'(]?{VERDICT}"
)
_TURN = re.compile(
    r"(?i)(?:\bbut\b[^.?]{0,60}, (?:yes|no)|\b(?:check|again)[.:] (?:yes|no)[,.][^.?\n]*)\.?$"
)
_WHOLE = re.compile(r"(?i)\W*(?:(?P<yes>[yt1]|correct)|[nf0]|incorrect)\W*")


def first_verdict(text: str) -> str | None:
    found = opening_verdict(text) or _WHOLE.fullmatch(text)
    return _spelled(found) if found else None


def read_yes_no(text: str, bold: Sequence[str] = ()) -> str | None:
    stated = sentences(without_both(text))
    verdicts = [
        (at, _spelled(found)) for at, s in enumerate(stated) for found in _CLAUSE.finditer(s)
    ]
    if verdicts:
        at, last = verdicts[-1]
        if (concludes(stated[at]) and at >= len(stated) - 2) or _TURN.search(text):
            return last
    opening = first_verdict(text)
    if opening and stated and (alone := opening_verdict(stated[-1])):
        # A reply that ends in the other verdict, and nothing else, has two answers.
        is_bare = not stated[-1][alone.end() :].strip(".!")
        answers_a_step = text.removesuffix(stated[-1]).endswith("? ")
        return None if is_bare and _spelled(alone) != opening and not answers_a_step else opening
    stressed = {span.casefold().strip(".,!") for span in bold} & {"yes", "no"}
    if opening or len(stressed) == 1:
        return opening or stressed.pop()
    if closing := opening_verdict(text.rpartition("\n")[2]):
        return _spelled(closing)
    # A verdict inside a list of steps answers that step, not the question.
    edges = {verdict for at, verdict in verdicts if at in (0, len(stated) - 1)}
    return edges.pop() if edges and len({verdict for _, verdict in verdicts}) == 1 else None


def _spelled(found: re.Match[str]) -> str:
    return "yes" if found["yes"] else "no"
