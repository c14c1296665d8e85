"""Answering with no plan: at once, or while thinking aloud."""

from vic_graph.looks.drafting import draft_answer, draft_candidate, plainly
from vic_graph.run import Run
from vic_graph.runtime import Calls, Update
from vic_graph.state import Turn


def direct(run: Run[Turn]) -> Calls[Update]:
    """The images and the question, and by default nothing else. It is `adaptive`'s glance too."""
    builder = run.asking("glance" if run.state["path"] == "adaptive" else "direct")
    return (yield from draft_answer(run, builder, plainly(run, builder.prompt("direct_prompt"))))


def cot(run: Run[Turn]) -> Calls[Update]:
    """Zero-shot chain of thought: thinking while looking."""
    builder = run.asking("cot")
    wording = plainly(run, builder.prompt("cot_prompt"))
    if run.state["path"] == "mutual":
        return (yield from draft_candidate(run, "cot", builder, wording))
    return (yield from draft_answer(run, builder, wording))


def after_cot(state: Turn) -> str:
    """Under `mutual`, the branch that ends last leads on, and that is the plan's."""
    is_first = state["path"] == "mutual" and "vic" not in state["candidates"]
    return "mutual" if is_first else "answer"
