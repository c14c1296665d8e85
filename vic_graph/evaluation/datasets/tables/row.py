"""One row of a table, whatever the file's format, and the faults found in rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, time
from pathlib import Path
from typing import Any

from PIL import Image

from vic_graph.errors import VicInputError

HEADER_ROWS = 50
"""How far down a header may lie, below a title or notes."""

_SHOWN = 10


class RowFault(Exception):
    """What is wrong with one row, in words that can follow "row 3:"."""


@dataclass(frozen=True, slots=True)
class Row:
    file: Path
    number: int
    """As a spreadsheet or an editor counts it."""
    cells: dict[str, Any]
    fault: str = ""
    decimal_comma: bool = False
    """The file comes from a place where 1,5 is likely one and a half."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Each column's header as it was written."""
    notes: list[str] = field(default_factory=list)
    """What the user should hear of how the row was read."""

    def get(self, *columns: str) -> str:
        """The text of the first of these columns that holds any."""
        return next(filter(None, (cell_text(self.cells.get(name)) for name in columns)), "")

    def need(self, *columns: str) -> str:
        if text := self.get(*columns):
            return text
        if any(name in self.cells for name in columns):
            raise RowFault(f"'{columns[0]}' is empty")
        raise RowFault(f"no '{columns[0]}' column")

    def id(self, *columns: str) -> str:
        """Like `need`, but the 12.0 that pandas can make of an id is 12."""
        text = self.need(*columns)
        return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def row_of(file: Path, number: int, record: object) -> Row:
    if not isinstance(record, Mapping):
        return Row(file, number, {}, fault="not a JSON object" if file.suffix else "not a dict")
    headers = {column_name(key): str(key) for key in record}
    cells = {column_name(key): _built_in(cell) for key, cell in record.items()}
    return Row(file, number, cells, headers=headers)


def _built_in(cell: Any) -> object:
    """A DataFrame holds lists and numbers as NumPy's, and an empty cell as NaN."""
    if isinstance(cell, float) and cell != cell:
        return None
    if getattr(cell, "ndim", None) in (2, 3) and getattr(cell, "dtype", None) == "uint8":
        return Image.fromarray(cell)
    if getattr(cell, "ndim", None) in (0, 1) and hasattr(cell, "tolist"):
        return cell.tolist()
    return None if type(cell).__name__ == "NAType" else list(cell) if type(cell) is tuple else cell


def cell_text(value: object) -> str:
    if hasattr(value, "__array__") and getattr(value, "ndim", 0) > 0:
        return str(value)
    if value is None or value != value:  # pandas writes an empty cell as NaN
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(value).replace("\r\n", "\n").replace("\xa0", " ").strip()


def column_name(header: object) -> str:
    """The headers "Correct Answer" and "correct-answer" both name correct_answer."""
    return re.sub(r"[\W_]+", "_", cell_text(header).casefold()).strip("_")


def is_header(cells: Iterable[object], keys: Collection[str]) -> bool:
    names = {column_name(cell).replace("_", "") for cell in cells}
    return any(key.replace("_", "") in names for key in keys)


def no_header(file: Path, keys: Collection[str]) -> VicInputError:
    return VicInputError(
        f"{file} has no header row with a '{next(iter(keys))}' column. "
        "Name the columns in the first row."
    )


def rows_under(
    header: Sequence[object],
    records: Iterable[tuple[int, Sequence[object]]],
    file: Path,
    *,
    decimal_comma: bool = False,
) -> Iterator[Row]:
    """Name the cells of a grid, leaving out empty rows and repeats of the header."""
    names = [column_name(cell) for cell in header]
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise VicInputError(f"{file} has two '{twice[0]}' columns. Rename or remove one.")
    headers = dict(zip(names, map(cell_text, header), strict=True))
    for number, record in records:
        if not any(map(cell_text, record)) or list(record) == list(header):
            continue
        cells = dict.fromkeys(names) | dict(zip(names, record, strict=False))
        spills = any(map(cell_text, record[len(names) :]))
        fault = "more cells than columns (quote text that holds the separator)" if spills else ""
        yield Row(file, number, cells, fault, decimal_comma, headers)


class Faults:
    """Gathers every row's fault, so that one message names them all."""

    def __init__(self) -> None:
        self._rows: dict[tuple[Path, str], list[int]] = defaultdict(list)

    def add(self, file: Path, number: int, fault: str) -> None:
        self._rows[file, fault].append(number)

    @contextmanager
    def of(self, row: Row) -> Iterator[None]:
        try:
            yield
        except RowFault as fault:
            self.add(row.file, row.number, row.fault or str(fault))
        else:
            if row.fault:
                self.add(row.file, row.number, row.fault)

    def raise_any(self, advice: str) -> None:
        if self._rows:
            raise VicInputError(f"{self}. {advice}")

    def __str__(self) -> str:
        parts, named = [], None
        for (file, fault), numbers in list(self._rows.items())[:_SHOWN]:
            rows = f"row{'s' * (len(numbers) > 1)} {some_of(numbers)}"
            parts.append(f"{rows}: {fault}" if file == named else f"{file}, {rows}: {fault}")
            named = file
        if rest := [n for numbers in list(self._rows.values())[_SHOWN:] for n in numbers]:
            parts.append(f"also rows {some_of(sorted(rest))}")
        return "; ".join(parts)


def some_of(items: Sequence[object]) -> str:
    more = f" and {len(items) - _SHOWN:,} more" if len(items) > _SHOWN else ""
    return ", ".join(map(str, items[:_SHOWN])) + more


def quoted(text: str) -> str:
    """A cell as a one-line message can show it."""
    return repr(text if len(text) <= 80 else f"{text[:38]}…{text[-38:]}")
