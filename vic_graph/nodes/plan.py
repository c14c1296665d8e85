"""Thinking before looking: the plan (the paper's equation 3)."""

import re
from functools import cache, partial

from vic_graph.answers.schemas import ResponseSchema, question_with_fields
from vic_graph.conversation.image_names import without_image_names
from vic_graph.models import Reply
from vic_graph.plans.reading import GENERAL_PLAN, Plan, given_plan, read_plan
from vic_graph.prompts.composing import paragraphs, section
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, Update, emit
from vic_graph.settings import settings_of
from vic_graph.state import PlanInput


def plan(state: PlanInput, resources: Resources) -> Calls[Update]:
    settings = settings_of(state)
    if state["given_chain"]:
        return adopt(given_plan(state["given_chain"]), settings.max_steps)

    question = without_image_names(state["asked"])
    schema = resources.schema_in_question(state)

    read_once = cache(partial(read_plan, question=question))

    def read(reply: Reply) -> Plan | None:
        return None if reply.failure else read_once(reply.text, cut_off=reply.cut_off)

    text = without_image_names(question_with_fields(state["asked"], schema))
    if background := _background(state):
        text = paragraphs(background, f"Question: {text}")
    request = resources.planner("plan", state).blind(text)
    reply = yield resources.plans.reusing(request, read) if settings.reuse_plans else request

    if written := read(reply):
        update = adopt(written, settings.max_steps, schema)
        update["warnings"] += reply.warnings
    else:
        fault = reply.failure or "did not write a usable plan"
        update = adopt(GENERAL_PLAN, settings.max_steps, schema)
        update["warnings"].append(f"The planner {fault}: a general plan is the fallback.")
    return update | {"calls" if reply.message else "reused": [reply.call]}


def _background(state: PlanInput) -> str:
    others = state.get("unseen_images", [])
    return paragraphs(
        section("Conversation so far", [*map(without_image_names, state["recent_turns"])]),
        section(
            "Earlier images, which the observer gets only if a step names their number", others
        ),
        f"The observer has: Image {', Image '.join(map(str, state['shown_images']))}."
        if others
        else "",
    )


def adopt(written: Plan, max_steps: int, schema: ResponseSchema | None = None) -> Update:
    steps, warnings = written.steps[:max_steps], []
    if len(written.steps) > max_steps:
        warnings.append(f"The plan was cut from {len(written.steps)} steps to {max_steps}.")
    if schema and (missed := _fields_not_in(steps, schema)):
        rest = f"Find each of these: {'; '.join(missed)}."
        steps = [*steps, rest] if len(steps) < max_steps else [*steps[:-1], f"{steps[-1]} {rest}"]
    emit("plan", steps=steps, answer_format=written.answer_format)
    return {"steps": steps, "answer_format": written.answer_format, "warnings": warnings}


def _fields_not_in(steps: list[str], schema: ResponseSchema) -> list[str]:
    planned = " ".join(steps).replace("_", " ")
    return [
        without_image_names(each.summary)
        for each in schema.fields
        if not re.search(rf"(?<!\w){re.escape(each.label)}(?!\w)", planned, re.IGNORECASE)
    ]
