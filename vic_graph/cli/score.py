"""Score saved replies with a benchmark's official metrics. Needs no images and no model."""

import argparse
import json
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from vic_graph.cli.files import add_benchmark_arguments, read_schema
from vic_graph.display.terminal import printable
from vic_graph.errors import VicInputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_benchmark_arguments(parser)
    add = parser.add_argument
    add(
        "--predictions",
        required=True,
        type=Path,
        metavar="FILE",
        help='JSON Lines of {"id": "...", "response": "..."}, a table, or a JSON object by id',
    )
    add("--images", metavar="DIR", help="accepted as in `vic eval`; scoring opens no image")
    add("--out", type=Path, metavar="DIR", help="a run folder to make or join, for `vic report`")
    add("--name", help="the method's name in --out (default: predictions)")
    add("--json", action="store_true", help="print the metrics as JSON")


def run(args: argparse.Namespace) -> int:
    from vic_graph.evaluation import score
    from vic_graph.models import aliases_from_environment

    if args.name and not args.out:
        raise VicInputError("--name names the method in a run folder. Give --out too.")
    aliases = aliases_from_environment() if args.judge else {}
    result = score(
        args.benchmark,
        args.data,
        args.predictions,
        judge=aliases.get(args.judge, args.judge),
        response_format=args.schema and read_schema(args.schema),
        encoding=args.encoding,
        out=args.out,
        name=args.name or "predictions",
    )
    if args.json:
        print(json.dumps(result, indent=2))
    else:
        lines = list(_lines(result))
        width = max(len(name) for name, _ in lines)
        for name, value in lines:
            print(printable(f"{name:<{width}}  {value:>9}".rstrip()))
    if missing := result["missing"]:
        print(
            f"{missing:,} of {missing + result['n']:,} questions have no prediction. "
            f"The scores cover only the other {result['n']:,}.",
            file=sys.stderr,
        )
    return 1 if "unjudged" in result else 0


def _lines(figures: Mapping[str, Any], indent: str = "") -> Iterator[tuple[str, str]]:
    for name, value in figures.items():
        label = indent + " ".join(name.split())
        if isinstance(value, Mapping):
            yield label, ""
            yield from _lines(value, "  ")
        elif isinstance(value, int):
            yield label, f"{value:,}"
        else:
            yield label, f"{value:.4f}" if value <= 1 else f"{value:.2f}"
