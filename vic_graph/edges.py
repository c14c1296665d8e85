"""Which node runs next. Settings choose the branch at run time."""

from langgraph.graph import END

from vic_graph.settings import settings_of
from vic_graph.state import Turn, findings_of, is_denied, steps_of
from vic_graph.strategies import STRATEGIES

FIRST_LOOKS = {
    "single": "extract",
    "multi": "extract_step",
    "parallel": "extract_parallel",
    "closer": "locate_steps",
}


def after_prepare(state: Turn) -> list[str]:
    return ["read"] if settings_of(state).evidence else after_read(state)


def after_read(state: Turn) -> list[str]:
    return [after_review(state)] if state.get("has_given_findings") else after_route(state)


def after_route(state: Turn) -> list[str]:
    entry = STRATEGIES[state["path"]].entry
    # Premises ride in the plan where there is one, and are otherwise checked beside the answer.
    is_beside = settings_of(state).check_premises and not {"plan", "route"}.intersection(entry)
    return [*entry, "check_premises"] if is_beside else [*entry]


def after_glance(state: Turn) -> str:
    return "weigh_premises" if settings_of(state).check_premises else after_weighing(state)


def after_check(state: Turn) -> str:
    return "reflect_answer" if state.get("has_given_findings") else "weigh_premises"


def after_weighing(state: Turn) -> str:
    if (doubt := state.get("doubt")) and not state.get("draft"):
        return "plan" if doubt == "vic" else "locate"
    return _towards_finish(state)


def after_closer(state: Turn) -> str:
    return "locate" if state["doubt"] == "whole" else after_draft(state)


def after_plan(state: Turn) -> str:
    return "review" if settings_of(state).review_plan else after_review(state)


def after_review(state: Turn) -> str:
    has_more = state.get("unseen_images") or state.get("long_documents")
    return "recall" if has_more else after_recall(state)


def after_recall(state: Turn) -> str:
    if state.get("has_given_findings"):
        return "check_premises" if settings_of(state).check_premises else "reflect_answer"
    extraction = settings_of(state).extraction
    return FIRST_LOOKS["closer" if state.get("doubt") and extraction == "single" else extraction]


def after_step(state: Turn) -> str:
    is_done = len(findings_of(state)) >= len(steps_of(state))
    return "reflect_answer" if is_done or is_denied(state) else "extract_step"


def after_answer(state: Turn) -> str:
    if state["path"] != "mutual" or is_denied(state):
        return after_draft(state)
    if "vic" not in state["candidates"]:
        return END  # Only `cot`'s branch: the other one leads on.
    # A thread of format 2 may not have collected `cot`'s answer yet.
    return "reconcile" if "cot" in state["candidates"] else "cot"


def after_draft(state: Turn) -> str:
    return "weigh_premises" if settings_of(state).check_premises else _towards_finish(state)


def _towards_finish(state: Turn) -> str:
    return "finish" if settings_of(state).review_answer == "never" else "review_answer"
