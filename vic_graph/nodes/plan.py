"""Thinking before looking: the plan (the paper's equation 3) and its review by a person."""

from collections.abc import Callable, Generator
from typing import Any

from langchain_core.language_models import BaseChatModel
from langgraph.types import interrupt

from vic_graph.errors import VicInputError
from vic_graph.models.calls import Reply
from vic_graph.models.reuse import Memory, Remembered
from vic_graph.nodes.stage import Stage, Update, report
from vic_graph.nodes.voice import Voice, paragraphs, section, settings_of
from vic_graph.parsing.conversation import without_image_names
from vic_graph.parsing.plans import GENERAL_CHAIN, Chain, given_chain, read_plan
from vic_graph.state import PlanView, Turn


def plan(state: PlanView, *, planner: BaseChatModel, memory: Memory) -> Stage:
    max_steps = settings_of(state).max_steps
    if state["given_chain"]:
        return _adopt(given_chain(state["given_chain"]), max_steps)

    def read(reply: Reply) -> Chain | None:
        if reply.failure:
            return None
        return read_plan(reply.text, question=state["asked"], cut_off=reply.cut_off)

    earlier = section("Conversation so far", [*map(without_image_names, state["recent_turns"])])
    text = paragraphs(earlier, f"Question: {state['asked']}") if earlier else state["asked"]
    reply, spent = yield from consult(Voice("plan", planner, state), text, memory, read)
    if chain := read(reply):
        return spent | _adopt(chain, max_steps, *reply.require())
    fault = reply.failure or "did not write a usable plan"
    return spent | _adopt(
        GENERAL_CHAIN, max_steps, f"The planner {fault}: a general plan stood in."
    )


def review(state: Turn) -> Update:
    """Kept apart from `plan`, because a node runs again from its start on resume."""
    shown: dict[str, object] = {
        "question": state["asked"],
        "chain": [*state["steps"], state["answer_format"]],
        "resume_with": "true to accept, or a list of steps whose last says how to word the answer",
    }
    while (decision := interrupt(shown)) is not True:
        try:
            return _adopt(given_chain(decision), settings_of(state).max_steps)
        except VicInputError as error:
            # Raising would leave the thread stuck with this reply. Ask again.
            shown = shown | {"error": str(error)}
    return {}


def consult(
    voice: Voice, text: str, memory: Memory, usable: Callable[[Reply], object]
) -> Generator[Any, Reply, tuple[Reply, Update]]:
    """Ask the planner, or reuse its reply to an equal request, and book the cost."""
    request = voice.blind(text)
    reuse = settings_of(voice.state).reuse_plans
    reply = yield Remembered(request, memory, usable) if reuse else request
    return reply, {"calls" if reply.message else "reused": [reply.call]}


def _adopt(chain: Chain, max_steps: int, *warnings: str) -> Update:
    if len(chain.steps) > max_steps:
        warnings += (f"The plan was cut from {len(chain.steps)} steps to {max_steps}.",)
    adopted = {"steps": chain.steps[:max_steps], "answer_format": chain.answer_format}
    report("plan", **adopted)
    return {**adopted, "warnings": list(warnings)}
