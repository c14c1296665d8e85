"""Choosing a path from the question alone."""

import re
from collections.abc import Callable

from langchain_core.language_models import BaseChatModel

from vic_graph.errors import VicInputError
from vic_graph.models.calls import Reply
from vic_graph.models.reuse import Memory
from vic_graph.nodes.plan import consult
from vic_graph.nodes.stage import Stage, Update, report
from vic_graph.nodes.voice import Voice
from vic_graph.parsing.lists import without_thinking
from vic_graph.state import RouteView

Router = Callable[[str], str]

_PATHS = ("vic", "cot", "direct")
_PATH = re.compile(rf"(?<![a-z])({'|'.join(_PATHS)})(?![a-z])")


def route_by_planner(state: RouteView, *, planner: BaseChatModel, memory: Memory) -> Stage:
    reply, spent = yield from consult(Voice("route", planner, state), state["asked"], memory, _read)
    if path := _read(reply):
        return spent | _take(path, [])
    return spent | _take("vic", ["The planner named no single route: vic stood in."])


def route_by_function(state: RouteView, *, router: Router, warnings: list[str]) -> Update:
    path = router(state["asked"])
    if path not in _PATHS:
        raise VicInputError(f"The router returned {path!r}. It must return vic, cot or direct.")
    return _take(path, warnings)


def _read(reply: Reply) -> str | None:
    """The only path that the reply names, or else the only one on its first or last line."""
    text = "" if reply.failure else without_thinking(reply.text).lower()
    for part in (text, text.partition("\n")[0], text.rpartition("\n")[2]):
        if len(named := set(_PATH.findall(part))) == 1:
            return str(named.pop())
    return None


def _take(path: str, warnings: list[str]) -> Update:
    report("route", route=path)
    return {"path": path, "warnings": warnings}
