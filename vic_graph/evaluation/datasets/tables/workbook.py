"""Excel workbooks: the first visible sheet that has the header."""

from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from openpyxl import load_workbook

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.tables.number_formats import as_shown
from vic_graph.evaluation.datasets.tables.row import (
    HEADER_ROWS,
    Row,
    column_name,
    is_header,
    no_header,
    rows_under,
)


def read_workbook(file: Path, keys: Collection[str]) -> Iterator[Row]:
    try:
        workbook = load_workbook(file, read_only=True, data_only=True)
    except (BadZipFile, KeyError, SyntaxError) as error:
        raise VicInputError(
            f"{file} is not an Excel workbook, or has a password. Save it again as .xlsx or CSV."
        ) from error
    with closing(workbook):
        for sheet in (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # Some programs write a wrong size, which would hide rows.
            records = enumerate(([_shown(cell) for cell in row] for row in sheet.rows), 1)
            for _, header in islice(records, HEADER_ROWS):
                names = list(filter(None, map(column_name, header)))
                if len(names) > 1 and is_header(names, keys):
                    # A note beside the table is not a cell that spilled over.
                    inside = ((number, record[: len(header)]) for number, record in records)
                    yield from rows_under(header, inside, file)
                    return
    raise no_header(file, keys)


def _shown(cell: Any) -> object:
    return None if cell.value is None else as_shown(cell.value, cell.number_format)
