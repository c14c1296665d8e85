"""A user's table with a column for each field of a schema."""

import json
import re
from dataclasses import replace
from functools import partial
from typing import Any

from vic_graph.answers.schemas import ResponseSchema, SchemaField
from vic_graph.answers.schemas.fields import keys_of
from vic_graph.answers.schemas.shapes import variants
from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets import custom
from vic_graph.evaluation.datasets.base import Benchmark
from vic_graph.evaluation.datasets.cells import gold_yes_no, list_in, literal_list
from vic_graph.evaluation.datasets.golds import gold_value
from vic_graph.evaluation.datasets.tables import Row, RowFault, cell_text, column_name, quoted
from vic_graph.evaluation.grading import ABSENT
from vic_graph.evaluation.grading.currencies import money_facts
from vic_graph.evaluation.grading.dates import is_date
from vic_graph.evaluation.questions import Expected, Kind, Question
from vic_graph.text.declining import is_placeholder
from vic_graph.text.numbers import read_amount

_PRICE = re.compile(r"-?(?:[A-Z]{0,3}[^\w\s]? ?)-?[\d.,' ]*[.,]\d\d? ?(?:[A-Z]{3}|[^\w\s])?")


def benchmark_for(schema: ResponseSchema) -> Benchmark:
    fields = {column_name(field.path): field for field in schema.fields}
    if len(fields) < len(schema.fields):
        raise VicInputError("Two fields of the schema differ only in case or marks. Rename one.")
    absent, is_required = dict(fields), not all(field.optional for field in schema.fields)

    def question(row: Row) -> Question:
        gold, kinds, used = {}, {}, [] if "question" in fields else ["question"]
        text, facts = row.get(*used), dict[str, str]()
        for name, field in fields.items():
            column, cell = _cell(row, field)
            if column in row.cells:
                absent.pop(name, None)
            kinds[field.path] = kind = _kind(field) or _kind_of_string(cell_text(cell))
            try:
                gold[field.path] = _gold(cell, field, kind, row.decimal_comma)
            except RowFault as fault:
                raise RowFault(f"in '{field.path}', {fault}") from None
            used.append(column)
            facts |= money_facts(cell_text(cell), field.path)
        answer = json.dumps(gold, ensure_ascii=False, default=cell_text)
        if (
            is_required
            and not absent
            and not any(cell_text(_cell(row, field)[1]) for field in fields.values())
        ):
            answer = ""  # Nobody has labelled this row.
        expected = Expected("object", fields=tuple(kinds.items()))
        return replace(custom.question_in(row, text, text, expected, [answer], used), facts=facts)

    def finish(questions: list[Question]) -> list[Question]:
        if absent:
            paths = ", ".join(repr(field.path) for field in absent.values())
            raise VicInputError(f"The data has no column {paths}. Each field needs one.")
        return custom.with_date_order(questions)

    rows = partial(custom.rows_of, keys=[*fields, "image"])
    return replace(custom.BENCHMARK, rows=rows, question=question, finish=finish)


def _kind(field: SchemaField) -> Kind | None:
    """None for a plain string."""
    types = {shape.get("type") for shape in variants(field.schema)}
    if "enum" in field.schema:
        return "choice"
    if types & {"number", "integer"}:
        return "amount"
    if field.schema.get("format") in ("date", "date-time"):
        return "date"
    return "yes_no" if types == {"boolean"} else "list" if types & {"array", "object"} else None


def _kind_of_string(gold: str) -> Kind:
    """A date, a price and a code each have spellings of their own."""
    if is_date(gold):
        return "date"
    if _PRICE.fullmatch(gold) and read_amount(gold) is not None:
        return "amount"
    is_code = " " not in gold or sum(map(str.isdecimal, gold)) > sum(map(str.isalpha, gold))
    return "text" if is_code and re.search(r"\d", gold) else "name"


def _cell(row: Row, field: SchemaField) -> tuple[str, object]:
    """From the column "vendor.name", or from inside the column "vendor"."""
    if (column := column_name(field.path)) in row.cells:
        return column, row.cells[column]
    outer, *inner = keys_of(field.path)
    cell: Any = row.cells.get(column_name(outer))
    if cell_text(cell) and not isinstance(cell, dict):
        return column, None
    for key in inner:
        cell = cell.get(key) if isinstance(cell, dict) else None
    return column_name(outer), cell


def _gold(cell: object, field: SchemaField, kind: Kind, decimal_comma: bool) -> object:
    text = custom.checked(cell_text(cell))
    is_listed = text in map(cell_text, field.schema.get("enum", ()))
    is_none = is_placeholder(text.lower()) or text.lower() == "nan"
    if text in ("", ABSENT) or (field.optional and is_none and not is_listed):
        return None
    match kind:
        case "choice":
            values = [cell_text(value) for value in field.schema["enum"]]
            alike = [value for value in values if value.casefold() == text.casefold()]
            if not alike:
                raise RowFault(f"{quoted(text)} is not one of {', '.join(values)}")
            return text if text in alike else alike[0]
        case "yes_no":
            return gold_yes_no(text)
        case "list" if isinstance(cell, list | dict):
            return cell
        case "list" if re.match(r"\[?\s*\{", text):
            if (items := literal_list(f"[{text}]")) is None:
                raise RowFault(f"{quoted(text)} is not JSON")
            return items[0]
        case "list":
            return list_in(text)
        case _:
            return gold_value(text, Expected(kind), decimal_comma)
