"""Answer a question about images."""

import argparse
import json
import os
import re
import warnings
from pathlib import Path
from typing import Any, get_args

from vic_graph.answers.schemas import ResponseSchema
from vic_graph.cli.each import PICTURE, ask_each
from vic_graph.cli.files import read_schema
from vic_graph.cli.progress import show, show_event, show_outcome
from vic_graph.errors import VicInputError
from vic_graph.graph import create_vic_graph
from vic_graph.models import aliases_from_environment, load_models
from vic_graph.models.endpoint import fingerprint_of
from vic_graph.router import load_router
from vic_graph.settings import Confidence, Extraction, OnDoubt, VicSettings
from vic_graph.strategies import STRATEGIES
from vic_graph.terminal import printable

_SETTINGS = (
    "extraction",
    "confidence",
    "sure_above",
    "accept_above",
    "evidence",
    "check_premises",
    "on_doubt",
    "max_views",
    "doubt_model",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("images", nargs="+", metavar="IMAGE", help="an image or PDF, as a file or URL")
    # With nargs="?", argparse would not find a question that follows a flag.
    add("question", metavar="QUESTION", help="in quotes; optional with --schema").required = False
    add("--model", metavar="M", help="provider:name or an alias (default: VIC_MODEL, or by key)")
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
    add("--sure-above", type=float, metavar="X", help="an answer rated below it is unsure")
    add("--accept-above", type=float, metavar="X", help="the same, but for the final answer alone")
    switch: dict[str, Any] = {"action": "store_true", "default": None}
    add("--evidence", **switch, help="read the print, use it, and check the answer against it")
    add("--check-premises", **switch, help="check what the question takes for granted")
    add("--on-doubt", choices=get_args(OnDoubt), help="how adaptive goes deeper (default: auto)")
    add("--max-views", type=int, metavar="N", help="closer views for the question")
    add("--doubt-model", metavar="ALIAS", help="who takes over on doubt, from VIC_MODELS")
    add("--schema", metavar="FILE", type=Path, help="a JSON Schema: the answer is such an object")
    add("--no-reflect", action="store_true", help="answer without checking the findings")
    add("--router", metavar="FILE", type=Path, help="a file from 'vic calibrate'")
    add("--json", action="store_true", help="print the answer and the trace as JSON")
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
    given = {name: getattr(args, name) for name in _SETTINGS if getattr(args, name) is not None}
    strategy: Any = args.strategy or ("auto" if args.router else "vic")
    settings = VicSettings(strategy=strategy, reflect=not args.no_reflect, **given)
    inputs = _inputs(args)
    schema = read_schema(args.schema) if args.schema else None
    router = load_router(args.router) if args.router else None
    models = load_models(args.model, args.planner, aliases_from_environment())
    with warnings.catch_warnings(action="ignore"):  # The trace repeats a router's warning.
        graph = create_vic_graph(
            models.model.runnable,
            planner=models.planner.runnable if models.has_planner else None,
            models={alias: model.runnable for alias, model in models.aliases.items()},
            response_format=schema,
            settings=settings,
            router=router,
            trust_inputs=True,
        )

    if args.each:
        paths = [field.path for field in ResponseSchema(schema).fields] if schema else []
        setup = fingerprint_of([models.model.identity, given, strategy, schema])[:12]
        return ask_each(graph, inputs, paths, setup, args.out, args.concurrency)

    output: Any = {}
    event: Any
    for mode, event in graph.stream(inputs, stream_mode=["custom", "updates"]):
        if mode == "custom":
            show_event(event)
        elif "prepare" in event:  # Only now, so that bad input gets its one line and no more.
            show("Model", models.model.name)
            if models.has_planner:
                show("Planner", models.planner.name)
        else:
            (output,) = event.values()

    show_outcome(output["trace"])
    whole = {
        key: output[key] for key in ("answer", "structured_response", "trace") if key in output
    }
    print(json.dumps(whole) if args.json else printable(output["answer"]))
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
