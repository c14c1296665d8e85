"""Which node runs next. Settings choose the branch at run time."""

from langgraph.graph import END

from vic_graph.state import Turn

EXTRACTORS = {"single": "extract", "multi": "extract_step", "parallel": "extract_parallel"}
_FIRST_NODES = {"vic": ["plan"], "cot": ["cot"], "direct": ["direct"], "mutual": ["plan", "cot"]}


def after_prepare(state: Turn) -> list[str]:
    # A ready plan leaves nothing to choose.
    if state["resolved_settings"]["strategy"] == "auto" and not state["given_chain"]:
        return ["route"]
    return after_route(state)


def after_route(state: Turn) -> list[str]:
    return _FIRST_NODES[state["path"]]


def after_plan(state: Turn) -> str:
    return "review" if state["resolved_settings"]["review_plan"] else after_review(state)


def after_review(state: Turn) -> str:
    return EXTRACTORS[state["resolved_settings"]["extraction"]]


def after_step(state: Turn) -> str:
    return "extract_step" if len(state["rationales"]) < len(state["steps"]) else "reflect_answer"


def after_answer(state: Turn) -> str:
    """The path that ends second goes on. LangGraph's joins would stay half-full between turns."""
    return "reconcile" if len(state["candidates"]) == 2 else END
