"""CSV and TSV, read a row at a time: a VLMEvalKit file holds gigabytes of images."""

import csv
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import TextIO

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.tables.row import (
    HEADER_ROWS,
    Row,
    column_name,
    no_header,
    rows_under,
)

_LARGEST_CELL = 100_000_000


def read_delimited(file: Path, keys: Collection[str]) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), _LARGEST_CELL))
    with file.open(encoding="utf-8-sig", newline="") as lines:
        for number, line in enumerate(islice(lines, HEADER_ROWS), 1):
            for separator in "\t;,|":
                header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                if len(header) > 1 and any(column_name(cell) in keys for cell in header):
                    records = _records(lines, separator, number, file)
                    yield from rows_under(header, records, file, decimal_comma=separator == ";")
                    return
    raise no_header(file, keys)


def _records(
    lines: TextIO, separator: str, number: int, file: Path
) -> Iterator[tuple[int, list[str]]]:
    try:
        # Strict, because a quote that is never closed would swallow the rows after it.
        for record in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            number += 1
            yield number, record
    except csv.Error as error:
        raise VicInputError(
            f"{file}, row {number + 1}: {error}. Put a cell that holds quotes in quotes, "
            'and double the ones inside it: "a ""b"" c".'
        ) from error
