"""The paper's table of results, from run folders."""

import csv
import io
import os
import shutil
from collections.abc import Iterable, Iterator
from typing import Any

from vic_graph.display.terminal import printable
from vic_graph.errors import VicInputError
from vic_graph.evaluation.analysis.comparison import compare_runs
from vic_graph.evaluation.analysis.results import Folder
from vic_graph.evaluation.report import grid_formats
from vic_graph.evaluation.report.grid import Grid, lay_out
from vic_graph.evaluation.report.spreadsheet import csv_cell


class ResultsTable:
    """It prints as text, draws itself in a notebook, and goes into `pandas.DataFrame(table)`."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    @property
    def cautions(self) -> list[str]:
        """What a reader must know before trusting the figures. Each format but CSV holds them."""
        return self._grid.cautions

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """A dict for each row. Shares run from 0 to 1, and None stands for what is not known."""
        for row in self._grid.rows:
            record: dict[str, Any] = {name: text or None for name, text in row._asdict().items()}
            for column in self._grid.columns:
                value, n, change = column.cells.get(row, (None, None, None))
                figures = {
                    column.metric: value,
                    "change": change and change.value,
                    "p": change and change.p,
                    "significant": change and change.is_significant,
                    "n": n,
                }
                record |= {f"{column.title} {name}": each for name, each in figures.items()}
            yield record

    def to_text(self, width: int | None = None) -> str:
        """For so many characters a line, by default the terminal's."""
        return grid_formats.as_text(self._grid, width or shutil.get_terminal_size().columns)

    def to_markdown(self) -> str:
        return grid_formats.as_markdown(self._grid)

    def to_latex(self) -> str:
        return grid_formats.as_latex(self._grid)

    def to_csv(self) -> str:
        records, file = list(self), io.StringIO()
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerow(map(csv_cell, records[0]))
        writer.writerows(map(csv_cell, record.values()) for record in records)
        return printable(file.getvalue())

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return grid_formats.as_html(self._grid)


def results_table(*runs: Folder | Iterable[Folder], against: str = "direct") -> ResultsTable:
    """Do what `vic table` does: models and methods down, benchmarks across.

    Args:
        runs: Folders that `vic eval` wrote, or a list of them.
        against: The method that changes are measured from.

    Raises:
        VicInputError: A folder is no run, no method is named `against`, or nothing is answered.
    """
    folders = [
        folder
        for each in runs
        for folder in ([each] if isinstance(each, str | os.PathLike) else each)
    ]
    # Unnamed, `direct` is borrowed only from a run of the same model.
    summaries = compare_runs(*folders, against=None if against == "direct" else against)
    grid = lay_out(summaries, against)
    if not grid.rows:
        raise VicInputError("No question has an answer yet. Run `vic eval` again to resume.")
    return ResultsTable(grid)
