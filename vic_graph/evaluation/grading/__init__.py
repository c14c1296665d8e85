"""Rules that read the answer out of a reply. They never see the gold answer."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from string import ascii_uppercase as LETTERS

from vic_graph.evaluation.grading import passages
from vic_graph.evaluation.grading.choices import opening_choice, read_choice, without_echo
from vic_graph.evaluation.grading.free_text import bare
from vic_graph.evaluation.grading.numbers import opening_number, read_list, read_number, spelled
from vic_graph.evaluation.grading.yes_no import opening_verdict, read_yes_no
from vic_graph.evaluation.questions import Expected

__all__ = ["read_answer", "same_answer"]


def read_answer(reply: str, expected: Expected) -> str | None:
    """The answer that a reply gives, spelled one way ("yes", "B", "1200"), or None."""
    text = passages.plain(reply)
    if expected.choices:
        expected = replace(expected, choices=tuple(map(passages.plain, expected.choices)))
        text = without_echo(text, expected.choices)
    if finals := passages.after_final_answer(text):
        # What comes before a final answer is working, and its answers are to other questions.
        reading = _announced(finals, expected) or _unannounced(finals[0], expected)
        if reading or passages.declines(finals[0]):
            return reading
        return _announced(passages.after_answer(text.partition("\n")[0]), expected)
    for part in dict.fromkeys([passages.own_turn(text), text]):
        reading = _announced(passages.after_answer(part), expected)
        if reading := reading or _unannounced(part, expected, passages.bold(reply)):
            return reading
    return None


def same_answer(reading: str, gold: str, expected: Expected) -> bool:
    match expected.kind:
        case "choice":  # Two options can have the same text.
            return expected.choices[LETTERS.index(reading)] == expected.choices[LETTERS.index(gold)]
        case "text":
            return bare(reading) == bare(gold)
        case _:
            return reading == gold


def _announced(candidates: list[str], expected: Expected) -> str | None:
    for passage in candidates:
        line = passage.partition("\n")[0]
        match expected.kind:
            case "yes_no":
                reading = opening_verdict(line)
            case "choice":
                reading = opening_choice(line, expected.choices)
            case "integer" | "float":
                reading = _spelled(opening_number(line), expected)
            case _:
                reading = _unannounced(line, expected)
        if reading or passages.declines(line):
            return reading
    return None


def _unannounced(text: str, expected: Expected, bold: Sequence[str] = ()) -> str | None:
    match expected.kind:
        case "yes_no":
            return read_yes_no(text)
        case "choice":
            return read_choice(text, expected.choices)
        case "integer" | "float":
            return _spelled(read_number(text, bold), expected)
        case "list":
            return read_list(text)
        case "text":
            return text if bare(text) else None


def _spelled(value: Decimal | None, expected: Expected) -> str | None:
    return None if value is None else spelled(value, expected.precision)
