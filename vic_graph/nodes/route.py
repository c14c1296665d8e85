"""Choosing the path: by the `strategy` setting, or for `auto` from the question alone."""

import warnings

from vic_graph.answers.schemas import question_with_fields
from vic_graph.capable.replies import Route
from vic_graph.conversation.image_names import without_image_names
from vic_graph.errors import VicInputError
from vic_graph.router import LearnedRouter
from vic_graph.run import Resources, Router, Run
from vic_graph.runtime import Calls, InThread, Update, emit
from vic_graph.settings import settings_of
from vic_graph.state import PlanInput, Turn
from vic_graph.strategies import ROUTABLE

_BRANCHES = {
    "vic": ["plan first"],
    "cot": ["reason aloud"],
    "mutual": ["plan first", "reason aloud"],
    "direct": ["just answer"],
    "adaptive": ["just answer"],
    "given": [],
}


def route(run: Run[PlanInput]) -> Calls[Update]:
    if run.state["path"] != "auto":
        return {}
    router = run.resources.router
    path = yield from _by_function(run, router) if router else _by_planner(run)
    emit("route", route=path)
    return {"path": path}


def after_route(state: Turn) -> list[str]:
    branches = _BRANCHES["vic" if state.get("stage") == "vic" else state["path"]]
    # Premises ride in the plan where there is one, and are otherwise checked beside the answer.
    is_first = not state.get("goes_deeper")
    if settings_of(state).check_premises and is_first and "plan first" not in branches:
        return [*branches, "premises"]
    return branches or ["given answer"]


def _by_planner(run: Run[PlanInput]) -> Calls[str]:
    question = without_image_names(question_with_fields(run.state["asked"], run.schema))
    request = run.planner.planning("route", "route_prompt", question)
    is_typed = run.planner.asks_for_json("route_prompt")
    chosen, _ = yield from run.planner.ask(Route, request, is_typed=is_typed, is_reused=True)
    if not chosen:
        run.warnings.append("The planner named no single route: vic is the fallback.")
    return chosen.route if chosen else "vic"


def _by_function(run: Run[PlanInput], router: Router) -> Calls[str]:
    path: str = yield InThread(lambda: router(run.state["asked"]))
    if path not in ROUTABLE:
        raise VicInputError(f"The router returned {path!r}, not one of {', '.join(ROUTABLE)}.")
    run.warnings.extend(_mismatch(run.resources))
    return path


def warn_of_mismatch(resources: Resources) -> None:
    for warning in _mismatch(resources):
        warnings.warn(warning, stacklevel=3)


def _mismatch(resources: Resources) -> list[str]:
    if not isinstance(router := resources.router, LearnedRouter):
        return []
    name = resources.models.choose(resources.defaults.model).name
    warning = f"The router was learned on {router.model}, and may not suit {name}."
    return [] if router.model == name else [warning]
