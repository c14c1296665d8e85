"""The settings of a run. They are the graph's context schema, so Studio can edit them."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json, to_json

from vic_graph import prompts

Strategy = Literal["vic", "cot", "direct", "auto", "mutual", "adaptive"]
Extraction = Literal["single", "multi", "parallel", "closer"]
Confidence = Literal["off", "auto", "tokens", "agreement"]
OnDoubt = Literal["auto", "closer", "vic"]
ReviewAnswer = Literal["never", "unsure", "always"]

_EXTRACTORS = ("extract", "extract_step")
_LOCATORS = ("closer", "extract")


def _setting(default: Any, description: str, *nodes: str, **limits: Any) -> Any:
    beside: dict[str, Any] = {"langgraph_nodes": list(nodes)}
    return Field(default, description=description, json_schema_extra=beside, **limits)


def _prompt(default: str, description: str, *nodes: str) -> Any:
    beside: dict[str, Any] = {"langgraph_nodes": list(nodes), "langgraph_type": "prompt"}
    return Field(default, description=description, json_schema_extra=beside)


class VicSettings(BaseModel):
    """How a question is answered. A run's context overrides only the fields that it sets.

    Prompts are plain instructions with no placeholders: the graph composes each message.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    strategy: Strategy = _setting("vic", "The path that answers.", "route")
    extraction: Extraction = _setting(
        "single", "Look in one call, step by step, at all steps at once, or closer.", *_EXTRACTORS
    )
    confidence: Confidence = _setting(
        "off",
        "Check the answer. A short one is rated by its tokens, or by the agreement of looks.",
        "check",
    )
    sure_above: float = _setting(
        0.95,
        "Below it, adaptive goes deeper and an answer is unsure.",
        "check",
        ge=0,
        le=1,
    )
    accept_above: float | None = _setting(
        None, "Below it, a final answer is unsure. The default is sure_above.", "finish", ge=0, le=1
    )
    evidence: bool = _setting(
        False, "Read the images' text, use it, and check the answer against it.", "read"
    )
    check_premises: bool = _setting(
        False, "Check what the question takes for granted.", "plan", "check_premises"
    )
    review_answer: ReviewAnswer = _setting(
        "never",
        "Stop for a person before the answer is given. Needs a checkpointer.",
        "review_answer",
    )
    on_doubt: OnDoubt = _setting(
        "auto", "How adaptive goes deeper. 'auto' looks closer where that shows more.", "check"
    )
    max_views: int = _setting(6, "Closer views for one question.", *_LOCATORS, ge=0, le=24)
    model: str | None = _setting(None, "Who answers: an alias from the graph's models.", "prepare")
    doubt_model: str | None = _setting(None, "Who takes over on doubt: an alias.", "check")
    earlier_images: int = _setting(
        0, "This many of the conversation's earlier images join the turn's.", "prepare", ge=0
    )
    response_schema: dict[str, Any] | None = _setting(
        None, "A JSON Schema for the answer, returned as structured_response.", "prepare"
    )
    reflect: bool = _setting(True, "Check the findings before answering.", "reflect_answer")
    max_steps: int = _setting(
        8, "Steps to look at, besides the format step. More are cut.", "plan", ge=1, le=20
    )
    review_plan: bool = _setting(
        False, "Stop at the plan for a person to accept or edit. Needs a checkpointer.", "review"
    )
    reuse_plans: bool = _setting(True, "Reuse an equal question's plan and route.", "plan", "route")
    max_image_side: int = _setting(2048, "Larger images are scaled down.", "prepare", ge=1)
    cache_breakpoint: bool = _setting(
        False, "Mark the images as the end of a cached prefix, for OpenAI.", "prepare"
    )
    prompt_style: Literal["auto", "standard", "small"] = _setting(
        "auto",
        "The prompts to use where none is set. 'auto' means 'small' for a model named like 500M.",
        "prepare",
    )

    plan_prompt: str = _prompt(prompts.PLAN, "How to plan without the image.", "plan")
    route_prompt: str = _prompt(prompts.ROUTE, "How to choose a path.", "route")
    extract_prompt: str = _prompt(prompts.EXTRACT, "How to carry out all the steps.", "extract")
    extract_step_prompt: str = _prompt(
        prompts.EXTRACT_STEP, "How to carry out one step.", *_EXTRACTORS
    )
    reflect_prompt: str = _prompt(prompts.REFLECT, "How to weigh the findings.", "reflect_answer")
    answer_prompt: str = _prompt(prompts.ANSWER, "How to answer from them.", "reflect_answer")
    cot_prompt: str = _prompt(prompts.COT, "How to reason while looking.", "cot")
    direct_prompt: str = _prompt("", "Added to the bare question.", "direct")
    reconcile_prompt: str = _prompt(prompts.RECONCILE, "How to merge two answers.", "reconcile")
    locate_prompt: str = _prompt(prompts.LOCATE, "How to say where to look.", *_LOCATORS)
    closer_prompt: str = _prompt(
        prompts.CLOSER, "How to use closer views.", *_LOCATORS, "reflect_answer"
    )

    @property
    def confidence_source(self) -> Confidence:
        """`confidence`, or "auto" where it is off and another setting needs a rating."""
        is_needed = (
            self.strategy == "adaptive"
            or self.evidence
            or self.check_premises
            or self.accept_above is not None
            or self.review_answer != "never"
        )
        return "auto" if is_needed and self.confidence == "off" else self.confidence

    @property
    def threshold(self) -> float:
        """Below it, a final answer is unsure."""
        return self.sure_above if self.accept_above is None else self.accept_above

    @property
    def can_look_closer(self) -> bool:
        plans = self.strategy not in ("direct", "cot")
        wanted = self.strategy == "adaptive" or (plans and self.extraction == "closer")
        return (wanted or self.check_premises) and self.max_views > 0


_ONLY_IF_SET = {"max_image_side", *(n for n in VicSettings.model_fields if n.endswith("_prompt"))}
_DEFAULTS = {name: field.default for name, field in VicSettings.model_fields.items()}
FORMAT = 3
"""Of a thread's turn. `upgrade.py` reads the older ones."""


def run_settings(defaults: VicSettings, context: object) -> VicSettings:
    """The defaults, with the fields that a run's context sets."""
    # A subgraph is handed its parent's context, whose `strategy` may mean something else.
    layers = [defaults, context] if isinstance(context, VicSettings) else [defaults]
    # A subclass may change a default, and may add fields that are no concern of the graph's.
    given = {name: value for name, value in defaults if value != _DEFAULTS.get(name)}
    given |= {name: getattr(each, name) for each in layers for name in each.model_fields_set}
    return VicSettings(**{name: value for name, value in given.items() if name in _DEFAULTS})


def stored_settings(settings: VicSettings) -> dict[str, Any]:
    """As a thread holds them: a prompt only if it was set, and no schema for blind nodes to see."""
    left_out = {"response_schema", *(_ONLY_IF_SET - settings.model_fields_set)}
    stored = {name: getattr(settings, name) for name in _DEFAULTS if name not in left_out}
    return stored | {"format": FORMAT}


def settings_of(state: Mapping[str, Any]) -> VicSettings:
    """The settings that `prepare` fixed for this turn. Any that are newer take their defaults."""
    return _restored(to_json(state["resolved_settings"]))


@lru_cache(maxsize=64)
def _restored(as_json: bytes) -> VicSettings:
    stored = from_json(as_json)
    stored.pop("format", None)
    return VicSettings.model_validate(stored)
