"""Where the premises and the answer meet: an answer that assumed a false one goes no further."""

from dataclasses import replace

from langchain_core.messages import AIMessage, message_to_dict

from vic_graph.answers.answer import Answer
from vic_graph.answers.premises import denial, fields_on, is_denial, with_premises
from vic_graph.answers.rater import rate_by_function
from vic_graph.answers.schemas import ResponseSchema
from vic_graph.nodes.adaptive import announce_glance
from vic_graph.nodes.answer import checked_premises
from vic_graph.nodes.locate import with_views
from vic_graph.prompts import premises as prompts
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, InThread, Update
from vic_graph.runtime.requests import conversation
from vic_graph.state import Draft, Turn, false_premises
from vic_graph.tracing import answer_in
from vic_graph.views.original_images import OriginalImages

_NO_DEEPER: Update = {"doubt": "", "doubted_fields": []}


def weigh_premises(state: Turn, resources: Resources) -> Calls[Update]:
    schema, denied = resources.schema(state), false_premises(state)
    update: Update = {"candidates": {}} if denied else {}
    if denied and not schema:
        return update | _NO_DEEPER | {"first_draft": None} | (yield from _deny(state, resources))

    draft, glance = state.get("draft"), state.get("first_draft")
    if glance and not (draft and state["doubt"]):  # Straight from the glance.
        update["first_draft"] = _weighed(glance, state, schema) if denied else glance
        announce_glance(update["first_draft"], state, resources)
        if denied and schema and not draft and "problem" not in glance:
            settled = {path for premise in denied for path in fields_on(premise, schema)}
            update["doubted_fields"] = [p for p in state["doubted_fields"] if p not in settled]
            if not update["doubted_fields"]:
                draft, update = glance, update | _NO_DEEPER
    return update | {"draft": draft and _weighed(draft, state, schema)}


def _weighed(draft: Draft, state: Turn, schema: ResponseSchema | None) -> Draft:
    answer = with_premises(answer_in(draft, schema), state["premises"], schema)
    return {**draft, "answer": answer.to_json()}


def _deny(state: Turn, resources: Resources) -> Calls[Update]:
    """The denial is as sure as the checks were, however it is worded."""
    denied = false_premises(state)
    message, update = AIMessage(denial(denied)), {}
    builder = yield from with_views("weigh_premises", state, resources)
    if not builder.small:
        builder = replace(builder, host_instructions=state["host_instructions"])
        parts = conversation(state), checked_premises(state), f"Question: {state['asked']}"
        reply = yield builder.looking(*parts, prompts.DENY)
        update = {"calls": [reply.call], "warnings": [*reply.warnings]}
        if not (reply.failure or reply.cut_off) and is_denial(reply.text):
            message = reply.message
        else:
            update["warnings"].append("The reply denied nothing: a fixed denial is the fallback.")

    answer = Answer(str(message.text)).doubted(*(each.get("doubts", {}) for each in denied))
    if rater := resources.rater:
        images = OriginalImages(state["pictures"], state["originals"])
        answer = yield InThread(lambda: rate_by_function(answer, rater, state["asked"], images, ()))
    return update | {"draft": Draft(answer=answer.to_json(), message=message_to_dict(message))}
