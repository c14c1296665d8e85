"""Reads a predictions file: JSON Lines of {"id": ..., "response": ...}."""

from collections.abc import Collection
from pathlib import Path

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.tables import Faults, Row, RowFault, quoted, read_table


def read_predictions(file: Path, ids: Collection[str]) -> dict[str, str]:
    """Each id's response. An id that is not in `ids`, or has two responses, is refused."""
    responses: dict[str, str] = {}
    first_rows: dict[str, int] = {}
    faults = Faults()
    for row in read_table(file, ("response", "id")):
        with faults.of(row):
            id_ = row.id("id")
            if id_ not in ids:
                raise RowFault(f"the data has no id {quoted(id_)}")
            if row.get("error") and not row.get("response"):
                continue  # A call that failed is missing, not wrong.
            response = _response(row)
            if responses.setdefault(id_, response) != response:
                raise RowFault(f"row {first_rows[id_]} has another response for {quoted(id_)}")
            first_rows.setdefault(id_, row.number)
    example = f'{{"id": "{next(iter(ids))}", "response": "..."}}'
    faults.raise_any(f"Give one line a question, such as {example}.")
    if not responses:
        raise VicInputError(f"{file} holds no responses. Give one line a question: {example}.")
    return responses


def _response(row: Row) -> str:
    if "response" not in row.cells:
        raise RowFault("no 'response'")
    if isinstance(row.cells["response"], dict):
        raise RowFault("'response' is an object, not text")
    return row.get("response")
