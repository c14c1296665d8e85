"""The channel of `structured_response`: checkpoints hold JSON, and callers get their class."""

from typing import Any

from langgraph.channels import EphemeralValue

from vic_graph.answers.schemas.response import ResponseSchema

# Marks an object that follows a run's own `response_schema`, and so not the builder's class.
_UNTYPED = "__untyped__"


def response_channel(schema: ResponseSchema) -> EphemeralValue[Any]:
    # LangGraph makes a channel anew from its class, so the schema cannot be an argument.
    class TypedResponse(EphemeralValue[Any]):
        def get(self) -> Any:
            value = super().get()
            return value[_UNTYPED] if _UNTYPED in value else schema.to_python(value)

    return TypedResponse(Any)


def as_written(
    value: dict[str, Any], schema: ResponseSchema, builders: ResponseSchema | None
) -> dict[str, Any]:
    """What to write to the channel for an object that follows `schema`."""
    return value if builders is None or builders is schema else {_UNTYPED: value}
