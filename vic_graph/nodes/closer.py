"""After a doubted glance: asking again, with closer views of what matters."""

from vic_graph.checks.going_deeper import has_unseen_print
from vic_graph.looks.drafting import draft_answer, plainly
from vic_graph.looks.locating import locate_answer, with_views
from vic_graph.run import Run
from vic_graph.runtime import Calls, Update
from vic_graph.state import Turn


def closer(run: Run[Turn]) -> Calls[Update]:
    located = yield from locate_answer(run)
    has_other_eyes = run.settings.doubt_model and run.state["stage"] != "whole"
    if not (located["regions"] or has_other_eyes or has_unseen_print(run, run.draft)):
        return located  # Too few views were allowed to show anything new.
    return located | (yield from ask_again(run.with_state(located)))


def ask_again(run: Run[Turn]) -> Calls[Update]:
    """With all the views together: one that lacks the answer would invent it."""
    builder = yield from with_views(run, run.asking("closer"))
    return (yield from draft_answer(run, builder, plainly(run, builder.prompt("direct_prompt"))))
