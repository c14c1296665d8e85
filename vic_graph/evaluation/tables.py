"""Release 0.1's import path for `vic_graph.evaluation.datasets.tables`."""

from collections.abc import Collection, Iterator
from pathlib import Path

from vic_graph.evaluation.datasets.tables import (
    Faults,
    Row,
    RowFault,
    cell_text,
    quoted,
    read_table,
    reading,
    some_of,
)

__all__ = ["Faults", "Row", "RowFault", "cell_text", "quoted", "read_rows", "reading", "some_of"]


def read_rows(file: Path, keys: Collection[str] = ("question",)) -> Iterator[Row]:
    return read_table(file, keys)
