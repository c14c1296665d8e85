"""Thinking before looking: the plan (the paper's equation 3), and the question's premises."""

import re
from collections.abc import Callable
from functools import cache, partial

from vic_graph.answers.premises import CheckedPremise
from vic_graph.answers.schemas import ResponseSchema, question_with_fields
from vic_graph.conversation.image_names import without_image_names
from vic_graph.conversation.numbering import listed
from vic_graph.images.limits import MAX_IMAGES
from vic_graph.models import Reply
from vic_graph.plans.cache import CachedRequest
from vic_graph.plans.premises import (
    MAX_PREMISES,
    Named,
    read_premises,
    read_small_premise,
    split_premises,
    without_instructions,
)
from vic_graph.plans.reading import GENERAL_PLAN, Plan, given_plan, normalised, read_plan
from vic_graph.prompts import premises as prompts
from vic_graph.prompts import small
from vic_graph.prompts.composing import paragraphs, section
from vic_graph.prompts.standard import FIELDS_QUESTION
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, Request, Update, emit, merged
from vic_graph.runtime.requests import RequestBuilder
from vic_graph.settings import settings_of
from vic_graph.state import PlanInput

_UNNAMED = "what the question assumes"
_TERSE_WORDS = 2
_SPEAKS_OF_PREMISES = re.compile(r"question (?:assum|presuppos|takes)", re.IGNORECASE)


def plan(state: PlanInput, resources: Resources) -> Calls[Update]:
    settings, planner = settings_of(state), resources.planner("plan", state)
    # After a doubted glance, the premises have been checked already.
    names_premises = settings.check_premises and not state.get("doubt")
    if state["given_chain"]:
        update = adopt(given_plan(state["given_chain"]), settings.max_steps)
    elif names_premises and not planner.small and state["asked"] != FIELDS_QUESTION:
        return (yield from _write_plan(state, resources, planner, with_premises=True))
    else:
        update = yield from _write_plan(state, resources, planner, with_premises=False)
    if names_premises:
        update = merged(update, (yield from name_premises(state, resources)))
    return update


def name_premises(state: PlanInput, resources: Resources) -> Calls[Update]:
    """What the question takes for granted, in a call of its own."""
    if state["asked"] == FIELDS_QUESTION:
        return {"premises": []}
    planner = resources.planner("name_premises", state)
    if planner.small:
        state = {**state, "asked": without_instructions(state["asked"])}
        request = planner.by_example(small.NAME_PREMISE, _planner_text(state, None))
    else:
        schema = resources.schema(state)
        instructions = paragraphs(prompts.NAME, prompts.NAME_FIELDS if schema else "")
        request = planner.instructed(instructions, _planner_text(state, schema))

    def read(reply: Reply) -> list[Named] | None:
        if reply.failure:
            return None
        if planner.small:
            return read_small_premise(reply.text, state["asked"], " ".join(state["recent_turns"]))
        return read_premises(reply.text)

    reply = yield _reusing(request, lambda reply: read(reply) is not None, state, resources)
    return _adopt_premises(read(reply), state) | _spent(reply)


def _write_plan(
    state: PlanInput, resources: Resources, planner: RequestBuilder, *, with_premises: bool
) -> Calls[Update]:
    max_steps, schema = planner.settings.max_steps, resources.schema_in_question(state)
    read_once = cache(partial(read_plan, question=without_image_names(state["asked"])))

    def read(reply: Reply) -> Plan | None:
        text = split_premises(reply.text)[1] if with_premises else reply.text
        return None if reply.failure else read_once(text, cut_off=reply.cut_off)

    naming = [prompts.NAME_WITH_PLAN, prompts.NAME_FIELDS if schema else ""]
    request = planner.blind(_planner_text(state, schema), *(naming if with_premises else ()))
    reply = yield _reusing(request, read, state, resources)

    if written := read(reply):
        update = adopt(written, max_steps, schema)
        update["warnings"] += reply.warnings
    else:
        fault = reply.failure or "did not write a usable plan"
        update = adopt(GENERAL_PLAN, max_steps, schema)
        update["warnings"].append(f"The planner {fault}: a general plan is the fallback.")
    if with_premises:
        named = split_premises(reply.text)[0]
        if named is None and written and not _SPEAKS_OF_PREMISES.search(reply.text):
            named = []  # Where there are none, planners often leave the line out.
        update = merged(update, _adopt_premises(named, state))
    return update | _spent(reply)


def _reusing(
    request: Request, keep_if: Callable[[Reply], object], state: PlanInput, resources: Resources
) -> Request | CachedRequest:
    return resources.plans.reusing(request, keep_if) if settings_of(state).reuse_plans else request


def _spent(reply: Reply) -> Update:
    return {"calls" if reply.message else "reused": [reply.call]}


def _planner_text(state: PlanInput, schema: ResponseSchema | None) -> str:
    text = without_image_names(question_with_fields(state["asked"], schema))
    background = _background(state)
    return paragraphs(background, f"Question: {text}") if background else text


def _adopt_premises(named: list[Named] | None, state: PlanInput) -> Update:
    question = normalised(state["asked"])
    # One that repeats the question would show it to the look. "Total?" only names its premise.
    is_terse = question.isascii() and len(question.split()) <= _TERSE_WORDS
    repeats = (each.text for each in named or () if question in normalised(each.text))
    if named is None or any("?" in text or not is_terse for text in repeats):
        unknown = CheckedPremise(text=_UNNAMED, holds=None, finding="")
        warning = "The planner did not say what the question assumes, so no premise was checked."
        return {"premises": [unknown], "warnings": [warning]}
    if rest := named[MAX_PREMISES - 1 :]:
        last = Named(" and ".join(each.text for each in rest), rest[0].fields * (len(rest) == 1))
        named = [*named[: MAX_PREMISES - 1], last]
    return {"premises": [CheckedPremise(text=n.text, holds=None, fields=n.fields) for n in named]}


def _background(state: PlanInput) -> str:
    others = state.get("unseen_images", [])
    return paragraphs(
        section("Conversation so far", [*map(without_image_names, state["recent_turns"])]),
        section(
            "Earlier images, which the observer gets only if a step names their number", others
        ),
        f"The observer has: {_names(state['shown_images'])}." if others else "",
    )


def _names(numbers: list[int]) -> str:
    """One by one, as a step should name them, unless they are a long document's pages."""
    return (
        listed(numbers) if len(numbers) > MAX_IMAGES else ", ".join(f"Image {n}" for n in numbers)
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
