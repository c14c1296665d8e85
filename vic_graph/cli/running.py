"""What `vic ask` and `vic check` share: their options, and running the graph in a terminal."""

import argparse
import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vic_graph.cli.progress import show, show_event, show_outcome
from vic_graph.graph import VicGraph, create_vic_graph
from vic_graph.models import Models
from vic_graph.run import Router
from vic_graph.settings import VicSettings


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    switch: dict[str, Any] = {"action": "store_true", "default": None}
    add("--model", metavar="M", help="provider:name or an alias (default: VIC_MODEL, or by key)")
    add("--schema", metavar="FILE", type=Path, help="a JSON Schema: the answer is such an object")
    add("--evidence", **switch, help="read the print, and check the answer against it")
    add("--check-premises", **switch, help="check what the question takes for granted")
    add("--sure-above", type=float, metavar="X", help="an answer rated below it is unsure")
    add("--accept-above", type=float, metavar="X", help="the same, but for the final answer alone")
    add("--max-views", type=int, metavar="N", help="closer views for the question")
    add("--json", action="store_true", help="print the answer and the trace as JSON")


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    """The options that are named as settings are. `--model` and `--strategy` mean more."""
    names = VicSettings.model_fields.keys() - {"model", "strategy"}
    return {name: value for name in names if (value := vars(args).get(name)) is not None}


def build_graph(
    models: Models, schema: Any, settings: VicSettings, router: Router | None = None
) -> VicGraph:
    with warnings.catch_warnings(action="ignore"):  # The trace repeats a router's warning.
        return create_vic_graph(
            models.model.runnable,
            planner=models.planner.runnable if models.has_planner else None,
            models={alias: model.runnable for alias, model in models.aliases.items()},
            response_format=schema,
            settings=settings,
            router=router,
            trust_inputs=True,
        )


def run_once(graph: VicGraph, models: Models, inputs: Any) -> Mapping[str, Any]:
    """The graph's output. Each stage is shown as it happens, and then the outcome."""
    output: Mapping[str, Any] = {}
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
    return output


def as_json(output: Mapping[str, Any]) -> str:
    keys = ("answer", "structured_response", "trace")
    return json.dumps({key: output[key] for key in keys if key in output})
