"""JSON and JSON Lines. The content decides which: POPE names its JSON Lines `.json`."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.tables.row import Row, row_of

_VALUE_START = re.compile(r"\S")
_WRAPPERS = ("questions", "data", "predictions", "results")


def read_json(file: Path, encoding: str) -> Iterator[Row]:
    for line, value in _values(file, encoding):
        if isinstance(value, dict):
            value = next((value[key] for key in _WRAPPERS if _holds_rows(value.get(key))), value)
        if isinstance(value, list):
            yield from (row_of(file, number, item) for number, item in enumerate(value, 1))
        elif isinstance(value, dict) and value and all(isinstance(v, dict) for v in value.values()):
            for number, (key, item) in enumerate(value.items(), 1):
                yield row_of(file, number, {"id": key, **item})
        else:
            yield row_of(file, line, value)


def keyed_values(file: Path, encoding: str) -> dict[str, Any] | None:
    """The file's content, if it is one object that wraps no list of rows."""
    match [value for _, value in islice(_values(file, encoding), 2)]:
        case [dict() as keyed] if not any(_holds_rows(keyed.get(key)) for key in _WRAPPERS):
            return keyed
    return None


def _holds_rows(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _values(file: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with the line that it starts on."""
    text = file.read_text(encoding=encoding)
    decoder = json.JSONDecoder()
    line, start, end = 1, 0, 0
    while found := _VALUE_START.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise VicInputError(
                f"{file}, from line {line}, is not valid JSON ({error}). Mend or remove that part."
            ) from error
        yield line, value
