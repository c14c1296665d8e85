"""A run's models: what the folder records of them, and who retries their calls."""

import json
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from langchain_core import exceptions
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig, RunnableLambda, RunnableSequence

from vic_graph.evaluation.runs.budget import Budget
from vic_graph.evaluation.runs.manifest import digest
from vic_graph.models import ModelHandle
from vic_graph.models.identity import chat_models_in, name_of, type_of
from vic_graph.models.names import ATTEMPTS
from vic_graph.models.wrappers import AnyRunnable, configured, map_models, models_in

VERSION_MARK = f"@{version('vic-graph')}"
"""Ends a fingerprint that another version of vic-graph would not arrive at."""

# Named one by one, because a model's other fields hold keys and addresses.
_SAMPLING_FIELDS = (
    "temperature",
    "top_p",
    "top_k",
    "seed",
    "max_tokens",
    "max_output_tokens",
    "max_new_tokens",
    "reasoning",
    "reasoning_effort",
    "thinking_budget",
    "thinking_level",
)
_PASSING_ERRORS = (
    exceptions.ModelAPIError,
    exceptions.ModelConnectionError,
    exceptions.ModelRateLimitError,
    exceptions.ModelTimeoutError,
)
_GEMINI = "chat-google-generative-ai"


def sampling(role: str, handle: ModelHandle | None) -> dict[str, Any]:
    """What changes a model's replies, besides its name: {"model temperature": 0}."""
    if handle is None:
        return {}
    runnable = configured(handle.runnable, {})
    (model, bound), *fallbacks = models_in(runnable)
    options = _options(model, bound)
    if fallbacks:
        options["fallbacks"] = [{"name": name_of(*each), **_options(*each)} for each in fallbacks]
    if isinstance(runnable, RunnableSequence) or not isinstance(model, BaseChatModel):
        options["code"] = handle.fingerprint[:12] + VERSION_MARK
    return {f"{role} {name}": value for name, value in options.items()}


def _options(model: AnyRunnable, bound: Mapping[str, Any]) -> dict[str, Any]:
    options = {name: bound.get(name, getattr(model, name, None)) for name in _SAMPLING_FIELDS}
    if other := {k: v for k, v in bound.items() if k not in (*options, "model", "timeout")}:
        options["bound arguments"] = digest(json.dumps(other, sort_keys=True, default=str))
    known = {name: value for name, value in options.items() if value is not None}
    return dict(json.loads(json.dumps(known, default=str)))


def retrying(handle: ModelHandle, budget: Budget) -> AnyRunnable:
    """The model with its retries made here, where they pass the budget, and not in its SDK.

    That is needed under a cap, and always for Gemini, whose SDK ignores the wait that it asks for.
    """

    def without_retries(model: Any, _: object) -> Any:
        if not chat_models_in(model):
            return _counted(model, budget)
        if client := getattr(model, "root_client", None):  # OpenAI, and the servers that speak it
            client = client.with_options(max_retries=0)
            parts = {"root_client": client, "client": client.chat.completions}
            return model.model_copy(update=parts)
        if isinstance(model, BaseChatModel) and type_of(model) == _GEMINI:
            return model.model_copy(update={"max_retries": 1})  # Gemini counts attempts.
        return model

    if not (budget.is_capped or _GEMINI in map(type_of, handle.chat_models)):
        return handle.runnable
    return map_models(configured(handle.runnable, {}), without_retries).with_retry(
        retry_if_exception_type=_PASSING_ERRORS, stop_after_attempt=ATTEMPTS
    )


def _counted(function: AnyRunnable, budget: Budget) -> AnyRunnable:
    """A model that is only a function tells no callback of its calls."""

    def call(messages: Any, config: RunnableConfig, **options: Any) -> Any:
        budget.start()
        try:
            return function.invoke(messages, config, **options)
        finally:
            budget.finish(1, None)

    return RunnableLambda(call, name=name_of(function, {}))
