"""JSON and JSON Lines. The content decides which: POPE names its JSON Lines `.json`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.tables.row import Row, column_name

_VALUE_START = re.compile(r"\S")


def read_json(file: Path) -> Iterator[Row]:
    for line, value in _values(file):
        if isinstance(value, dict) and isinstance(value.get("questions"), list):
            value = value["questions"]
        if isinstance(value, list):
            yield from (_row(file, number, item) for number, item in enumerate(value, 1))
        elif isinstance(value, dict) and value and all(isinstance(v, dict) for v in value.values()):
            for number, (key, item) in enumerate(value.items(), 1):
                yield _row(file, number, {"id": key, **item})
        else:
            yield _row(file, line, value)


def _values(file: Path) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with the line that it starts on."""
    text = file.read_text(encoding="utf-8-sig")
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


def _row(file: Path, number: int, item: object) -> Row:
    if not isinstance(item, dict):
        return Row(file, number, {}, fault="not a JSON object")
    return Row(file, number, {column_name(key): value for key, value in item.items()})
