"""Run folders as a table in the terminal, and as one HTML file."""

from pathlib import Path

from vic_graph.evaluation.analysis.comparison import Folder, compare_runs
from vic_graph.evaluation.report.page import write_page
from vic_graph.evaluation.report.table import print_summaries

__all__ = ["print_table", "write_report"]


def print_table(*folders: Folder) -> None:
    """Print each run's scores, costs and verdicts."""
    print_summaries(compare_runs(*folders))


def write_report(*folders: Folder, out: Folder | None = None) -> Path:
    """Write the runs as an HTML file that needs no network, and return its path.

    The default is `report.html`: in the run folder, or for several in the current one.
    """
    return write_page(compare_runs(*folders), out)
