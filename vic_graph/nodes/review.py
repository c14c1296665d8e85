"""Stopping for a person: at the plan, and at the answer.

These nodes make no call, because a node runs again from its start on resume. A bad reply asks
again, since raising would leave the thread stuck with it.
"""

import json
from itertools import islice
from typing import Any

from langgraph.types import interrupt
from pydantic_core import to_jsonable_python

from vic_graph.answers.answer import Answer
from vic_graph.answers.corrections import (
    corrected_object,
    corrected_text,
    standing,
    with_corrections,
    with_earlier,
)
from vic_graph.answers.schemas import InvalidReply, ResponseSchema
from vic_graph.errors import VicInputError
from vic_graph.nodes.plan import adopt
from vic_graph.plans.reading import given_plan
from vic_graph.resources import Resources
from vic_graph.runtime import Update
from vic_graph.settings import settings_of
from vic_graph.state import Draft, Turn, steps_of
from vic_graph.trace import Review
from vic_graph.tracing import answer_in, unsure_parts


def review_plan(state: Turn) -> Update:
    shown: dict[str, object] = {
        "question": state["asked"],
        "chain": [*steps_of(state), state["answer_format"]],
        "resume_with": "true to accept, or a list of steps whose last says how to word the answer",
    }
    if settings_of(state).check_premises:
        shown["premises"] = [premise["text"] for premise in state.get("premises", [])]
    while (decision := interrupt(shown)) is not True:
        try:
            return adopt(given_plan(decision), settings_of(state).max_steps)
        except VicInputError as error:
            shown = shown | {"error": str(error)}
    return {}


def review_answer(state: Turn, resources: Resources) -> Update:
    if not (draft := state.get("draft")):
        return {}
    settings, schema = settings_of(state), resources.schema(state)
    answer = answer_in(draft, schema)
    unsure = unsure_parts(answer, settings.threshold)
    if settings.review_answer == "unsure" and not unsure:
        return {}

    shown: dict[str, Any] = {"answer": answer.value, "unsure": unsure}
    if "problem" in draft:
        shown["error"] = draft["problem"]
    earlier: dict[str, Any] = {}
    while True:
        decision = interrupt(shown)
        try:
            reviewed, corrections = _decided(answer, schema, decision, earlier)
            break
        except InvalidReply as error:
            shown = shown | {"error": str(error)}
        if schema and isinstance(decision, dict):
            earlier |= decision
            kept = standing(answer, schema, earlier)
            shown["answer"] = with_corrections(answer, kept)
            shown["unsure"] = [part for part in unsure if part["path"] not in kept]
    review = Review(
        answer=answer.value, confidence=answer.confidence, unsure=unsure, corrections=corrections
    )
    return {"draft": Draft(answer=reviewed.to_json(), message=draft["message"], review=review)}


def _decided(
    answer: Answer, schema: ResponseSchema | None, decision: object, earlier: dict[str, Any]
) -> tuple[Answer, Any]:
    """The answer as the person wants it, and what they changed."""
    if schema is None:
        reviewed = corrected_text(answer, answer.value if decision is True else decision)
        return reviewed, None if decision is True else reviewed.value
    if decision is not True and not isinstance(decision, dict):
        example = json.dumps({path: part.value for path, part in islice(answer.leaves(), 1)})
        raise InvalidReply(f"Resume with true to accept, or with values by path, as in {example}.")
    values = with_earlier(answer, schema, decision if isinstance(decision, dict) else {}, earlier)
    return corrected_object(answer, schema, values), to_jsonable_python(
        values, fallback=str
    ) or None
