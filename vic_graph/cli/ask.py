"""Answer a question about images."""

import argparse
import json
import warnings
from pathlib import Path
from typing import Any, get_args

from vic_graph.cli.progress import show, show_event
from vic_graph.errors import VicInputError
from vic_graph.graph import create_vic_graph
from vic_graph.models import model_name, resolve_models
from vic_graph.result import cost
from vic_graph.router import load_router
from vic_graph.settings import Extraction, Strategy, VicSettings
from vic_graph.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("images", nargs="+", metavar="IMAGE", help="a file or URL")
    add("question", metavar="QUESTION", help="in quotes")
    add("--model", metavar="M", help="provider:name (default: VIC_MODEL, by key, or embedded)")
    add("--planner", metavar="M", help="the model that plans (default: the same)")
    add("--strategy", choices=get_args(Strategy), help="default: vic, or auto with --router")
    add("--extraction", choices=get_args(Extraction), default="single", help="default: single")
    add("--no-reflect", action="store_true", help="answer without checking the findings")
    add("--router", metavar="FILE", type=Path, help="a file from 'vic calibrate'")
    add("--json", action="store_true", help="print the answer and the trace as JSON")


def run(args: argparse.Namespace) -> int:
    if args.router and args.strategy not in (None, "auto"):
        raise VicInputError("--router serves the auto strategy. Drop --strategy or --router.")
    settings = VicSettings(
        strategy=args.strategy or ("auto" if args.router else "vic"),
        extraction=args.extraction,
        reflect=not args.no_reflect,
    )
    router = load_router(args.router) if args.router else None
    model, planner = resolve_models(args.model, args.planner)
    with warnings.catch_warnings(action="ignore"):  # The trace repeats a router's warning.
        graph = create_vic_graph(
            model, planner=planner, settings=settings, router=router, trust_inputs=True
        )

    output: Any = {}
    event: Any
    for mode, event in graph.stream(
        {"question": args.question, "images": args.images}, stream_mode=["custom", "updates"]
    ):
        if mode == "custom":
            show_event(event)
        elif "prepare" in event:  # Only now, so that bad input gets its one line and no more.
            show("Model", model_name(model))
            if planner is not model:
                show("Planner", model_name(planner))
        else:
            (output,) = event.values()

    answer, trace = output["answer"], output["trace"]
    for warning in trace["warnings"]:
        show("Warning", warning)
    show("Cost", cost(trace["calls"]))
    print(json.dumps({"answer": answer, "trace": trace}) if args.json else printable(answer))
    return 0
