"""Looking without knowing the question (the paper's equation 4), in its four forms."""

from collections.abc import Sequence

from vic_graph.models import Reply
from vic_graph.models.context_window import ContextFullError
from vic_graph.nodes.check_premises import PremiseChecker
from vic_graph.nodes.locate import with_views
from vic_graph.plans.reading import read_findings
from vic_graph.prompts.composing import numbered, section
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, Parallel, Update, emit, merged
from vic_graph.runtime.requests import RequestBuilder
from vic_graph.state import ExtractInput, findings_of, steps_of


def extract(state: ExtractInput, resources: Resources) -> Calls[Update]:
    """All the steps in one call."""
    return (yield from _all_steps(resources.builder("extract", state), state, resources))


def extract_closer(state: ExtractInput, resources: Resources) -> Calls[Update]:
    """All the steps in one call, with the closer views that `locate_steps` chose."""
    builder = yield from with_views("extract_closer", state, resources)
    try:
        return (yield from _all_steps(builder, state, resources))
    except ContextFullError as error:
        if not state.get("doubt"):
            raise
        return {"warnings": [str(error)]}  # The answer's views overflow too, and the glance stands.


def extract_step(state: ExtractInput, resources: Resources) -> Calls[Update]:
    """The next step, with the findings so far. The graph loops, so each is checkpointed."""
    builder = resources.builder("extract_step", state)
    steps, so_far = steps_of(state), findings_of(state)
    if len(so_far) >= len(steps):
        return {}  # A person shortened the plan in the middle of the loop.
    checker = PremiseChecker(state, resources)
    reply = yield from checker.alongside(
        builder,
        section("Findings so far", [f"- {finding}" for finding in so_far]),
        builder.prompt("extract_step_prompt"),
        steps[len(so_far)],
    )
    return merged(_found([reply], [reply.text], so_far), (yield from checker.settle()))


def extract_parallel(state: ExtractInput, resources: Resources) -> Calls[Update]:
    """Each step on its own, all at once. One node, since each `Send` would store the images."""
    builder = resources.builder("extract_parallel", state)
    prompt, steps = builder.prompt("extract_step_prompt"), steps_of(state)
    checker = PremiseChecker(state, resources)
    first = [checker.alongside(builder, prompt, step) for step in steps[:1]]
    replies = yield Parallel([*first, *(builder.looking(prompt, step) for step in steps[1:])])
    return merged(_found(replies, [reply.text for reply in replies]), (yield from checker.settle()))


def _all_steps(builder: RequestBuilder, state: ExtractInput, resources: Resources) -> Calls[Update]:
    steps, checker = steps_of(state), PremiseChecker(state, resources)
    reply = yield from checker.alongside(builder, builder.prompt("extract_prompt"), numbered(steps))
    findings = read_findings(reply.text, len(steps))
    found = _found([reply], findings, one_a_step=len(findings) == len(steps))
    return merged(found, (yield from checker.settle()))


def _found(
    replies: Sequence[Reply], new: list[str], so_far: Sequence[str] = (), *, one_a_step: bool = True
) -> Update:
    warnings = [warning for reply in replies for warning in reply.require()]
    for step, finding in enumerate(new, len(so_far) + 1):
        emit("finding", step=step if one_a_step else None, finding=finding)
    calls = [reply.call for reply in replies]
    return {"rationales": [*so_far, *new], "calls": calls, "warnings": warnings}
