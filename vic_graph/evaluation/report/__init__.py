"""Run folders as a table in the terminal, as one HTML file, and as CSV."""

from pathlib import Path

from vic_graph.evaluation.analysis.comparison import compare_runs
from vic_graph.evaluation.analysis.results import Folder
from vic_graph.evaluation.report.page import write_page
from vic_graph.evaluation.report.table import print_summaries

__all__ = ["print_table", "write_report"]


def print_table(*folders: Folder, against: str | None = None) -> None:
    """Print each run's scores and costs, and its verdicts `against` a method (default: direct)."""
    print_summaries(compare_runs(*folders, against=against))


def write_report(*folders: Folder, out: Folder | None = None, against: str | None = None) -> Path:
    """Write the runs as an HTML file that needs no network, and return its path.

    The default is `report.html`: in the run folder, or for several in the current one.
    """
    return write_page(compare_runs(*folders, against=against), out)
