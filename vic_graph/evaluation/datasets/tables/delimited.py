"""CSV and TSV, read a row at a time: a VLMEvalKit file holds gigabytes of images."""

import csv
from collections import deque
from collections.abc import Collection, Iterator
from itertools import count, islice
from pathlib import Path

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.tables.row import (
    HEADER_ROWS,
    Row,
    is_header,
    no_header,
    rows_under,
)

_LARGEST_CELL = 100_000_000


def read_delimited(file: Path, keys: Collection[str], encoding: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), _LARGEST_CELL))
    with file.open(encoding=encoding, newline="") as lines:
        for number, line in enumerate(islice(lines, HEADER_ROWS), 1):
            for separator in "\t;,|":
                header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                if len(header) > 1 and is_header(header, keys):
                    records = _records(_Lines(lines), separator, len(header), number, file)
                    yield from rows_under(header, records, file, decimal_comma=separator == ";")
                    return
    raise no_header(file, keys)


class _Lines(Iterator[str]):
    """Lines of which all but the first that a record took can be put back."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self._waiting: deque[str] = deque()
        self.taken: list[str] = []

    def __next__(self) -> str:
        self.taken.append(self._waiting.popleft() if self._waiting else next(self._lines))
        return self.taken[-1]

    def keep_first(self) -> str:
        self._waiting.extendleft(reversed(self.taken[1:]))
        return self.taken[0]


def _records(
    lines: _Lines, separator: str, width: int, header_number: int, file: Path
) -> Iterator[tuple[int, list[str]]]:
    # Strict, because a quote that is never closed would swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    for number in count(header_number + 1):
        lines.taken.clear()
        try:
            record, fault = next(reader), None
        except StopIteration:
            return
        except csv.Error as error:
            record, fault = [], error
        # Many TSV files quote nothing, so a quote that opens a cell may be part of its text.
        if separator == "\t" and (len(record) != width or len(lines.taken) > 1):
            suspects = lines.taken if len(record) == width else lines.taken[:1]
            if all(line.count("\t") == width - 1 for line in suspects):
                record, fault = lines.keep_first().rstrip("\r\n").split("\t"), None
        if fault:
            raise VicInputError(
                f"{file}, row {number}: {fault}. Put a cell that holds quotes in quotes, "
                'and double the ones inside it: "a ""b"" c".'
            ) from fault
        yield number, record
