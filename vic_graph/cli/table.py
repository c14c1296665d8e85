"""Print runs as the paper's table: models and methods down, benchmarks across."""

import argparse
import sys

from vic_graph.display.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", metavar="RUN", nargs="+", help="a folder that `vic eval` wrote")
    formats = ("text", "markdown", "latex", "csv")
    add("--format", choices=formats, default="text", help="default: %(default)s")
    add("--against", default="direct", metavar="METHOD", help="the baseline (default: direct)")


def run(args: argparse.Namespace) -> int:
    from vic_graph.evaluation import results_table

    table = results_table(args.folders, against=args.against)
    print(getattr(table, f"to_{args.format}")().rstrip("\n"))
    if args.format == "csv" and table.cautions:
        print(printable("\n".join(table.cautions)), file=sys.stderr)
    return 0
