"""Showing each stage of a run as it happens, on standard error."""

import sys
import textwrap
from collections.abc import Mapping
from typing import Any

from vic_graph.prompts.composing import numbered
from vic_graph.summaries import cost, leaves, premise_line, rating, source_line
from vic_graph.terminal import printable
from vic_graph.trace import Trace

_LABEL_WIDTH = 9


def show(label: str, text: str) -> None:
    body = textwrap.indent(printable(text), " " * _LABEL_WIDTH).lstrip(" ")
    print(f"{label:<{_LABEL_WIDTH}}{body}", file=sys.stderr, flush=True)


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
            rated = rating(event["confidence"], event["unsure"])
            show("Glance", f"{event['answer']} (confidence {rated})")
        case "regions":
            count = len(event["regions"])
            show("Closer", f"{count} view{'s' * (count != 1)}")


def show_outcome(trace: Trace) -> None:
    for warning in trace["warnings"]:
        show("Warning", warning)
    for premise in trace["premises"]:
        show("Premise", premise_line(premise))
    for path, leaf in leaves(trace["fields"]):
        if leaf["unsure"] is not None:
            rated = f"{path}: {rating(leaf['confidence'], leaf['unsure'], leaf['doubts'])}"
            show("Field", "\n".join([rated, *map(source_line, leaf["sources"])]))
    if trace["sources"] and not trace["fields"]:
        show("Source", "\n".join(map(source_line, trace["sources"])))
    if trace["unsure"] is not None:
        show(
            "Rating", f"confidence {rating(trace['confidence'], trace['unsure'], trace['doubts'])}"
        )
    show("Cost", cost(trace["calls"]))
