"""Write the plan for a question, with no image."""

import argparse
import json
import os
from typing import Any

from langgraph.graph import START, StateGraph

from vic_graph.cli.progress import show
from vic_graph.conversation.turn import checked_question
from vic_graph.display.summaries import cost
from vic_graph.display.terminal import printable
from vic_graph.models import aliases_from_environment, load_models
from vic_graph.node import Node
from vic_graph.nodes.plan import plan
from vic_graph.prompts.composing import numbered
from vic_graph.run import Resources
from vic_graph.runtime.cache import ReplyCache
from vic_graph.settings import VicSettings, stored_settings
from vic_graph.state import Turn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("question", metavar="QUESTION", help="in quotes")
    add("--planner", metavar="M", help="provider:name (default: as for 'vic ask')")
    add("--check-premises", action="store_true", help="also name what it takes for granted")
    add("--json", action="store_true", help="print the plan as JSON")


def run(args: argparse.Namespace) -> int:
    question = checked_question(args.question)
    planner = args.planner or os.environ.get("VIC_PLANNER") or None
    resources = Resources(load_models(planner, None, aliases_from_environment()), ReplyCache(None))
    show("Planner", resources.models.planner.name)

    graph = (
        StateGraph(Turn).add_node("plan", Node(plan, resources)).add_edge(START, "plan").compile()
    )
    turn: Any = {"asked": question, "stage": "", "schema": None}
    turn |= {"recent_turns": [], "unseen_images": [], "given_chain": []}
    settings = VicSettings(check_premises=args.check_premises)
    state = graph.invoke(turn | {"resolved_settings": stored_settings(settings)})

    for warning in state["warnings"]:
        show("Warning", warning)
    show("Cost", cost(state["calls"]))
    chain = [*state["steps"], state["answer_format"]]
    fields = {key: state[key] for key in ("steps", "answer_format", "calls", "warnings")}
    lines = [numbered(chain)]
    if args.check_premises:
        fields["premises"] = [premise["text"] for premise in state["premises"]]
        lines.insert(0, f"Premises: {'; '.join(fields['premises']) or 'none'}")
    print(json.dumps({"chain": chain, **fields}) if args.json else printable("\n".join(lines)))
    return 0
