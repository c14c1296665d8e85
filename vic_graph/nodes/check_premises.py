"""Where there is no plan: naming what the question takes for granted, and looking for it."""

from typing import Any

from vic_graph.checks.naming_premises import name_premises
from vic_graph.checks.premises import look_for_premises
from vic_graph.looks.pages import await_reading
from vic_graph.run import Run
from vic_graph.runtime import Calls, Update
from vic_graph.state import ExtractInput, Turn


def check_premises(run: Run[Turn]) -> Calls[Update]:
    named = {"premises": (yield from name_premises(run))}
    state = {**run.state, **named, **(yield from await_reading(run, announce=False))}
    blind: Any = {key: value for key, value in state.items() if key in ExtractInput.__annotations__}
    return named | (yield from look_for_premises(Run(blind, run.resources, run.log, run.warnings)))
