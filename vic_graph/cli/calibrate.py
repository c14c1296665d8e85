"""Learn from a finished run which strategy to use for each question."""

import argparse
from pathlib import Path

from vic_graph.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", type=Path, help="a run with two or more of direct, cot and vic"
    )
    parser.add_argument(
        "--out", metavar="router.json", type=Path, required=True, help="the file to write"
    )


def run(args: argparse.Namespace) -> int:
    from vic_graph.evaluation.analysis.calibration import calibrate
    from vic_graph.evaluation.report.routing import print_calibration

    print_calibration(calibrate(args.folder, args.out))
    print(f"\nWrote {printable(str(args.out))}. Use it with --router, or with load_router().")
    return 0
