"""Learn from a finished run when `adaptive` should look closer, or which strategy to use."""

import argparse
from pathlib import Path

from vic_graph.strategies import ROUTABLE
from vic_graph.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        metavar="DIR",
        type=Path,
        help=f"a run with adaptive, or with two or more of {', '.join(ROUTABLE)}",
    )
    parser.add_argument("--out", metavar="router.json", type=Path, help="save the router here")


def run(args: argparse.Namespace) -> int:
    from vic_graph.evaluation.analysis.calibration import calibrate
    from vic_graph.evaluation.report.calibration import print_calibration

    found = calibrate(args.folder, args.out)
    print_calibration(found)
    if args.out:
        print(f"\nWrote {printable(str(args.out))}. Use it with --router, or with load_router().")
    elif found.router:
        print("\nTo save the router, add --out router.json.")
    return 0
