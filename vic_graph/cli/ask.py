"""Answer a question about images."""

import argparse
import os
import re
from pathlib import Path
from typing import Any, get_args

from vic_graph.answers.schemas import ResponseSchema
from vic_graph.cli.each import PICTURE, ask_each
from vic_graph.cli.files import read_schema
from vic_graph.cli.running import add_options, as_json, build_graph, given_settings, run_once
from vic_graph.display.terminal import printable
from vic_graph.errors import VicInputError
from vic_graph.models import aliases_from_environment, load_models
from vic_graph.models.endpoint import fingerprint_of
from vic_graph.router import load_router
from vic_graph.settings import Confidence, Extraction, OnDoubt, VicSettings
from vic_graph.strategies import STRATEGIES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("images", nargs="+", metavar="IMAGE", help="an image or PDF, as a file or URL")
    # With nargs="?", argparse would not find a question that follows a flag.
    add("question", metavar="QUESTION", help="in quotes; optional with --schema").required = False
    add_options(parser)
    add("--planner", metavar="M", help="the model that plans (default: the same)")
    add("--strategy", choices=list(STRATEGIES), help="default: vic, or auto with --router")
    add("--extraction", choices=get_args(Extraction), help="default: single")
    add(
        "--confidence",
        nargs="?",
        const="auto",
        choices=get_args(Confidence),
        help="rate the answer (default: off, except for adaptive)",
    )
    add("--on-doubt", choices=get_args(OnDoubt), help="how adaptive goes deeper (default: auto)")
    add("--doubt-model", metavar="ALIAS", help="who takes over on doubt, from VIC_MODELS")
    add("--no-reflect", action="store_true", help="answer without checking the findings")
    add("--router", metavar="FILE", type=Path, help="a file from 'vic calibrate'")
    add("--each", action="store_true", help="ask about each file, or each in a folder, by itself")
    add(
        "--out",
        metavar="FILE",
        type=Path,
        help="with --each: add the lines here, and skip those done",
    )
    add(
        "--concurrency",
        type=int,
        default=4,
        metavar="N",
        help="with --each: files at once (default: 4)",
    )


def run(args: argparse.Namespace) -> int:
    if args.router and args.strategy not in (None, "auto"):
        raise VicInputError("--router serves the auto strategy. Drop --strategy or --router.")
    if args.out and not args.each:
        raise VicInputError("--out serves --each. For one answer, use --json.")
    if args.concurrency < 1:
        raise VicInputError("--concurrency must be at least 1.")
    given = given_settings(args)
    strategy: Any = args.strategy or ("auto" if args.router else "vic")
    settings = VicSettings(strategy=strategy, reflect=not args.no_reflect, **given)
    inputs = _inputs(args)
    schema = read_schema(args.schema) if args.schema else None
    router = load_router(args.router) if args.router else None
    models = load_models(args.model, args.planner, aliases_from_environment())
    graph = build_graph(models, schema, settings, router)

    if args.each:
        paths = [field.path for field in ResponseSchema(schema).fields] if schema else []
        others = {
            "planner": models.has_planner and models.planner.identity,
            "router": router and router.fingerprint,
            "no_reflect": args.no_reflect,
        }
        given |= {name: value for name, value in others.items() if value}
        setup = fingerprint_of([models.model.identity, given, strategy, schema])[:12]
        return ask_each(graph, inputs, paths, setup, args.out, args.concurrency)

    output = run_once(graph, models, inputs)
    print(as_json(output) if args.json else printable(output["answer"]))
    return 0


def _inputs(args: argparse.Namespace) -> Any:
    """The last word is the question, unless a schema makes that optional and it names an image."""
    *images, last = args.images if args.question is None else [*args.images, args.question]
    if args.schema and (not images or _names_an_image(last)):
        return {"images": [*images, last]}
    if not images or (args.each and _names_an_image(last)):
        raise VicInputError(
            "A QUESTION in quotes is required after the IMAGE. See 'vic ask --help'."
        )
    return {"images": images, "question": last}


def _names_an_image(word: str) -> bool:
    is_a_name = re.fullmatch(r"\w+://\S+|data:.*|\S*\.\w{3,4}", word) or PICTURE.fullmatch(word)
    return bool(is_a_name) or os.path.exists(word)  # noqa: PTH110
