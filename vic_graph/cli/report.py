"""Compare the methods of one or more runs, in the terminal and in an HTML file."""

import argparse
from pathlib import Path

from vic_graph.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders", metavar="DIR", type=Path, nargs="+", help="a folder that `vic eval` wrote"
    )
    parser.add_argument(
        "--out",
        metavar="FILE.html",
        type=Path,
        help="default: report.html in DIR, or in the current folder for several",
    )


def run(args: argparse.Namespace) -> int:
    from vic_graph.evaluation.analysis.comparison import compare_runs
    from vic_graph.evaluation.report.page import write_page
    from vic_graph.evaluation.report.table import print_summaries

    summaries = compare_runs(*args.folders)
    path = write_page(summaries, args.out)
    print_summaries(summaries)
    print(f"\nWrote {printable(str(path))}")
    return 0
