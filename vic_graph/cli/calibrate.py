"""Learn from a run which answers to accept, when to go deeper, or which strategy to use."""

import argparse
import json
from pathlib import Path

from vic_graph.display.terminal import printable
from vic_graph.errors import VicInputError
from vic_graph.strategies import ROUTABLE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a folder that `vic eval` wrote")
    goal = parser.add_mutually_exclusive_group()
    goal.add_argument(
        "--accuracy",
        metavar="X",
        type=float,
        help="find accept_above, from which this share of answers is right, such as 0.95. "
        "Without it: sure_above, which is when adaptive goes deeper, and a router",
    )
    goal.add_argument(
        "--out",
        metavar="router.json",
        type=Path,
        help=f"save the router here. It needs two or more of {', '.join(ROUTABLE)}",
    )
    parser.add_argument(
        "--json", action="store_true", help="print the result of --accuracy as JSON"
    )


def run(args: argparse.Namespace) -> int:
    from vic_graph.evaluation import calibrate, choose_threshold
    from vic_graph.evaluation.analysis.acceptance import rated_results
    from vic_graph.evaluation.report.calibration import print_acceptance, print_calibration

    if args.accuracy is not None:
        if args.json:
            print(json.dumps(choose_threshold(args.folder, args.accuracy), indent=2))
        else:
            print_acceptance(rated_results(args.folder), args.accuracy)
        return 0
    if args.json:
        raise VicInputError("--json goes with --accuracy, as in --accuracy 0.95.")
    found = calibrate(args.folder, args.out)
    print_calibration(found)
    if args.out:
        print(f"\nWrote {printable(str(args.out))}. Use it with --router, or with load_router().")
    elif found.router:
        print("\nTo save the router, add --out router.json.")
    return 0
