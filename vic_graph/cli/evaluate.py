"""Run methods over a benchmark and compare them. The same command resumes after a stop."""

import argparse
import json
import shlex
import sys
from pathlib import Path
from typing import Any

from vic_graph.cli.files import add_benchmark_arguments, read_schema
from vic_graph.display.terminal import printable
from vic_graph.errors import VicInputError
from vic_graph.settings import VicSettings
from vic_graph.strategies import STRATEGIES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_benchmark_arguments(parser)
    add = parser.add_argument
    add("--out", required=True, type=Path, metavar="DIR", help="the run folder")
    add("--images", type=Path, metavar="DIR", help="the image folder, where it lies elsewhere")
    add(
        "--methods",
        default="direct,cot,vic",
        metavar="LIST",
        help=f"any of {', '.join(STRATEGIES)}, vic-multi, vic-parallel, vic-closer, vic-noreflect, "
        "vic-sighted, vic-evidence, vic-premises and adaptive-evidence (default: %(default)s)",
    )
    add(
        "--confidence",
        nargs="?",
        const="auto",
        choices=("off", "auto", "tokens", "agreement"),
        help="rate every method's answers (alone: auto)",
    )
    add("--sure-above", type=float, metavar="X", help="the confidence below which it is unsure")
    add("--doubt-model", metavar="ALIAS", help="who takes over in adaptive, from VIC_MODELS")
    add("--repeats", type=int, default=1, metavar="N", help="ask each question N times")
    add("--model", metavar="M", help="provider:name of the model that sees the images")
    add("--planner", metavar="M", help="the model that plans (default: --model)")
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
    add("--max-dollars", type=float, metavar="X", help="stop before the requests cost more than X")
    add("--dry-run", action="store_true", help="check the data and estimate the cost; ask nothing")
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
            encoding=args.encoding,
            methods=args.methods,
            settings=_settings(args),
            response_format=None if args.schema is None else read_schema(args.schema),
            repeats=args.repeats,
            model=args.model,
            planner=args.planner,
            judge=args.judge,
            router=args.router,
            concurrency=args.concurrency,
            limit=args.limit,
            seed=args.seed,
            rpm=args.rpm,
            max_calls=args.max_calls,
            max_dollars=args.max_dollars,
            dry_run=args.dry_run,
            server=args.server,
        )
    except KeyboardInterrupt:
        _say("Finished results are kept. The same command resumes from here.")
        raise
    if args.json:
        print(json.dumps(results, indent=2))
    elif args.dry_run:
        _print_estimates(results)
    else:
        from vic_graph.evaluation.report import print_table

        print_table(args.out)
        _say(f"To browse the questions: vic report {shlex.quote(str(args.out))}")
    return 0 if args.dry_run else _report_unfinished(args, results)


def _settings(args: argparse.Namespace) -> VicSettings:
    if args.sure_above is not None and not 0 <= args.sure_above <= 1:
        raise VicInputError(f"--sure-above goes from 0 to 1, not {args.sure_above}.")
    given = {name: getattr(args, name) for name in ("confidence", "sure_above", "doubt_model")}
    return VicSettings(**{name: value for name, value in given.items() if value is not None})


def _print_estimates(estimates: dict[str, dict[str, Any]]) -> None:
    def cost(parts: list[dict[str, Any]]) -> str:
        answers, judged, calls, dollars = (
            [part.get(key, 0) for part in parts]
            for key in ("pending", "judge_calls", "calls", "dollars")
        )
        count = "a call or more a field" if None in calls else f"at most {sum(calls):,} calls"
        price = "no known price" if None in dollars else f"roughly ${sum(dollars):,.4f}"
        judging = f", and at most {sum(judged):,} calls to the judge" if any(judged) else ""
        return f"{sum(answers):,} answers to get, {count}, {price}{judging}"

    for method, estimate in estimates.items():
        print(f"{method}: {cost([estimate])}")
    print(f"In all: {cost(list(estimates.values()))}")
    _say("The data is sound. Nothing was asked or written.")


def _report_unfinished(args: argparse.Namespace, results: dict[str, dict[str, Any]]) -> int:
    from vic_graph.evaluation.runs.folder import read_rows

    errors = sum(result["errors"] for result in results.values())
    pending = sum(result["pending"] for result in results.values())
    if errors:
        row = next(r for r in read_rows(args.out) if "error" in r and r["method"] in results)
        _say(f"Question {row['id']}, {row['method']}: {row['error']}")
        _say(f"Failed and not scored: {errors}. The same command tries them again.")
    if pending:
        caps = {"--max-calls": args.max_calls, "--max-dollars": args.max_dollars}
        reached = " or ".join(f"{flag} {cap}" for flag, cap in caps.items() if cap)
        _say(f"Stopped at {reached}. Still to ask: {pending}. The same command resumes from here.")
    return 1 if errors or pending else 0


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)
