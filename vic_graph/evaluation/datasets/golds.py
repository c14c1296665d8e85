"""The kind of answer that a user's question takes, and its gold answers in that kind."""

import re
from collections.abc import Sequence
from dataclasses import replace

from vic_graph.evaluation.datasets.cells import (
    YES_NO,
    expect_choice,
    gold_letter,
    gold_yes_no,
    options_within,
)
from vic_graph.evaluation.datasets.tables import RowFault, column_name, quoted
from vic_graph.evaluation.grading import read_answer
from vic_graph.evaluation.grading.numbers import exact_number
from vic_graph.evaluation.grading.units import split_unit
from vic_graph.evaluation.questions import Expected, Kind
from vic_graph.text.numbers import FIGURES, read_amount

_KIND_NAMES: dict[Kind, str] = {
    "amount": "amount number numeric money currency price",
    "date": "date",
    "name": "name anls",
    "yes_no": "yes_no yesno yes_or_no y_n boolean bool true_false binary",
    "choice": "choice multiple_choice multi_choice mcq",
    "integer": "integer int count whole_number",
    "float": "float decimal",
    "list": "list",
    "text": "text free_text string exact",
}
_AMOUNT = re.compile(r"([-+−]?)[$€£¥]?\s?([-−]?)(\d[\d.,\s'’]{0,30}?|\.\d{1,15})\s?[%°$€£]?")
_ASKS_FOR_A_LETTER = re.compile(r"(?i)^(?:wh(?:at|ich|ere|o)|name|read)\b|\bwh(?:at|ich) letter")
_ASKS_WHETHER = re.compile(r"(?i)(?:is|are|was|were|does|do|did|has|have)\b(?!.*\bor\b)")

Gold = tuple[Expected, list[str]]


def kind_named(name: str) -> Kind | None:
    name = column_name(name)
    return next((kind for kind, names in _KIND_NAMES.items() if name in names.split()), None)


def gold_of(
    question: str, answers: Sequence[str], kind: Kind | None = None, *, decimal_comma: bool = False
) -> Gold:
    """For a row without options of its own. Without `kind`, the answers show which it is."""
    answers = [part.strip() for answer in answers for part in answer.split("<OR>") if part.strip()]
    if not answers:
        raise RowFault("'answer' is empty")
    if kind in (None, "choice") and (choices := options_within(question)):
        try:
            return expect_choice(choices), [gold_letter(answer, choices) for answer in answers]
        except RowFault:
            pass  # The labels are of something else, such as the panels of a figure.
    if kind == "yes_no" or (kind is None and all(_is_verdict(a, question) for a in answers)):
        return YES_NO, list(map(gold_yes_no, answers))
    if kind in (None, "integer", "float") and (numbers := _numbers(answers, kind, decimal_comma)):
        return numbers
    if kind in ("choice", "integer", "float"):
        lack = "the row has no options" if kind == "choice" else "the answer is not one"
        raise RowFault(f"the kind is {kind}, but {lack}")
    is_list = all(answer[0] + answer[-1] == "[]" for answer in answers)
    expected = Expected(kind or ("list" if is_list else "text"))
    return expected, [gold_value(answer, expected, decimal_comma) for answer in answers]


def gold_value(answer: str, expected: Expected, decimal_comma: bool) -> str:
    """Amounts and lists are spelled as their reader spells them; the rest stay as written."""
    if expected.kind == "amount":
        _check_is_unambiguous(answer, decimal_comma)
    if expected.kind == "list" and not answer.startswith("["):
        answer = f"[{answer}]"
    if (reading := read_answer(answer, expected)) is None:
        if expected.kind in ("amount", "date"):
            raise RowFault(f"the answer {quoted(answer)} is not one whole {expected.kind}")
        raise RowFault(f"the answer {quoted(answer)} has nothing to compare a reply with")
    return reading if expected.kind in ("amount", "list") else answer


def _is_verdict(answer: str, question: str) -> bool:
    word = answer.casefold().rstrip(".")
    if word in ("y", "n", "t", "f"):
        return not _ASKS_FOR_A_LETTER.search(question)
    if word in ("0", "1"):
        return bool(_ASKS_WHETHER.match(question))
    return word in ("yes", "no", "true", "false")


def _numbers(answers: Sequence[str], kind: Kind | None, decimal_comma: bool) -> Gold | None:
    figures, units = zip(*map(split_unit, answers), strict=True)
    plain = [_plain_number(each, decimal_comma) for each in figures]
    # "3/4" and "two" count beside a plain number. Alone they may be a score or a title.
    numbers = [number or exact_number(each) for number, each in zip(plain, figures, strict=True)]
    if not all(numbers) or not (kind or any(plain)) or len(set(units) - {""}) > 1:
        return None
    fractions = [number.partition(".")[2] for number in filter(None, plain)] or ["01"]
    # "3.0" is how pandas saves a 3 in a column that also holds fractions.
    is_whole = not any(number.partition(".")[2].strip("0") for number in filter(None, numbers))
    if kind == "integer" and not is_whole:
        return None
    expected = Expected("integer", unit=max(units))
    if kind == "float" or not is_whole:
        expected = replace(expected, kind="float", precision=max(1, *map(len, fractions)))
    golds = [read_answer(number or "", expected) or "" for number in numbers]
    return (expected, golds) if all(golds) else None


def _plain_number(answer: str, decimal_comma: bool) -> str | None:
    """Both $1,200.50 and 1.200,50 € give 1200.50. A code such as 007 is no number."""
    if re.search(r"\d (?:thousand|[mb]illion)$|^[$€£][\d.]+(?:[kKMB]|bn)$", answer):
        return exact_number(answer.lstrip("$€£"))
    if not (amount := _AMOUNT.fullmatch(answer.removesuffix("."))):
        return None
    sign, digits = "-" * bool((amount[1] + amount[2]).strip("+")), amount[3]
    _check_is_unambiguous(answer, decimal_comma)
    number = read_amount(digits) if re.fullmatch(FIGURES, digits) else None
    return None if number is None or re.match(r"0\d", digits) else f"{sign}{number:f}"


def _check_is_unambiguous(answer: str, decimal_comma: bool) -> None:
    if decimal_comma and re.fullmatch(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*", answer):
        raise RowFault(
            f"the answer {quoted(answer)} can be read two ways in a table with semicolons: "
            "write thousands without a mark, or save the table as .xlsx"
        )
