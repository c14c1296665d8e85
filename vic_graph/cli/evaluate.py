"""Run methods over a benchmark and compare them. The same command goes on after a stop."""

import argparse
import json
import shlex
import sys
from pathlib import Path
from typing import Any

from vic_graph.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "benchmark",
        metavar="BENCHMARK",
        type=str.lower,
        help="mmvp, hallusionbench, pope, mme, mathvista, seedbench, or custom for your own table",
    )
    add("--data", required=True, type=Path, metavar="PATH", help="the questions file or its folder")
    add("--out", required=True, type=Path, metavar="DIR", help="the run folder")
    add("--images", type=Path, metavar="DIR", help="the image folder, where it lies elsewhere")
    add(
        "--methods",
        default="direct,cot,vic",
        metavar="LIST",
        help="any of direct, cot, vic, auto, mutual, vic-multi, vic-parallel and vic-noreflect "
        "(default: %(default)s)",
    )
    add("--model", metavar="M", help="provider:name of the model that sees the images")
    add("--planner", metavar="M", help="the model that plans (default: --model)")
    add("--judge", metavar="M", help="a model that reads the replies that the rules cannot")
    add("--router", type=Path, metavar="FILE", help="a router from `vic calibrate`, for auto")
    add("--limit", type=int, metavar="N", help="sample about N questions, in whole groups")
    add("--seed", type=int, default=0, metavar="N", help="which sample (default: %(default)s)")
    add(
        "--concurrency",
        type=int,
        metavar="N",
        help="questions in flight (default: 8, or 32 on the embedded model)",
    )
    add("--rpm", type=float, metavar="N", help="make at most N model requests a minute")
    add("--max-calls", type=int, metavar="N", help="make at most N model requests, then stop")
    add("--server", metavar="URL", help="send the questions to a LangGraph Agent Server")
    add("--json", action="store_true", help="print each method's metrics as JSON")


def run(args: argparse.Namespace) -> int:
    from vic_graph.evaluation import evaluate

    try:
        results = evaluate(
            args.benchmark,
            args.data,
            args.out,
            images=args.images,
            methods=args.methods,
            model=args.model,
            planner=args.planner,
            judge=args.judge,
            router=args.router,
            concurrency=args.concurrency,
            limit=args.limit,
            seed=args.seed,
            rpm=args.rpm,
            max_calls=args.max_calls,
            server=args.server,
        )
    except KeyboardInterrupt:
        _say("Finished results are kept. The same command goes on from here.")
        raise
    if args.json:
        print(json.dumps(results, indent=2))
    else:
        from vic_graph.evaluation.report import print_table

        print_table(args.out)
        _say(f"To browse the questions: vic report {shlex.quote(str(args.out))}")
    return _report_unfinished(args, results)


def _report_unfinished(args: argparse.Namespace, results: dict[str, dict[str, Any]]) -> int:
    from vic_graph.evaluation.runs.folder import read_rows

    errors = sum(result["errors"] for result in results.values())
    pending = sum(result["pending"] for result in results.values())
    if errors:
        row = next(r for r in read_rows(args.out) if "error" in r and r["method"] in results)
        _say(f"Question {row['id']}, {row['method']}: {row['error']}")
        _say(f"Failed and not scored: {errors}. The same command tries them again.")
    if pending:
        _say(
            f"Stopped at --max-calls {args.max_calls}. Still to ask: {pending}. "
            "The same command goes on from here."
        )
    return 1 if errors or pending else 0


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)
