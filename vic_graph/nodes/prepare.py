"""Checks the input, readies the images once, and resets the turn."""

from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.runtime import Runtime
from langgraph.types import Overwrite
from pydantic_core import PydanticSerializationError

from vic_graph.answers.given import given_object, given_text
from vic_graph.answers.schemas import InvalidReply, ResponseSchema
from vic_graph.capable.replies import Plan
from vic_graph.conversation.messages import tool_results
from vic_graph.conversation.turn import MAX_QUESTION_CHARACTERS, TurnOptions, read_turn
from vic_graph.errors import VicInputError
from vic_graph.prompts.standard import DESCRIBE_QUESTION, FIELDS_QUESTION
from vic_graph.run import Resources
from vic_graph.runtime import Update
from vic_graph.settings import VicSettings, run_settings, stored_settings
from vic_graph.state import PrepareInput


def prepare(
    state: PrepareInput,
    config: RunnableConfig,
    runtime: Runtime[VicSettings],
    *,
    resources: Resources,
) -> Update:
    settings = _checked_settings(
        run_settings(resources.defaults, runtime.context), resources, config
    )
    own_schema = settings.response_schema
    schema = ResponseSchema(own_schema) if own_schema else resources.response_format
    # A form sends an empty text for what was not filled in.
    given, warnings = state.get("given_answer"), []
    if given is None or given == "":
        start, default_question = _ready_plan(state, settings), ""
    else:
        schema = None if isinstance(given, str | AIMessage) else schema
        start, default_question = _given_answer(state, given, schema), DESCRIBE_QUESTION
        if settings.confidence in ("off", "tokens"):  # It has no tokens of ours.
            settings = settings.model_copy(update={"confidence": "auto"})
    if start.get("has_given_findings"):  # Or `adaptive` would take more looks, to rate the answer.
        settings = settings.model_copy(update={"strategy": "vic"})
    if state.get("findings") and not state.get("chain"):
        if not _has_parent(config):
            raise VicInputError(
                "findings need the chain whose steps they answer. Pass `chain` too."
            )
        # A parent's state may have a key of this name for a use of its own.
        warnings.append("`findings` was passed over, as it came without a `chain`.")

    options = TurnOptions(
        trust_inputs=resources.trust_inputs,
        max_side=settings.max_image_side,
        earlier_images=settings.earlier_images,
        keep_originals=settings.can_look_closer or bool(resources.rater),
        can_search=settings.evidence,
        default_question=FIELDS_QUESTION if schema else default_question,
    )
    turn = read_turn(state, options)
    if isinstance(given, AIMessage):  # What it takes from these is no claim about the image.
        turn["recent_turns"] += tool_results(state.get("messages", []))
    return {
        **turn,
        **_new_turn(),
        **start,
        "resolved_settings": stored_settings(settings),
        "schema": schema and schema.json_schema,
        "warnings": Overwrite(turn["warnings"] + warnings),
    }


def _new_turn() -> Update:
    return {
        "stage": "",
        "given_chain": [],
        "has_given_findings": False,
        "steps": [],
        "answer_format": "",
        "rationales": [],
        "candidates": {},
        "premises": [],
        "regions": [],
        "doubted_fields": [],
        "new_draft": None,
        "first_draft": None,
        "draft": None,
        "goes_deeper": False,
        "check_replies": {},
        "calls": Overwrite([]),
        "reused": Overwrite([]),
    }


def _checked_settings(
    settings: VicSettings, resources: Resources, config: RunnableConfig
) -> VicSettings:
    reviews = settings.review_plan or settings.review_answer != "never"
    if reviews and not _has_checkpointer(config):
        name = "review_plan" if settings.review_plan else "review_answer"
        raise VicInputError(
            f"{name} needs a checkpointer: pass one to create_vic_graph, or its parent."
        )
    for alias in (settings.model, settings.doubt_model):
        resources.models.choose(alias or None)
    if resources.rater and settings.confidence == "off":
        return settings.model_copy(update={"confidence": "auto"})
    return settings


def _has_checkpointer(config: RunnableConfig) -> bool:
    """The graph's own, a parent's or a server's. The key that holds it is not public."""
    return any(isinstance(each, BaseCheckpointSaver) for each in config["configurable"].values())


def _has_parent(config: RunnableConfig) -> bool:
    return "|" in config["configurable"]["checkpoint_ns"]


def _ready_plan(state: PrepareInput, settings: VicSettings) -> Update:
    """A `chain` leaves nothing to route, and its `findings` leave nothing to look at."""
    chain, findings = state.get("chain") or [], state.get("findings") or []
    plan = Plan.given(chain) if chain else None
    path = "vic" if plan and (findings or settings.strategy == "auto") else settings.strategy
    update: Update = {"given_chain": list(chain), "path": path}
    if not plan or not findings:
        return update
    listed = [findings] if isinstance(findings, str) else findings
    if not isinstance(listed, list | tuple) or not all(isinstance(item, str) for item in listed):
        raise VicInputError("findings must be a list of strings.")
    if len(listed) != len(plan.steps):
        raise VicInputError(
            f"Got {len(listed)} findings for {len(plan.steps)} steps to look at. Give one for "
            "each step of the chain but the last, which says how to word the answer."
        )
    if sum(map(len, listed)) > MAX_QUESTION_CHARACTERS:
        raise VicInputError(f"The findings are over {MAX_QUESTION_CHARACTERS:,} characters.")
    return update | plan.model_dump() | {"rationales": list(listed), "has_given_findings": True}


def _given_answer(state: PrepareInput, given: Any, schema: ResponseSchema | None) -> Update:
    """It becomes the draft."""
    if state.get("chain"):
        raise VicInputError("Give `given_answer` or `chain`, not both: a check needs no plan.")
    if is_agents_reply := isinstance(given, AIMessage):
        given = str(given.text)
    if isinstance(given, str):
        if not given.strip() or len(given) > MAX_QUESTION_CHARACTERS:
            raise VicInputError(
                f"An answer to check has 1 to {MAX_QUESTION_CHARACTERS:,} characters."
            )
        draft = replace(given_text(given), is_agents_reply=is_agents_reply)
    elif schema is None:
        raise VicInputError(
            f"To check this {type(given).__name__}, give its response_format, or give it as text."
        )
    else:
        try:
            draft = given_object(given, schema)
        except (InvalidReply, PydanticSerializationError) as error:
            raise VicInputError(f"The given answer does not fit its schema. {error}") from error
    return {"path": "given", "new_draft": draft.to_json()}
