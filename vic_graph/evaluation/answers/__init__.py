"""Rules that read the answer out of a reply. They never see the gold answer."""

import re
from string import ascii_uppercase as LETTERS

from vic_graph.evaluation.questions import Expected


def read_answer(reply: str, expected: Expected) -> str | None:
    text = re.split(r"(?i)answer(?: is:?|:)", reply.replace("*", ""))[-1].strip()
    if expected.kind == "yes_no":
        found = re.match(r"(?i)(yes|no)\b", text)
        return found[1].lower() if found else None
    if found := re.match(r"\(?([A-Za-z])(?:[.):]|$)", text):
        letter = found[1].upper()
        return letter if letter in LETTERS[: len(expected.choices)] else None
    named = [at for at, choice in enumerate(expected.choices) if choice.lower() in text.lower()]
    return LETTERS[named[0]] if len(named) == 1 else None


def same_answer(reading: str, gold: str, expected: Expected) -> bool:
    return reading == gold
