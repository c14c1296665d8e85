"""Looking without knowing the question (the paper's equation 4)."""

from collections.abc import Sequence

from vic_graph.capable.model import seen_in, things_to_look_for
from vic_graph.capable.replies import Findings, FindingsWithSightings
from vic_graph.checks.premises import look_for_premises, unchecked_premises
from vic_graph.looks.locating import locate_steps, with_views
from vic_graph.models import Reply
from vic_graph.models.context_window import ContextFullError
from vic_graph.prompts.composing import numbered, section
from vic_graph.run import Run
from vic_graph.runtime import Calls, Parallel, Update, emit
from vic_graph.runtime.requests import RequestBuilder
from vic_graph.state import ExtractInput, Turn, findings_of, is_denied, steps_of


def extract(run: Run[ExtractInput]) -> Calls[Update]:
    extraction = run.settings.extraction
    if run.state["has_given_findings"]:
        return (yield from look_for_premises(run))
    if extraction == "parallel":
        return (yield from _each_step_apart(run))
    if extraction == "closer" or run.state["stage"]:
        located = yield from locate_steps(run)
        return located | (yield from extract_from_views(run.with_state(located)))
    return (yield from _all_steps(run, _builder(run, "extract")))


def extract_step(run: Run[ExtractInput]) -> Calls[Update]:
    """The next step, with the findings so far. The graph loops, so each is checkpointed."""
    builder = _builder(run, "extract_step")
    steps, so_far = steps_of(run.state), findings_of(run.state)
    if len(so_far) >= len(steps):
        return {}  # A person shortened the plan in the middle of the loop.
    reply = yield builder.looking(
        section("Findings so far", [f"- {finding}" for finding in so_far]),
        builder.prompt("extract_step_prompt"),
        steps[len(so_far)],
    )
    return _found(run, [reply], [reply.text], so_far) | (yield from look_for_premises(run))


def after_step(state: Turn) -> str:
    is_done = len(findings_of(state)) >= len(steps_of(state))
    return "done" if is_done or is_denied(state) else "next step"


def extract_from_views(run: Run[ExtractInput]) -> Calls[Update]:
    builder = yield from with_views(run, _builder(run, "extract_closer"))
    try:
        return (yield from _all_steps(run, builder))
    except ContextFullError as error:
        if not run.state["stage"]:
            raise
        run.warnings.append(str(error))  # The answer's views overflow too, and the glance stands.
        return {}


def _all_steps(run: Run[ExtractInput], builder: RequestBuilder) -> Calls[Update]:
    """One call. A model that replies with a type looks for the question's premises in it too."""
    steps, is_typed = steps_of(run.state), run.model.asks_for_json("extract_prompt")
    things = [premise["text"] for premise in unchecked_premises(run.state) if is_typed]
    parts = builder.prompt("extract_prompt"), numbered(steps)
    if things:
        request = builder.with_logprobs().looking(*parts, things_to_look_for(things))
    else:
        request = builder.looking(*parts)
    kind = FindingsWithSightings if things else Findings
    seen, reply = yield from run.model.ask(kind, request, is_typed=is_typed)

    fits = seen is not None and len(seen.findings) == len(steps) and all(seen.findings)
    update = _found(run, [reply], seen.findings if seen and fits else [reply.text], one_a_step=fits)
    if is_typed and not fits and len(steps) > 1:
        run.warnings.append("The look gave no finding for each step: its whole reply is used.")
    sightings = seen.things if isinstance(seen, FindingsWithSightings) else []
    verdicts = seen_in(sightings, reply) if len(sightings) == len(things) else []
    return update | (yield from look_for_premises(run, verdicts))


def _each_step_apart(run: Run[ExtractInput]) -> Calls[Update]:
    """Side by side in one node, since each `Send` would store the images."""
    builder = _builder(run, "extract_parallel")
    prompt = builder.prompt("extract_step_prompt")
    replies = yield Parallel([builder.looking(prompt, step) for step in steps_of(run.state)])
    update = _found(run, replies, [reply.text for reply in replies])
    return update | (yield from look_for_premises(run))


def _builder(run: Run[ExtractInput], label: str) -> RequestBuilder:
    return run.looking(label, "\n".join(steps_of(run.state)))


def _found(
    run: Run[ExtractInput],
    replies: Sequence[Reply],
    new: list[str],
    so_far: Sequence[str] = (),
    *,
    one_a_step: bool = True,
) -> Update:
    run.warnings.extend(warning for reply in replies for warning in reply.require())
    for step, finding in enumerate(new, len(so_far) + 1):
        emit("finding", step=step if one_a_step else None, finding=finding)
    return {"rationales": [*so_far, *new]}
