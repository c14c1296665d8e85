"""What a call asks for beside its messages, and how each API is told."""

from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel

from vic_graph.models.profiles import Profile
from vic_graph.models.strict_schemas import strict_form

CALL_LABEL: ContextVar[str | None] = ContextVar("vic_call_label", default=None)
"""The `node` of the call that is being made, for a fake model or a callback to read."""
_LIMIT_NAMES = {"max_tokens", "max_completion_tokens"}


@dataclass(frozen=True)
class CallOptions:
    """Each option is sent only to a model whose profile knows how."""

    node: str
    """The call's label in the trace."""
    max_tokens: int | None = None
    logprobs: bool = False
    schema: dict[str, Any] | None = None
    """A JSON Schema. The reply is raw text, which may not follow it."""
    prompt_has_form: bool = False
    """Whether the prompt says the same as the schema, which can then be left out if refused."""


def with_options(
    model: BaseChatModel, bound: Mapping[str, Any], profile: Profile, options: CallOptions
) -> tuple[BaseChatModel, dict[str, Any]]:
    """The model to invoke and its arguments. A token limit that the user bound is kept."""
    arguments = dict(bound)
    body: dict[str, Any] = {}
    if options.logprobs and profile.logprobs:
        arguments["logprobs"] = True
    if options.max_tokens and profile.token_limit and not _LIMIT_NAMES & bound.keys():
        if profile.token_limit != "num_predict":
            arguments["max_tokens"] = options.max_tokens
        elif "options" in bound:
            arguments["options"] = {"num_predict": options.max_tokens, **bound["options"]}
        else:
            # An `options` argument would replace the model's own sampling settings.
            model = model.model_copy(update={"num_predict": options.max_tokens})
        if profile.token_limit == "max_tokens_in_body":
            body["max_tokens"] = options.max_tokens
    if (schema := options.schema) is not None:
        match profile.structured_output:
            case "openai":
                # As an argument, it has the SDK parse the reply, and raise at the token limit.
                body["response_format"] = _response_format(schema, profile)
            case "responses" | "anthropic":
                arguments["response_format"] = _response_format(schema, profile)
            case "gemini":
                arguments["response_mime_type"] = "application/json"
                arguments["response_json_schema"] = schema
            case "ollama":
                arguments["format"] = schema
    if body:
        own = bound.get("extra_body") or getattr(model, "extra_body", None) or {}
        arguments["extra_body"] = {**own, **body}
    return model, arguments


def _response_format(schema: dict[str, Any], profile: Profile) -> dict[str, Any]:
    strict = strict_form(schema, constraints=profile.strict_constraints)
    described = {"name": "response", "schema": strict or schema, "strict": strict is not None}
    return {"type": "json_schema", "json_schema": described}
