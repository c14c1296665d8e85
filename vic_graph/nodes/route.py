"""Choosing a strategy from the question alone."""

import re
from collections.abc import Callable

from vic_graph.answers.schemas import question_with_fields
from vic_graph.conversation.image_names import without_image_names
from vic_graph.errors import VicInputError
from vic_graph.models import Reply
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, Update, emit
from vic_graph.settings import settings_of
from vic_graph.state import RouteInput
from vic_graph.strategies import ROUTABLE

Router = Callable[[str], str]

_NAMED = re.compile(rf"(?<![a-z])({'|'.join(ROUTABLE)})(?![a-z])")


def route_by_planner(state: RouteInput, resources: Resources) -> Calls[Update]:
    question = without_image_names(question_with_fields(state["asked"], resources.schema(state)))
    request = resources.planner("route", state).blind(question)
    reuse = settings_of(state).reuse_plans
    reply = yield resources.plans.reusing(request, _read) if reuse else request
    spent = {"calls" if reply.message else "reused": [reply.call]}
    if path := _read(reply):
        # One word is all that is read, so it is no matter that the rest was cut off.
        return spent | _take(path, [text for text in reply.warnings if "cut off" not in text])
    return spent | _take("vic", ["The planner named no single route: vic is the fallback."])


def route_by_function(state: RouteInput, *, router: Router, warnings: list[str]) -> Update:
    path = router(state["asked"])
    if path not in ROUTABLE:
        raise VicInputError(f"The router returned {path!r}, not one of {', '.join(ROUTABLE)}.")
    return _take(path, warnings)


def _read(reply: Reply) -> str | None:
    """The only strategy that the reply names, or else the only one on its first or last line."""
    text = "" if reply.failure else reply.text.strip().lower()
    for part in (text, text.partition("\n")[0], text.rpartition("\n")[2]):
        if len(named := set(_NAMED.findall(part))) == 1:
            return str(named.pop())
    return None


def _take(path: str, warnings: list[str]) -> Update:
    emit("route", route=path)
    return {"path": path, "warnings": warnings}
