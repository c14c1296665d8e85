"""The settings of a run. They are the graph's context schema, so Studio can edit them."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from vic_graph import prompts

Strategy = Literal["vic", "cot", "direct", "auto", "mutual"]
Extraction = Literal["single", "multi", "parallel"]

_EXTRACTORS = ("extract", "extract_step", "extract_parallel")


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

    strategy: Strategy = _setting("vic", "The path that answers.", "prepare")
    extraction: Extraction = _setting(
        "single", "Look in one call, step by step, or at all steps at once.", *_EXTRACTORS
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
        prompts.EXTRACT_STEP, "How to carry out one step.", "extract_step", "extract_parallel"
    )
    reflect_prompt: str = _prompt(prompts.REFLECT, "How to weigh the findings.", "reflect_answer")
    answer_prompt: str = _prompt(prompts.ANSWER, "How to answer from them.", "reflect_answer")
    cot_prompt: str = _prompt(prompts.COT, "How to reason while looking.", "cot")
    direct_prompt: str = _prompt("", "Added to the bare question.", "direct")
    reconcile_prompt: str = _prompt(prompts.RECONCILE, "How to merge two answers.", "reconcile")
