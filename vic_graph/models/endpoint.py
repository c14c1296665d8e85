"""One model inside a handle's wrappers, which is asked in the way that suits it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from langchain_core.exceptions import ModelInvalidRequestError
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable, RunnableConfig

from vic_graph.models.identity import chat_models_in, identity_of, name_of, type_of
from vic_graph.models.options import CallOptions, with_options
from vic_graph.models.profiles import Profile, profile_for
from vic_graph.models.wrappers import AnyRunnable

_RESPONSES_ARGUMENTS = (
    *("context_management", "include", "previous_response_id", "reasoning", "text", "truncation"),
)
_refused_logprobs: set[str] = set()
"""The fingerprints of models that answered only once they were not asked for them."""


def fingerprint_of(identity: object) -> str:
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()


def _uses_responses_api(model: Any, arguments: Mapping[str, Any]) -> bool:
    """ChatOpenAI switches to that API for an argument or a built-in tool that only it has."""
    if model.use_responses_api is not None:
        return bool(model.use_responses_api)
    tools = (tool for tool in arguments.get("tools", ()) if isinstance(tool, dict))
    return any(tool.get("type", "function") != "function" for tool in tools) or any(
        name in arguments or getattr(model, name, None) is not None for name in _RESPONSES_ARGUMENTS
    )


@dataclass(frozen=True, eq=False)
class Endpoint:
    model: AnyRunnable
    bound: Mapping[str, Any]

    @cached_property
    def name(self) -> str:
        return name_of(self.model, self.bound)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(identity_of(self.model.bind(**self.bound)))

    @cached_property
    def profile(self) -> Profile:
        model = self.model
        if not isinstance(model, BaseChatModel):
            # A function takes no options, but what its model sees and how it is prompted hold.
            inside = chat_models_in(model)
            known = (
                Endpoint(inside[0], {}).profile if len(inside) == 1 else profile_for("", self.name)
            )
            return replace(known, token_limit=None, logprobs=False, structured_output=None)
        arguments = {**getattr(model, "model_kwargs", {}), **self.bound}
        api = type_of(model)
        # Subclasses of ChatOpenAI, such as Azure's and xAI's, have types of their own.
        if hasattr(model, "use_responses_api"):
            api = "responses" if _uses_responses_api(model, arguments) else "openai"
        effort = arguments.get("reasoning_effort") or getattr(model, "reasoning_effort", None)
        # An Azure deployment's name need not say which model it is.
        deployed = getattr(model, "model_name", None) if self.name.startswith("azure") else None
        return profile_for(api, deployed or self.name, effort)

    @property
    def gives_logprobs(self) -> bool:
        return self.profile.logprobs and self.fingerprint not in _refused_logprobs


class EndpointCall(Runnable[Any, Any]):
    """Takes an endpoint's place in its wrappers for one call, and notes it if it answers."""

    def __init__(self, endpoint: Endpoint, options: CallOptions, answered: list[Endpoint]) -> None:
        self._endpoint, self._answered = endpoint, answered
        self._options = replace(options, logprobs=options.logprobs and endpoint.gives_logprobs)

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        model = self._endpoint.model
        try:
            reply = self._asking(model, kwargs, self._options).invoke(input, config)
        except Exception as error:
            if not self._may_refuse_logprobs(error):
                raise
            reply = self._asking(model, kwargs, self._plain_options).invoke(input, config)
            _refused_logprobs.add(self._endpoint.fingerprint)
        self._answered.append(self._endpoint)
        return reply

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        model = self._endpoint.model
        try:
            reply = await self._asking(model, kwargs, self._options).ainvoke(input, config)
        except Exception as error:
            if not self._may_refuse_logprobs(error):
                raise
            reply = await self._asking(model, kwargs, self._plain_options).ainvoke(input, config)
            _refused_logprobs.add(self._endpoint.fingerprint)
        self._answered.append(self._endpoint)
        return reply

    @property
    def _plain_options(self) -> CallOptions:
        return replace(self._options, logprobs=False)

    def _asking(
        self, model: AnyRunnable, bound: dict[str, Any], options: CallOptions
    ) -> AnyRunnable:
        if isinstance(model, BaseChatModel):
            model, bound = with_options(model, bound, self._endpoint.profile, options)
        return model.bind(**bound) if bound else model

    def _may_refuse_logprobs(self, error: Exception) -> bool:
        status = getattr(error, "status_code", None)
        is_invalid = status in (400, 422) or isinstance(error, ModelInvalidRequestError)
        # OpenAI refuses them with a 403 on some models.
        return self._options.logprobs and (
            is_invalid or (status == 403 and "logprob" in str(error))
        )
