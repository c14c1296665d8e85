"""Options, lists and gold answers as tables spell them, and the prompts made of them."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from string import ascii_uppercase as LETTERS
from typing import Literal

from vic_graph.evaluation.datasets.tables import Row, RowFault, cell_text, quoted
from vic_graph.evaluation.questions import Expected

YES_NO = Expected("yes_no")

_VERDICTS = dict.fromkeys(("yes", "y", "true", "t", "1"), "yes")
_VERDICTS |= dict.fromkeys(("no", "n", "false", "f", "0"), "no")
_OPTION_LISTS = ("choices", "options")
_OPTION_COLUMNS = [
    [f"{prefix}{label}" for label in labels]
    for prefix in ("choice_", "option_", "choice", "option", "")
    for labels in (LETTERS.lower(), range(1, len(LETTERS) + 1))
]
_LABELLED = re.compile(r"(?i:option )?\(?([A-Za-z])(?:[.):]\s*(.*))?", re.DOTALL)


def prompt_for(question: str, expected: Expected, *, lists_options: bool = True) -> str:
    """The question, its options and a neutral request for a short answer."""
    unit = f", in {expected.unit}" if expected.unit else ""
    match expected.kind:
        case "yes_no" if "yes or no" in question.casefold():
            return question
        case "yes_no":
            request = "Answer yes or no."
        case "choice":
            options = [f"{LETTERS[at]}. {text}\n" for at, text in enumerate(expected.choices)]
            request = "".join(options) * lists_options + "Answer with the option's letter."
        case "integer":
            request = f"Answer with a whole number{unit}."
        case "float":
            places = f"{expected.precision} decimal place{'s' * (expected.precision != 1)}"
            request = f"Answer with a number, to {places}{unit}."
        case "list":
            request = "Answer with a list in square brackets."
        case "text":
            request = "Answer with a word or a short phrase."
        case _:
            request = "Give a brief answer."
    return f"{question}\n{request}"


def gold_yes_no(answer: str) -> str:
    if verdict := _VERDICTS.get(answer.casefold().rstrip(".")):
        return verdict
    raise RowFault(f"the answer {quoted(answer)} is not yes or no")


def gold_letter(
    answer: str,
    choices: Sequence[str],
    *,
    first: Literal["letter", "text"] = "letter",
    notes: list[str] | None = None,
) -> str:
    """The letter of an answer given as "B", "(b)", "B. Closed" or "Closed".

    An option's text can be a letter too. `first` is the reading that the benchmark then means.
    """
    texts = [choice.casefold() for choice in choices]
    by_text = by_label = None
    if answer in choices:
        by_text = choices.index(answer)
    elif answer.casefold() in texts:
        by_text = texts.index(answer.casefold())
    if labelled := _LABELLED.fullmatch(answer):
        at = LETTERS.index(labelled[1].upper())
        if at < len(texts) and (labelled[2] or "").casefold().rstrip(".") in (
            "",
            texts[at].rstrip("."),
        ):
            by_label = at
    if by_text is not None and by_label is not None and by_text != by_label:
        if notes is not None:
            notes.append(f"the answer is one option's letter and another's text: the {first} wins")
        return LETTERS[by_text if first == "text" else by_label]
    if (found := by_label if by_text is None else by_text) is None:
        raise RowFault(f"the answer {quoted(answer)} is not an option's letter or text")
    return LETTERS[found]


def expect_choice(choices: Sequence[str]) -> Expected:
    if not 2 <= len(choices) <= len(LETTERS):
        raise RowFault(f"a choice needs 2 to {len(LETTERS)} options, not {len(choices)}")
    if not all(choices):
        raise RowFault(f"option {LETTERS[choices.index('')]} is empty")
    return Expected("choice", tuple(choices))


def choices_of(row: Row) -> list[str]:
    """The options, from a column each (A, choice_a, option_1) or from one cell."""
    cell = row.cells.get("choices") or row.cells.get("options")
    if cell_text(cell):
        return _split_labelled(cell_text(cell)) or list_in(cell)
    choices = [row.get(name) for name in option_columns(row) if name not in _OPTION_LISTS]
    while choices and not choices[-1]:
        choices.pop()
    return choices


def option_columns(row: Row) -> list[str]:
    names = next((names for names in _OPTION_COLUMNS if names[0] in row.cells), [])
    return [*_OPTION_LISTS, *takewhile(row.cells.__contains__, names)]


def options_within(question: str) -> list[str]:
    """The options that a question lists in its own text."""
    starts = [found.start() for found in re.finditer(r"(?<![^\s:?])\(?[Aa][.):]", question)]
    for start in reversed(starts[-5:]):
        if choices := _split_labelled(question[start:]):
            choices[-1] = re.split(r"\n|\?|\.? (?:Please )?[Aa]nswer\b", choices[-1])[0].strip()
            return [re.sub(r",? or$", "", choice) for choice in choices]
    return []


def literal_list(text: str) -> list[object] | None:
    """The items of a JSON or Python list."""
    for parse in (json.loads, ast.literal_eval) if text.lstrip().startswith("[") else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(items := parse(text.strip()), list):
                return items
    return None


def list_in(cell: object) -> list[str]:
    """A list, a JSON or Python literal of one, or items between separators."""
    text = cell_text(cell)
    if isinstance(cell, str) and text.startswith("["):
        cell, text = literal_list(text), text.strip("[]")
    if isinstance(cell, dict):
        cell = list(cell.values())
    if isinstance(cell, list | tuple):
        return [cell_text(item) for item in cell]
    separator = next((mark for mark in ("\n", "|", ";", ", ") if mark in text), ",")
    return [item.strip() for item in text.split(separator) if item.strip()]


def _split_labelled(text: str) -> list[str]:
    """The options in "(a) Open (b) Closed" or "A. Open; B. Closed"."""
    first = re.match(r"(\(?)([Aa])([.):])", text)
    if not first:
        return []
    choices, rest = [], text[first.end() :]
    for letter in LETTERS[1:] if first[2] == "A" else LETTERS[1:].lower():
        label = re.search(r"(?<=[\s,;|])" + re.escape(first[1] + letter + first[3]), rest)
        if not label:
            break
        choices.append(rest[: label.start()].strip(" \t\n,;|"))
        rest = rest[label.end() :]
    return [*choices, rest.strip()] if choices else []
