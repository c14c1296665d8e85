"""Reaching the models inside LangChain's wrappers: fallbacks, retries, bindings and sequences."""

from collections.abc import Callable, Mapping
from contextvars import Context
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import (
    Runnable,
    RunnableBinding,
    RunnableConfig,
    RunnableSequence,
    RunnableWithFallbacks,
)
from langchain_core.runnables.config import merge_configs
from langchain_core.runnables.configurable import DynamicRunnable
from langchain_core.runnables.retry import RunnableRetry

from vic_graph.errors import VicInputError

AnyRunnable = Runnable[Any, Any]
Replace = Callable[[AnyRunnable, Mapping[str, Any]], AnyRunnable]

_RUN_PREFIXES = ("__", "x-", "checkpoint_", "langgraph_")
_RUN_KEYS = ("user-agent", "thread_id", "run_id", "assistant_id", "graph_id", "user_id")


def map_models(
    runnable: AnyRunnable, replace: Replace, bound: Mapping[str, Any] | None = None
) -> AnyRunnable:
    """The same wrappers around `replace(model, its bound arguments)`, called in fallback order.

    A runnable that cannot be opened, such as a function, counts as a model.
    """
    bound = bound or {}
    if isinstance(runnable, RunnableBinding | RunnableRetry):
        inner = map_models(runnable.bound, replace, {**runnable.kwargs, **bound})
        return runnable.model_copy(update={"bound": inner})
    if isinstance(runnable, RunnableWithFallbacks):
        first, *rest = (map_models(each, replace, bound) for each in runnable.runnables)
        return runnable.model_copy(update={"runnable": first, "fallbacks": rest})
    if isinstance(runnable, RunnableSequence) and sum(map(_holds_model, runnable.steps)) == 1:
        steps = [
            map_models(step, replace, None if position else bound) if _holds_model(step) else step
            for position, step in enumerate(runnable.steps)
        ]
        return RunnableSequence(*steps, name=runnable.name)
    return replace(runnable, bound)


def models_in(runnable: AnyRunnable) -> list[tuple[AnyRunnable, Mapping[str, Any]]]:
    """Each model with its bound arguments, in fallback order."""
    found = []

    def note(model: AnyRunnable, bound: Mapping[str, Any]) -> AnyRunnable:
        found.append((model, bound))
        return model

    map_models(runnable, note)
    return found


def parts_of(runnable: AnyRunnable) -> list[AnyRunnable]:
    """The runnables directly inside one."""
    if isinstance(runnable, RunnableBinding | RunnableRetry):
        return [runnable.bound]
    if isinstance(runnable, RunnableWithFallbacks):
        return list(runnable.runnables)
    return runnable.steps if isinstance(runnable, RunnableSequence) else []


def is_configurable(runnable: AnyRunnable) -> bool:
    return _chooses_by_config(runnable) or any(map(is_configurable, parts_of(runnable)))


def is_from_init_chat_model(runnable: AnyRunnable) -> bool:
    """Only the private `_model` tells which model LangChain's configurable one chooses.

    Were that to go, it would be called as any other runnable is, and still follow the config.
    """
    kind = type(runnable)
    return kind.__module__.startswith("langchain.chat_models") and hasattr(kind, "_model")


def configured(runnable: AnyRunnable, config: RunnableConfig) -> AnyRunnable:
    """The same wrappers around the models that a config chooses."""
    if not is_configurable(runnable):
        return runnable
    if isinstance(runnable, RunnableBinding | RunnableRetry):
        inner = configured(runnable.bound, merge_configs(runnable.config, config))
        return runnable.model_copy(update={"bound": inner})
    if isinstance(runnable, RunnableWithFallbacks):
        first, *rest = (configured(each, config) for each in runnable.runnables)
        return runnable.model_copy(update={"runnable": first, "fallbacks": rest})
    if isinstance(runnable, RunnableSequence):
        steps = (configured(step, config) for step in runnable.steps)
        return RunnableSequence(*steps, name=runnable.name)
    try:
        chosen = _chosen(runnable, config)
    except Exception as error:  # Each SDK has its own error for a missing key or address.
        reason = " ".join(str(error).partition("[type=")[0].partition("\n\n")[0].split())
        raise VicInputError(f"The run's config chooses no usable model: {reason}") from error
    return configured(chosen, config)


def _chosen(runnable: Any, config: RunnableConfig) -> AnyRunnable:
    if isinstance(runnable, DynamicRunnable):
        own: Any = {k: v for k, v in (runnable.config or {}).items() if v and k != "configurable"}
        chosen, _ = runnable.prepare(config)
        return chosen.with_config(own) if own else chosen
    # With configurable_fields="any", LangGraph's own keys would become the model's arguments.
    fields = {
        key: value
        for key, value in config.get("configurable", {}).items()
        if not (key in _RUN_KEYS or key.startswith(_RUN_PREFIXES))
    }
    # An empty context keeps LangChain from merging them back in from the running node.
    model: AnyRunnable = Context().run(runnable._model, {"configurable": fields})
    return model


def _chooses_by_config(runnable: AnyRunnable) -> bool:
    return isinstance(runnable, DynamicRunnable) or is_from_init_chat_model(runnable)


def _holds_model(runnable: AnyRunnable) -> bool:
    return (
        isinstance(runnable, BaseChatModel)
        or _chooses_by_config(runnable)
        or any(map(_holds_model, parts_of(runnable)))
    )
