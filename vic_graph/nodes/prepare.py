"""Checks the input, readies the images once, and resets the turn."""

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.runtime import Runtime
from langgraph.types import Overwrite

from vic_graph.answers.schemas import ResponseSchema
from vic_graph.conversation.turn import MAX_QUESTION_CHARACTERS, TurnOptions, read_turn
from vic_graph.errors import VicInputError
from vic_graph.page_choice import pages_for_question
from vic_graph.plans.reading import given_plan
from vic_graph.prompts.standard import FIELDS_QUESTION
from vic_graph.resources import Resources
from vic_graph.runtime import Update
from vic_graph.settings import VicSettings, run_settings, stored_settings
from vic_graph.state import PrepareInput


def prepare(
    state: PrepareInput,
    config: RunnableConfig,
    runtime: Runtime[VicSettings],
    *,
    resources: Resources,
    defaults: VicSettings,
    trust_inputs: bool,
) -> Update:
    settings = run_settings(defaults, runtime.context)
    reviews = settings.review_plan or settings.review_answer != "never"
    if reviews and not _has_checkpointer(config):
        name = "review_plan" if settings.review_plan else "review_answer"
        raise VicInputError(f"{name} needs a checkpointer: pass one to create_vic_graph.")
    if resources.rater and settings.confidence == "off":
        settings = settings.model_copy(update={"confidence": "auto"})
    for alias in (settings.model, settings.doubt_model):
        resources.models.choose(alias or None)
    own_schema = settings.response_schema
    schema = ResponseSchema(own_schema) if own_schema else resources.response_format

    planned, warnings = _ready_plan(state, settings), []
    if state.get("findings") and not state.get("chain"):
        if not _has_parent(config):
            raise VicInputError(
                "findings need the chain whose steps they answer. Pass `chain` too."
            )
        # A parent's state may have a key of this name for a use of its own.
        warnings.append("`findings` was passed over, as it came without a `chain`.")
    options = TurnOptions(
        trust_inputs=trust_inputs,
        max_side=settings.max_image_side,
        earlier_images=settings.earlier_images,
        keep_originals=settings.can_look_closer or bool(resources.rater),
        can_search=settings.evidence,
        default_question=FIELDS_QUESTION if schema else "",
    )
    turn = read_turn(state, options)
    if planned["rationales"]:  # Or `adaptive` would take more looks, to rate the answer.
        settings = settings.model_copy(update={"strategy": "vic"})
    update: Update = {
        **turn,
        **planned,
        "resolved_settings": stored_settings(settings),
        "schema": schema and schema.json_schema,
        "has_given_findings": bool(planned["rationales"]),
        "candidates": {},
        "premises": [],
        "regions": [],
        "doubt": "",
        "doubted_fields": [],
        "first_draft": None,
        "draft": None,
        "calls": Overwrite([]),
        "reused": Overwrite([]),
    }
    if turn["long_documents"]:
        new = turn.get("originals", {})
        chosen = pages_for_question(update | {"originals": state["originals"] | new}, resources)
        if originals := new | chosen.pop("originals", {}):
            update["originals"] = originals
        update, warnings = update | chosen, warnings + chosen["warnings"]
    return update | {"warnings": Overwrite(turn["warnings"] + warnings)}


def _has_checkpointer(config: RunnableConfig) -> bool:
    """The graph's own, a parent's or a server's. The key that holds it is not public."""
    return any(isinstance(each, BaseCheckpointSaver) for each in config["configurable"].values())


def _has_parent(config: RunnableConfig) -> bool:
    return "|" in config["configurable"]["checkpoint_ns"]


def _ready_plan(state: PrepareInput, settings: VicSettings) -> Update:
    """A `chain` leaves nothing to route, and its `findings` leave nothing to look at."""
    chain, findings = state.get("chain") or [], state.get("findings") or []
    plan = given_plan(chain) if chain else None
    path = "vic" if plan and (findings or settings.strategy == "auto") else settings.strategy
    update: Update = {"given_chain": list(chain), "path": path}
    if not plan or not findings:
        return update | {"steps": [], "answer_format": "", "rationales": []}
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
    return update | plan._asdict() | {"rationales": list(listed)}
