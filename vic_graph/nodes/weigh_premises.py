"""Where the premises and the answer meet: an answer that assumed a false one goes no further."""

import re
from dataclasses import replace

from langchain_core.messages import AIMessage, message_to_dict

from vic_graph.answers.answer import Answer
from vic_graph.answers.denials import first_clause
from vic_graph.answers.premises import CheckedPremise, denial, fields_on, is_denial, with_premises
from vic_graph.answers.rater import rate_by_function
from vic_graph.answers.schemas import ResponseSchema
from vic_graph.answers.tokens import TokenRatings
from vic_graph.models import Reply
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

_FIGURE = re.compile(r"\S*\d\S*")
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
    others = [premise for premise in state["premises"] if premise not in denied]
    message, update = AIMessage(denial(denied)), {}
    answer = Answer(str(message.text))
    builder = yield from with_views("weigh_premises", state, resources)
    if not builder.small:
        logprobs = bool(others) and builder.model.gives_logprobs
        builder = replace(builder, host_instructions=state["host_instructions"], logprobs=logprobs)
        parts = conversation(state), checked_premises(state), f"Question: {state['asked']}"
        reply = yield builder.looking(*parts, prompts.DENY)
        update = {"calls": [reply.call], "warnings": [*reply.warnings]}
        if not (reply.failure or reply.cut_off) and is_denial(reply.text, denied):
            message, answer = reply.message, _with_the_rest_rated(reply, others)
        else:
            update["warnings"].append("The reply denied nothing: a fixed denial is the fallback.")

    answer = answer.doubted(*(each.get("doubts", {}) for each in denied))
    if rater := resources.rater:
        images = OriginalImages(state["pictures"], state["originals"])
        answer = yield InThread(lambda: rate_by_function(answer, rater, state["asked"], images, ()))
    return update | {"draft": Draft(answer=answer.to_json(), message=message_to_dict(message))}


def _with_the_rest_rated(reply: Reply, others: list[CheckedPremise]) -> Answer:
    """Where the question has other premises, a figure after the denial may answer for those."""
    rest = len(reply.text) - len(first_clause(reply.text)[1])
    figures = [figure.span() for figure in _FIGURE.finditer(reply.text, rest)]
    if not (others and figures):
        return Answer(reply.text)
    return with_premises(Answer(reply.text, TokenRatings(reply).doubts(*figures)), others, None)
