"""Showing each stage of a run as it happens, on standard error."""

import sys
import textwrap
from collections.abc import Mapping
from typing import Any

from vic_graph.display.summaries import (
    claim_lines,
    cost,
    leaves,
    premise_line,
    rating,
    source_line,
    worst_first,
)
from vic_graph.display.terminal import printable
from vic_graph.prompts.composing import numbered
from vic_graph.trace import Trace

_LABEL_WIDTH = 9
_BAR_WIDTH = 30


def show(label: str, text: str) -> None:
    body = textwrap.indent(printable(text), " " * _LABEL_WIDTH).lstrip(" ")
    print(f"{label:<{_LABEL_WIDTH}}{body}", file=sys.stderr, flush=True)


def draw_bar(done: int, total: int) -> None:
    if sys.stderr.isatty():
        filled = "#" * (_BAR_WIDTH * done // total)
        print(f"[{filled:<{_BAR_WIDTH}}] {done}/{total}", end="\r", file=sys.stderr, flush=True)


def clear_bar() -> None:
    if sys.stderr.isatty():
        print("\x1b[K", end="", file=sys.stderr, flush=True)


def show_event(event: Mapping[str, Any]) -> None:
    """Show one of the graph's progress events."""
    match event["vic"]:
        case "route":
            show("Route", event["route"])
        case "plan":
            show("Plan", numbered(event["steps"]))
            show("Format", event["answer_format"])
        case "finding":
            number = f"{event['step']}. " if event["step"] else ""
            show("Findings" if event["step"] in (None, 1) else "", number + event["finding"])
        case "candidate":
            show(f"By {event['path']}", event["answer"])
        case "glance":
            show("Glance", f"{event['answer']} ({_rated(event)})")
        case "regions":
            count = len(event["regions"])
            show("Closer", f"{count} view{'s' * (count != 1)}")


def show_outcome(trace: Trace) -> None:
    for warning in trace["warnings"]:
        show("Warning", warning)
    for premise in trace["premises"]:
        show("Premise", premise_line(premise))
    for claim in worst_first(trace["claims"]):
        show("Claim", "\n".join(claim_lines(claim)))
    for path, leaf in leaves(trace["fields"]):
        if leaf["sources"] or leaf["doubts"] != ["unrated"]:
            rated = f"{path}: {rating(leaf['confidence'], leaf['unsure'], leaf['doubts'])}"
            show("Field", "\n".join([rated, *map(source_line, leaf["sources"])]))
    if trace["sources"] and not trace["fields"] and not trace["claims"]:
        show("Source", "\n".join(map(source_line, trace["sources"])))
    show("Rating", _rated(trace))
    show("Cost", cost(trace["calls"]))


def _rated(part: Mapping[str, Any]) -> str:
    rated = rating(part["confidence"], part["unsure"], part.get("doubts", ()))
    return rated if part["confidence"] is None else f"confidence {rated}"
