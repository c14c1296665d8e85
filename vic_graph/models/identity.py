"""What tells one model from another: a name for people, and an identity for caches."""

import inspect
import json
import os
import re
from collections.abc import Mapping
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.load import Serializable, dumpd
from langchain_core.runnables import Runnable, RunnableBinding, RunnableLambda
from langchain_core.runnables.retry import RunnableRetry

from vic_graph.models.digests import digest_of
from vic_graph.models.wrappers import AnyRunnable, is_from_init_chat_model, models_in, parts_of

_PROVIDERS_BY_TYPE = {
    "openai-chat": "openai",
    "azure-openai-chat": "azure_openai",
    "chat-google-generative-ai": "google_genai",
}
_NAME_FIELDS = ("deployment_name", "model_name", "model", "model_id")
_TRANSPORT_FIELDS = ("max_retries", "request_timeout", "timeout")
_ADDRESS_VARIABLES = {
    "chat-google-generative-ai": "GOOGLE_GEMINI_BASE_URL",
    "chat-ollama": "OLLAMA_HOST",
}
_USUAL_ADDRESSES = ("https://api.openai.com/", "https://generativelanguage.googleapis.com/")
_SECRET_NAME = re.compile(r"key$|token$|secret|password|authorization", re.IGNORECASE)
_MEMORY_ADDRESS = re.compile(r" at 0x[0-9a-f]+", re.IGNORECASE)


def name_of(model: AnyRunnable, bound: Mapping[str, Any]) -> str:
    """The name of one model that is in no wrapper."""
    if not isinstance(model, BaseChatModel):
        inside = chat_models_in(model)
        return name_of(inside[0], {}) if len(inside) == 1 else _runnable_name(model)
    names = [getattr(model, field, None) for field in _NAME_FIELDS]
    names.insert(1, bound.get("model"))  # An Azure deployment answers whatever `model` says.
    name = next((name for name in names if name and isinstance(name, str)), None)
    if name is None:
        return model.name or type_of(model)
    provider = _PROVIDERS_BY_TYPE.get(type_of(model))
    return f"{provider}:{name.removeprefix('models/')}" if provider else name


def type_of(model: BaseChatModel) -> str:
    """LangChain's name for a kind of chat model, such as "openai-chat"."""
    return str(model.asdict()["_type"])


def chat_models_in(runnable: AnyRunnable, seen: set[int] | None = None) -> list[BaseChatModel]:
    """The chat models in wrappers, and those that a function's code refers to."""
    seen = set() if seen is None else seen
    if id(runnable) in seen:
        return []
    seen.add(id(runnable))
    if isinstance(runnable, BaseChatModel):
        return [runnable]
    parts = [*parts_of(runnable), *(v for v in _variables(runnable) if isinstance(v, Runnable))]
    return [model for part in parts for model in chat_models_in(part, seen)]


def identity_of(runnable: AnyRunnable, depth: int = 0) -> list[Any]:
    """JSON that is equal for models that reply alike, in any process. Hash it before storing it."""
    if isinstance(runnable, BaseChatModel):
        return _chat_model_identity(runnable)
    if isinstance(runnable, RunnableBinding | RunnableRetry):
        inner = identity_of(runnable.bound, depth)
        bound = _plain({k: v for k, v in runnable.kwargs.items() if k not in _TRANSPORT_FIELDS})
        return [*inner, bound] if bound else inner
    if parts := parts_of(runnable):
        return [type(runnable).__name__, *(identity_of(part, depth) for part in parts)]
    if isinstance(runnable, RunnableLambda):
        code = getattr(_function(runnable), "__code__", None)
        # Lists and objects are left out: a log of its calls does not make it another model.
        used = [
            identity_of(value, depth + 1) if isinstance(value, Runnable) else value
            for value in (_variables(runnable) if depth < 3 else ())
            if isinstance(value, Runnable | str | int | float)
        ]
        return [_runnable_name(runnable), digest_of(code), used]
    fields = _plain(runnable.to_json()) if isinstance(runnable, Serializable) else None
    return [type(runnable).__qualname__, _runnable_name(runnable), fields]


def _chat_model_identity(model: BaseChatModel) -> list[Any]:
    """Its sampling settings, but no key. Stored plans and verdicts are found by this very text."""
    replying_alike = model.model_copy(update=dict.fromkeys(_TRANSPORT_FIELDS))
    if model.is_lc_serializable():
        fields = json.dumps(_without_reprs(dumpd(replying_alike)), sort_keys=True)
        settings = f"{fields}---[('stop', None)]"
    else:
        settings = str(sorted((replying_alike.asdict() | {"stop": None}).items()))
    settings = _MEMORY_ADDRESS.sub("", settings)
    address = _address(model)
    is_known = address.startswith(_USUAL_ADDRESSES) or address.rstrip("/") in settings
    return [name_of(model, {}), settings, *([] if is_known else [address])]


def _without_reprs(dumped: Any) -> Any:
    """Of a field that LangChain cannot dump, such as a client, only its class counts."""
    if not isinstance(dumped, dict):
        return dumped
    return {name: _without_reprs(value) for name, value in dumped.items() if name != "repr"}


def _address(model: BaseChatModel) -> str:
    """Where calls go. An SDK may have read that from the environment, unknown to LangChain."""
    address = getattr(getattr(model, "root_client", model), "base_url", None)
    return str(address or os.environ.get(_ADDRESS_VARIABLES.get(type_of(model), ""), ""))


def _runnable_name(runnable: AnyRunnable) -> str:
    (model, _), *_ = models_in(runnable)
    return "configurable" if is_from_init_chat_model(model) else model.get_name()


def _function(runnable: AnyRunnable) -> object:
    return getattr(runnable, "func", None) or getattr(runnable, "afunc", None)


def _variables(runnable: AnyRunnable) -> list[object]:
    """The values that a function takes from outside itself, less those named as secrets."""
    function = _function(runnable) if isinstance(runnable, RunnableLambda) else None
    if inspect.ismethod(function) and isinstance(function.__self__, Runnable):
        return [function.__self__]
    if not inspect.isfunction(function):
        return []
    found = inspect.getclosurevars(function)
    named = sorted({**found.globals, **found.nonlocals}.items())
    return [value for name, value in named if not _SECRET_NAME.search(name)]


def _plain(value: object) -> Any:
    if isinstance(value, Mapping):
        kept = (key for key in value if not _SECRET_NAME.search(str(key)))
        return {str(key): _plain(value[key]) for key in kept}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(json.dumps(_plain(item)) for item in value)
    if value is None or isinstance(value, str | int | float):
        return value
    return _MEMORY_ADDRESS.sub("", repr(value))
