"""Write the plan for a question, with no image."""

import argparse
import json
import os
from typing import Any

from langgraph.graph import START, StateGraph

from vic_graph.cli.progress import numbered, show
from vic_graph.models import model_name, resolve_models
from vic_graph.models.reuse import Memory
from vic_graph.nodes.plan import plan
from vic_graph.nodes.prepare import checked_question
from vic_graph.nodes.stage import StageNode
from vic_graph.result import cost
from vic_graph.settings import VicSettings
from vic_graph.state import Turn
from vic_graph.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("question", metavar="QUESTION", help="in quotes")
    add("--planner", metavar="M", help="provider:name (default: as for 'vic ask')")
    add("--json", action="store_true", help="print the plan as JSON")


def run(args: argparse.Namespace) -> int:
    question = checked_question(args.question)
    planner, _ = resolve_models(args.planner or os.environ.get("VIC_PLANNER") or None, None)
    show("Planner", model_name(planner))

    node = StageNode(lambda state: plan(state, planner=planner, memory=Memory(planner, None)))
    graph = StateGraph(Turn).add_node("plan", node).add_edge(START, "plan").compile()
    turn: Any = {"asked": question, "recent_turns": [], "given_chain": []}
    state = graph.invoke(turn | {"resolved_settings": VicSettings().model_dump()})

    for warning in state["warnings"]:
        show("Warning", warning)
    show("Cost", cost(state["calls"]))
    chain = [*state["steps"], state["answer_format"]]
    fields = {key: state[key] for key in ("steps", "answer_format", "calls", "warnings")}
    print(json.dumps({"chain": chain, **fields}) if args.json else printable(numbered(chain)))
    return 0
