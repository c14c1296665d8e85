"""Looking without knowing the question (the paper's equation 4), in its three forms."""

from collections.abc import Sequence

from langchain_core.language_models import BaseChatModel

from vic_graph.models.calls import Reply, Together
from vic_graph.nodes.stage import Stage, Update, report
from vic_graph.nodes.voice import Voice, section
from vic_graph.parsing.lists import without_thinking
from vic_graph.parsing.plans import read_findings
from vic_graph.state import ExtractView


def extract(state: ExtractView, *, model: BaseChatModel) -> Stage:
    """All the steps in one call."""
    voice, steps = Voice("extract", model, state), state["steps"]
    listed = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
    reply = yield voice.looking(voice.prompt("extract_prompt"), listed)
    return _found(steps, [], read_findings(reply.text, len(steps)), [reply])


def extract_step(state: ExtractView, *, model: BaseChatModel) -> Stage:
    """The next step, with the findings so far. The graph loops, so each is checkpointed."""
    voice, steps, so_far = Voice("extract_step", model, state), state["steps"], state["rationales"]
    if len(so_far) >= len(steps):
        return {}  # A person shortened the plan in the middle of the loop.
    reply = yield voice.looking(
        section("Findings so far", [f"- {finding}" for finding in so_far]),
        voice.prompt("extract_step_prompt"),
        steps[len(so_far)],
    )
    return _found(steps, so_far, [without_thinking(reply.text)], [reply])


def extract_parallel(state: ExtractView, *, model: BaseChatModel) -> Stage:
    """Each step on its own, all at once. One node, since each `Send` would store the images."""
    voice, steps = Voice("extract_parallel", model, state), state["steps"]
    prompt = voice.prompt("extract_step_prompt")
    replies = yield Together([voice.looking(prompt, step) for step in steps])
    return _found(steps, [], [without_thinking(reply.text) for reply in replies], replies)


def _found(steps: list[str], so_far: list[str], new: list[str], replies: Sequence[Reply]) -> Update:
    warnings = [warning for reply in replies for warning in reply.require()]
    covers_all = replies[0].call["node"] == "extract" and len(new) != len(steps)
    for index, finding in enumerate(new, len(so_far)):
        report("finding", step=None if covers_all else index + 1, finding=finding)
    calls = [reply.call for reply in replies]
    return {"rationales": so_far + new, "calls": calls, "warnings": warnings}
