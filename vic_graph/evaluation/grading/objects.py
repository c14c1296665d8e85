"""Grades an object field by field."""

import json
from typing import Any

from vic_graph.answers.schemas import value_at
from vic_graph.evaluation.grading import read_answer, same_answer
from vic_graph.evaluation.grading.currencies import other_currency
from vic_graph.evaluation.grading.free_text import same_letters
from vic_graph.evaluation.grading.structure import objects_in
from vic_graph.evaluation.questions import Expected, Graded, Question
from vic_graph.models.markup import without_markup
from vic_graph.text.dates import read_time


def grade_object(question: Question, reply: str) -> Graded:
    kinds = dict(question.expected.fields)
    if not (objects := objects_in(without_markup(reply))):
        return Graded(question, None, False, dict.fromkeys(kinds, False))
    gold = json.loads(question.answer)
    values = {path: value_at(objects[-1], path) for path in kinds}
    verdicts = {
        path: _same(
            values[path], gold[path], Expected(kind, month_first=question.expected.month_first)
        )
        and not other_currency(question, str(values[path]), path)
        for path, kind in kinds.items()
    }
    extracted = json.dumps(values, ensure_ascii=False, default=str)
    return Graded(question, extracted, all(verdicts.values()), verdicts)


def _same(value: Any, gold: Any, expected: Expected) -> bool:
    if is_empty(value) or is_empty(gold):
        return is_empty(value) and is_empty(gold)
    if isinstance(gold, list):
        is_as_long = isinstance(value, list) and len(value) == len(gold)
        return is_as_long and all(_same(*pair, expected) for pair in zip(value, gold, strict=True))
    if isinstance(gold, dict):
        keys = [*gold, *value] if isinstance(value, dict) else []
        return bool(keys) and all(_same(value.get(key), gold.get(key), expected) for key in keys)
    text, gold = f"{value:.15g}" if isinstance(value, float) else str(value), str(gold)
    if expected.kind == "choice":
        return bool(text == gold)
    if expected.kind == "name":  # "unpaid" is like "paid", so likeness will not do.
        return same_letters(text, gold)
    if expected.kind == "list":  # An item of one.
        expected = Expected("text")
    if expected.kind == "date" and not (read_time(text) or "").startswith(
        (read_time(gold) or "")[:5]
    ):
        return False
    reading = read_answer(text, expected)
    return reading is not None and same_answer(reading, gold, expected)


def is_empty(value: object) -> bool:
    return value in (None, "", [], {})
