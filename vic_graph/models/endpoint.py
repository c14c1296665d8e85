"""One model inside a handle's wrappers, which is asked in the way that suits it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from langchain_core.language_models import BaseChatModel

from vic_graph.models.context_window import RequestSize
from vic_graph.models.identity import chat_models_in, identity_of, name_of, type_of
from vic_graph.models.profiles import Profile, overridden, profile_for
from vic_graph.models.stated import stated_for
from vic_graph.models.wrappers import AnyRunnable

_RESPONSES_ARGUMENTS = (
    *("context_management", "include", "previous_response_id", "reasoning", "text", "truncation"),
)


@dataclass
class Learned:
    """What a model's replies have shown this process."""

    refuses_logprobs: bool = False
    refuses_schemas: bool = False
    omits_logprobs_with_schema: bool = False
    fitted: list[RequestSize] = field(default_factory=list)
    """The largest requests that its context is known to have held."""


_learned: dict[str, Learned] = {}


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


@dataclass(eq=False)
class Endpoint:
    model: AnyRunnable
    bound: Mapping[str, Any]
    wrapped: AnyRunnable
    """The model in its wrappers."""
    omitted_opening_tag: bool = False
    """Whether a reply has closed reasoning that it did not open."""

    @cached_property
    def name(self) -> str:
        return name_of(self.model, self.bound)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(identity_of(self.model.bind(**self.bound)))

    @cached_property
    def stated(self) -> dict[str, Any]:
        return stated_for(self.model, self.wrapped) or {}

    @cached_property
    def profile(self) -> Profile:
        return overridden(self._known_profile(), self.stated)

    def _known_profile(self) -> Profile:
        model = self.model
        if not isinstance(model, BaseChatModel):
            # A function takes no options, but what its model sees and how it is prompted hold.
            inside = chat_models_in(model)
            only = Endpoint(inside[0], {}, inside[0]) if len(inside) == 1 else None
            known = only.profile if only else profile_for("", self.name)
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
    def learned(self) -> Learned:
        return _learned.setdefault(self.fingerprint, Learned())

    def gives_logprobs(self, schema: object = None) -> bool:
        omits = bool(schema) and self.learned.omits_logprobs_with_schema
        return self.profile.logprobs and not (omits or self.learned.refuses_logprobs)
