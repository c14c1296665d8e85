"""Compare the methods of one or more runs, in the terminal and in an HTML file."""

import argparse
from pathlib import Path

from vic_graph.display.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", metavar="DIR", type=Path, nargs="+", help="a folder that `vic eval` wrote")
    add(
        "--out",
        metavar="FILE.html",
        type=Path,
        help="default: report.html in DIR, or in the current folder for several",
    )
    add("--against", metavar="METHOD", help="what the others are compared with (default: direct)")
    add("--csv", metavar="FILE", type=Path, help="also write a row for each question and method")


def run(args: argparse.Namespace) -> int:
    from vic_graph.evaluation.analysis.comparison import compare_runs
    from vic_graph.evaluation.report.page import write_page
    from vic_graph.evaluation.report.spreadsheet import write_csv
    from vic_graph.evaluation.report.table import print_summaries

    summaries = compare_runs(*args.folders, against=args.against)
    if args.csv:
        write_csv({summary.label: summary.run for summary in summaries}, args.csv.expanduser())
    written = [write_page(summaries, args.out), args.csv]
    print_summaries(summaries)
    print(f"\nWrote {printable(' and '.join(str(path) for path in written if path))}")
    return 0
