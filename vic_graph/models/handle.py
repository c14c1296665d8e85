"""The one way that a model is called: with options that suit it, timed, recorded and checked."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeAlias

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig

from vic_graph.errors import VicInputError, VicModelError
from vic_graph.models.context_window import explaining_overflow
from vic_graph.models.endpoint import Endpoint, fingerprint_of
from vic_graph.models.endpoint_call import EndpointCall
from vic_graph.models.identity import chat_models_in, identity_of, name_of
from vic_graph.models.names import resolve_model
from vic_graph.models.options import CallOptions
from vic_graph.models.profiles import Profile
from vic_graph.models.replies import Reply, read_reply
from vic_graph.models.wrappers import (
    AnyRunnable,
    configured,
    is_configurable,
    map_models,
    models_in,
)

ModelLike: TypeAlias = Runnable[Any, Any] | str
"""A Runnable from messages to an `AIMessage`, or "provider:name"."""


class ModelHandle:
    """A model with its name, fingerprint and profile. Of fallbacks, the first gives the name."""

    def __init__(self, runnable: AnyRunnable) -> None:
        self.runnable = runnable
        self._is_configurable = is_configurable(runnable)
        self._default = runnable
        # A configurable model need not have a default.
        with suppress(VicInputError):
            self._default = configured(runnable, {})
        self._endpoints = [Endpoint(*found, self._default) for found in models_in(self._default)]

    def __repr__(self) -> str:
        return f"ModelHandle({self.name!r})"

    @property
    def name(self) -> str:
        return self._endpoints[0].name

    @cached_property
    def identity(self) -> list[Any]:
        """The JSON that `fingerprint` hashes, for use in a key that is hashed in turn."""
        stated = [endpoint.stated for endpoint in self._endpoints]
        return [*identity_of(self._default), *(stated if any(stated) else ())]

    @cached_property
    def fingerprint(self) -> str:
        """Equal, in any process, for the same model, address, sampling and bound arguments."""
        return fingerprint_of(self.identity)

    @cached_property
    def profile(self) -> Profile:
        """The first model's, within what all its fallbacks take."""
        first, *rest = (endpoint.profile for endpoint in self._endpoints)
        for other in rest:
            first = replace(
                first,
                structured_output=first.structured_output if other.takes_schema else None,
                max_request_bytes=min(first.max_request_bytes, other.max_request_bytes),
            )
        return first

    @property
    def chat_models(self) -> list[BaseChatModel]:
        return chat_models_in(self._default)

    @property
    def bound_arguments(self) -> list[Mapping[str, Any]]:
        """What `bind` gave each model, in fallback order."""
        return [endpoint.bound for endpoint in self._endpoints]

    @property
    def gives_logprobs(self) -> bool:
        return self._endpoints[0].gives_logprobs()

    def gives_logprobs_with(self, schema: object) -> bool:
        """Some models give them for text, but not under a schema."""
        return self._endpoints[0].gives_logprobs(schema)

    def takes_schema(self, schema: dict[str, Any]) -> bool:
        """Whether every fallback's API can hold this schema. If not, the prompt must."""
        profiles = (endpoint.profile for endpoint in self._endpoints)
        return all(profile.takes_schema and profile.suits_schema(schema) for profile in profiles)

    def for_config(self, config: RunnableConfig) -> "ModelHandle":
        """The model that a run's config chooses, if this one is configurable."""
        return ModelHandle(configured(self.runnable, config)) if self._is_configurable else self

    def call(
        self, messages: Sequence[BaseMessage], config: RunnableConfig, options: CallOptions
    ) -> Reply:
        handle = self.for_config(config)
        runnable, answered = handle._asking(options)
        started = time.perf_counter()
        with explaining_overflow(handle.name, options.node):
            message = runnable.invoke(list(messages), config)
        return _reply(message, answered[-1], options, started)

    async def acall(
        self, messages: Sequence[BaseMessage], config: RunnableConfig, options: CallOptions
    ) -> Reply:
        handle = self.for_config(config)
        runnable, answered = handle._asking(options)
        started = time.perf_counter()
        with explaining_overflow(handle.name, options.node):
            message = await runnable.ainvoke(list(messages), config)
        return _reply(message, answered[-1], options, started)

    def _asking(self, options: CallOptions) -> tuple[AnyRunnable, list[EndpointCall]]:
        """The runnable for one call, and a list that will hold the call that answered."""
        answered: list[EndpointCall] = []
        calls = (EndpointCall(endpoint, options, answered) for endpoint in self._endpoints)
        return map_models(self._default, lambda *_: next(calls)), answered


def handle_for(model: ModelLike | ModelHandle) -> ModelHandle:
    return model if isinstance(model, ModelHandle) else ModelHandle(resolve_model(model))


def _reply(message: object, call: EndpointCall, options: CallOptions, started: float) -> Reply:
    endpoint, seconds = call.endpoint, time.perf_counter() - started
    if not isinstance(message, AIMessage):
        raise VicModelError(
            f"{endpoint.name} returned a {type(message).__name__} at the {options.node} step. "
            "A model must return an AIMessage: leave out any output parser."
        )
    name = _answerer(endpoint, message)
    reply = read_reply(message, node=options.node, model=name, seconds=seconds)
    return reply._replace(warnings=(*reply.warnings, *call.warnings))


def _answerer(endpoint: Endpoint, message: AIMessage) -> str:
    """A function may call any model, so there the reply has the last word."""
    reported = message.response_metadata.get("model_name")
    if isinstance(endpoint.model, BaseChatModel) or not (reported and isinstance(reported, str)):
        return endpoint.name
    names = (name_of(model, {}) for model in chat_models_in(endpoint.model))
    # Providers add a date to the name that was asked for.
    matching = (name for name in names if reported.startswith(name.split(":", 1)[-1]))
    return max(matching, key=len, default=reported)
