"""A profile that the user states for a model. It is kept in the model's LangChain metadata."""

from collections.abc import Mapping
from typing import Any, Literal

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable, RunnableBinding

from vic_graph.errors import VicInputError
from vic_graph.models.names import resolve_model
from vic_graph.models.profiles import BOX_FORMATS, BoxFormatName
from vic_graph.models.wrappers import AnyRunnable, map_models, parts_of

_KEY = "vic_profile"
_LEAST = {"max_side": 32, "max_pixels": 32 * 32}


def with_profile(
    model: Runnable[Any, Any] | str,
    *,
    max_side: int | None = None,
    max_pixels: int | None = None,
    boxes: BoxFormatName | Literal[False] | None = None,
    writes_json: bool | None = None,
    logprobs: bool | None = None,
    structured_output: Literal[False] | None = None,
) -> Runnable[Any, Any]:
    """A copy of the model that says what it can do. What you leave out is taken from its name.

    Args:
        model: A model or its name. Of fallbacks, each gets the profile.
        max_side: The longest side, in pixels, that it sees before it shrinks an image.
        max_pixels: The most pixels that it sees of an image.
        boxes: How it points: "xyxy_1000", "yxyx_1000" or "xyxy_pixels". False if it cannot.
        writes_json: If False, a typed answer is asked for field by field.
        logprobs: Whether to ask it for log-probabilities.
        structured_output: False puts a schema into the prompt, for a server that refuses one.

    Raises:
        VicInputError: The model is unknown, or a value is not one of these.
    """
    given = {
        "max_side": max_side,
        "max_pixels": max_pixels,
        "boxes": boxes,
        "writes_json": writes_json,
        "logprobs": logprobs,
        "structured_output": structured_output,
    }
    stated = {name: value for name, value in given.items() if value is not None}
    for name, value in stated.items():
        if expected := _expected_instead(name, value):
            raise VicInputError(f"with_profile: {name} must be {expected}, not {value!r:.80}.")

    def marked(inner: AnyRunnable, _: object) -> AnyRunnable:
        if not isinstance(inner, BaseChatModel):
            return RunnableBinding(bound=inner, config={"metadata": {_KEY: stated}})
        metadata = {**(inner.metadata or {}), _KEY: {**_own(inner), **stated}}
        return inner.model_copy(update={"metadata": metadata})

    return map_models(resolve_model(model), marked)


def stated_for(model: AnyRunnable, wrapped: AnyRunnable) -> dict[str, Any] | None:
    """What was stated for a model, or None if it is not inside `wrapped`. The latest wins."""
    if wrapped is model:
        return dict(_own(model))
    for part in parts_of(wrapped):
        if (inner := stated_for(model, part)) is not None:
            return {**_own(wrapped), **inner}
    return None


def _own(runnable: AnyRunnable) -> Mapping[str, Any]:
    metadata = None
    if isinstance(runnable, BaseChatModel):
        metadata = runnable.metadata
    elif isinstance(runnable, RunnableBinding):
        metadata = runnable.config.get("metadata")
    stated: Mapping[str, Any] = (metadata or {}).get(_KEY, {})
    return stated


def _expected_instead(name: str, value: object) -> str | None:
    if least := _LEAST.get(name):
        is_valid = type(value) is int and value >= least
        return None if is_valid else f"a whole number of pixels, {least} or more"
    if name == "boxes":
        is_valid = value is False or value in list(BOX_FORMATS)
        return None if is_valid else f"{', '.join(map(repr, BOX_FORMATS))} or False"
    if name == "structured_output":
        return None if value is False else "False or left out, since the model's API decides how"
    return None if isinstance(value, bool) else "True or False"
