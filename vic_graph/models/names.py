"""Turning "provider:name" into a chat model."""

import math
import os
from collections.abc import Callable
from typing import Any, TypeVar, overload

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable

from vic_graph.errors import MissingExtraError, VicInputError
from vic_graph.models.local import LocalVisionModel

EMBEDDED_MODEL = "local:HuggingFaceTB/SmolVLM-500M-Instruct"
TIMEOUT_SECONDS = 120.0
ATTEMPTS = 3

_DEFAULT_MODELS = {"openai": "gpt-5.4-mini", "google_genai": "gemini-3.8-flash"}
_KEY_VARIABLES = {
    "openai": ["OPENAI_API_KEY"],
    "google_genai": ["GOOGLE_API_KEY", "GEMINI_API_KEY"],
}
# LangChain would send a bare Gemini name to Vertex AI, which takes no API key.
_PROVIDERS_BY_PREFIX = {
    ("gemini-",): "google_genai",
    ("gpt-", "chatgpt", "o1", "o3", "o4"): "openai",
    ("claude",): "anthropic",
}
_OPENAI_OPTIONS = {"require_finish_signal": True, "max_retries": ATTEMPTS - 1, "stream_usage": True}
_PROVIDER_OPTIONS: dict[str, dict[str, Any]] = {
    "openai": _OPENAI_OPTIONS,
    "azure_openai": _OPENAI_OPTIONS,
    # Gemini's SDK counts the first attempt too, and LangChain would send a temperature.
    "google_genai": {"require_finish_signal": True, "max_retries": ATTEMPTS, "temperature": None},
    # Their pooled connections would outlive an event loop, and fail the next one's first call.
    "ollama": {"async_client_kwargs": {"headers": {"Connection": "close"}}},
    "anthropic": {"default_headers": {"Connection": "close"}},
}
# The rest take `timeout` in seconds. These name it otherwise, or take only whole seconds.
_TIMEOUT_OPTIONS: dict[str, Callable[[float], dict[str, Any]]] = {
    "ollama": lambda seconds: {"client_kwargs": {"timeout": seconds}},
    "cohere": lambda seconds: {"timeout_seconds": seconds},
    "litellm": lambda seconds: {"request_timeout": seconds},
    **dict.fromkeys(
        ("bedrock", "bedrock_converse", "mistralai"),
        lambda seconds: {"timeout": math.ceil(seconds)},
    ),
    "huggingface": lambda seconds: {},  # It runs in this process.
}
_Model = TypeVar("_Model", bound=Runnable[Any, Any])


@overload
def resolve_model(model: str) -> BaseChatModel: ...
@overload
def resolve_model(model: _Model) -> _Model: ...
def resolve_model(model: Runnable[Any, Any] | str) -> Runnable[Any, Any]:
    """A Runnable as it is, or the chat model that "provider:name" names."""
    if isinstance(model, Runnable):
        return model
    if not isinstance(model, str):
        raise VicInputError(
            "A model is a LangChain chat model, another Runnable from messages to an AIMessage, "
            f"or 'provider:name', not a {type(model).__name__}."
        )
    model = ":".join(part.strip() for part in model.split(":", 1))
    inferred = (p for prefix, p in _PROVIDERS_BY_PREFIX.items() if model.startswith(prefix))
    spec = ":".join([*inferred, model])
    provider, colon, name = spec.partition(":")
    if not (name if colon else spec).strip():
        raise VicInputError(f"Unknown model {model!r}: it has no name. {_examples()}")
    if provider == "local":
        return LocalVisionModel.from_name(name)

    from langchain.chat_models import init_chat_model

    options = _options(provider)
    try:
        chat_model: BaseChatModel = init_chat_model(spec, **options)
    except Exception as error:  # Each SDK has its own error for a missing key or address.
        if "infer model provider" in str(error) or "Unsupported provider" in str(error):
            raise VicInputError(f"Unknown model {model!r}. {_examples()}") from None
        reason = " ".join(str(error).partition("[type=")[0].split())
        raise VicInputError(f"Cannot use the model {model!r}: {reason}") from error
    if hasattr(chat_model, "root_async_client"):
        from vic_graph.models.event_loops import pool_connections_by_loop

        pool_connections_by_loop(chat_model)
    return chat_model


def named_in_environment() -> str | None:
    """VIC_MODEL, or else the usual model of a provider whose key is set."""
    keyed = (f"{p}:{name}" for p, name in _DEFAULT_MODELS.items() if _has_key(p))
    return os.environ.get("VIC_MODEL", "").strip() or next(keyed, None)


def embedded_model() -> BaseChatModel:
    """The default where nothing else is set up."""
    try:
        return resolve_model(EMBEDDED_MODEL)
    except MissingExtraError as error:
        error.args = (
            "No model is set up. Set OPENAI_API_KEY or GOOGLE_API_KEY, or name a model in "
            f"VIC_MODEL. Or run one on this machine, with no key. {error}",
        )
        raise


def _has_key(provider: str) -> bool:
    return any(map(os.environ.get, _KEY_VARIABLES[provider]))


def _options(provider: str) -> dict[str, Any]:
    """A timeout, and the SDK's own retries as the only ones."""
    seconds, spelled = _timeout(), _TIMEOUT_OPTIONS.get(provider)
    options = spelled(seconds) if spelled else {"timeout": seconds}
    options |= _PROVIDER_OPTIONS.get(provider, {})
    if provider not in _KEY_VARIABLES or _has_key(provider):
        return options
    if provider == "openai" and os.environ.get("OPENAI_BASE_URL"):
        # vLLM, llama.cpp and Ollama need no key, but the SDK insists on one.
        return options | {"api_key": "none"}
    if provider == "google_genai" and os.environ.get("GOOGLE_GENAI_USE_VERTEXAI"):
        return options
    raise VicInputError(
        f"No key for {provider}. Set {_KEY_VARIABLES[provider][0]}, "
        f"or use the embedded model, {EMBEDDED_MODEL}."
    )


def _timeout() -> float:
    value = os.environ.get("VIC_TIMEOUT", "").strip() or str(TIMEOUT_SECONDS)
    if not value.replace(".", "", 1).isdecimal() or not float(value):
        raise VicInputError(f"VIC_TIMEOUT is {value!r}. Set it to a number of seconds above 0.")
    return float(value)


def _examples() -> str:
    named = ", ".join(f"{provider}:{name}" for provider, name in _DEFAULT_MODELS.items())
    return f"Write provider:name, such as {named} or {EMBEDDED_MODEL}."
