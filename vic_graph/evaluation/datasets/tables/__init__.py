"""Files of rows: CSV, TSV, xlsx, JSON, JSON Lines and parquet."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.tables.delimited import read_delimited
from vic_graph.evaluation.datasets.tables.json_rows import read_json
from vic_graph.evaluation.datasets.tables.row import (
    Faults,
    Row,
    RowFault,
    cell_text,
    column_name,
    quoted,
    row_of,
    some_of,
)

__all__ = [
    "Faults",
    "Row",
    "RowFault",
    "cell_text",
    "column_name",
    "quoted",
    "read_table",
    "reading",
    "row_of",
    "some_of",
]


def read_table(file: Path, keys: Collection[str], encoding: str | None = None) -> Iterator[Row]:
    """The file's rows, streamed. A header is the first row that names one of `keys`."""
    with reading(file, encoding):
        match file.suffix.lower():
            case ".csv" | ".tsv" | ".tab" | ".txt":
                yield from read_delimited(file, keys, encoding or "utf-8-sig")
            case ".parquet":
                from vic_graph.evaluation.datasets.tables.parquet import read_parquet

                yield from read_parquet(file)
            case ".xlsx" | ".xlsm":
                from vic_graph.evaluation.datasets.tables.workbook import read_workbook

                yield from read_workbook(file, keys)
            case ".json" | ".jsonl" | ".ndjson" | "":
                yield from read_json(file, encoding or "utf-8-sig")
            case other:
                raise VicInputError(
                    f"Cannot read a {other} file: {file}. "
                    "Save it as .csv, .tsv, .xlsx, .jsonl or .parquet."
                )


@contextmanager
def reading(file: Path, encoding: str | None = None) -> Iterator[None]:
    """Say which file could not be read, and what to do."""
    try:
        yield
    except UnicodeError as error:
        raise VicInputError(
            f"{file} is not {encoding or 'UTF-8'} text. Save it as UTF-8 (in Excel: 'CSV UTF-8' "
            "or .xlsx), or name a table's encoding: --encoding cp1252 for Excel's plain CSV in "
            "Western languages, --encoding utf-16 for its Unicode text."
        ) from error
    except OSError as error:
        raise VicInputError(f"Cannot read {file}: {error.strerror or error}.") from error
