"""Reads a predictions file: rows of an id and a reply, or one JSON object from ids to replies."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.columns import first_of
from vic_graph.evaluation.datasets.tables import (
    Faults,
    Row,
    RowFault,
    quoted,
    read_table,
    reading,
    row_of,
)
from vic_graph.evaluation.datasets.tables.json_rows import keyed_values
from vic_graph.evaluation.questions import Question

_IDS = ("id", "question_id", "qid", "pid", "index", "idx", "sample_id", "uid")
_REPLIES = (
    *("response", "prediction", "pred", "reply", "model_response", "model_output", "model_answer"),
    *("output", "completion", "text"),
)
_KEY = "#"  # The key in an object of replies, which no header names.


def read_predictions(
    file: Path, questions: Sequence[Question], encoding: str | None = None
) -> dict[str, str]:
    """Each id's response. An id that the data lacks, or that has two responses, is refused."""
    takes_objects = questions[0].expected.kind == "object"
    rows = _rows(file, encoding, takes_objects)
    columns = Row(file, 0, {name: None for row in rows for name in row.cells})
    id_column = first_of(columns, (_KEY, *_IDS)) or "id"
    # Beside "id", as in our own tables, "answer" is likelier to be the gold answer.
    replies = _REPLIES if id_column in ("id", _KEY) else (*_REPLIES, "answer")
    reply_column = first_of(columns, replies) or "response"
    ids = _ids_by_key(questions, id_column, {row.get(id_column) for row in rows})
    responses: dict[str, str] = {}
    first_rows: dict[str, int] = {}
    uses: Counter[str] = Counter()
    faults = Faults()
    for row in rows:
        with faults.of(row):
            key = row.id(id_column)
            if key not in ids:
                raise RowFault(f"the data has no id {quoted(key)}")
            uses[key] += 1
            if row.get("error") and not row.get(reply_column):
                continue  # A call that failed is missing, not wrong.
            # SEED-Bench has an id twice, and so have the replies to it.
            id_ = ids.get(f"{key}/{uses[key]}", ids[key]) if uses[key] > 1 else ids[key]
            response = _response(row, reply_column, takes_objects)
            if responses.setdefault(id_, response) != response:
                raise RowFault(f"row {first_rows[id_]} has another response for {quoted(key)}")
            first_rows.setdefault(id_, row.number)
    example = f'{{"id": "{questions[0].id}", "response": "..."}}'
    faults.raise_any(f"Give one line a question, such as {example}.")
    if not responses:
        raise VicInputError(f"{file} holds no responses. Give one line a question: {example}.")
    return responses


def _rows(file: Path, encoding: str | None, takes_objects: bool) -> list[Row]:
    if file.suffix.lower() not in (".json", ".jsonl", ".ndjson"):
        return list(read_table(file, (*_REPLIES, *_IDS), encoding))
    with reading(file):
        keyed = keyed_values(file, "utf-8-sig")
    if not keyed or first_of(row_of(file, 1, keyed), (*_IDS, *_REPLIES)):
        return list(read_table(file, ()))
    rows = []
    for number, (key, value) in enumerate(keyed.items(), 1):
        is_row = isinstance(value, dict) and (not takes_objects or "response" in value)
        rows.append(row_of(file, number, value if is_row else {"response": value}))
        rows[-1].cells[_KEY] = key
    return rows


def _ids_by_key(questions: Sequence[Question], column: str, keys: set[str]) -> dict[str, str]:
    """Predictions may be keyed by one of a table's further columns, such as `question_id`."""
    ids = {question.id: question.id for question in questions}
    are_positions = list(ids) == [str(n) for n in range(1, len(ids) + 1)]
    if keys <= ids.keys() and (column == "id" or (column == _KEY and not are_positions)):
        return ids
    extras = [row_of(Path(), 0, question.extra) for question in questions]
    for name in _IDS if column in ("id", _KEY) else (column, *_IDS):
        found = first_of(extras[0], (name,))
        own = {row.get(found or ""): id_ for row, id_ in zip(extras, ids, strict=True)}
        if found and len(own) == len(ids) and (name == column or keys <= own.keys()):
            return own
    return ids


def _response(row: Row, column: str, takes_objects: bool) -> str:
    if column not in row.cells:
        raise RowFault(f"no '{column}'")
    if not isinstance(cell := row.cells[column], dict):
        return row.get(column)
    if not takes_objects:
        raise RowFault(f"'{column}' is an object, not text")
    return json.dumps(cell, default=str)
