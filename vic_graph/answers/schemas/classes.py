"""Pydantic's view of a user's class: a pydantic model, a dataclass or a TypedDict."""

from dataclasses import is_dataclass
from types import UnionType
from typing import Annotated, Any, NotRequired, Required, Union, get_args, get_origin

from pydantic import BaseModel, Field, PydanticUndefinedAnnotation, PydanticUserError, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from typing_extensions import ReadOnly, TypedDict, get_type_hints, is_typeddict

from vic_graph.answers.schemas.validation import DECIMAL_MARK
from vic_graph.errors import VicInputError


class _MarkingDecimals(GenerateJsonSchema):
    def decimal_schema(self, schema: Any) -> dict[str, Any]:
        plain = super().decimal_schema(schema)
        return plain | {"anyOf": [choice | {DECIMAL_MARK: True} for choice in plain["anyOf"]]}


def adapt(cls: Any) -> tuple[TypeAdapter[Any], dict[str, Any]]:
    """The class's validator and its JSON Schema, in which each `Decimal` is marked."""
    if not isinstance(cls, type) or not (
        issubclass(cls, BaseModel) or is_dataclass(cls) or is_typeddict(cls)
    ):
        raise VicInputError(
            "The response format must be one pydantic class, TypedDict, dataclass or "
            f"JSON Schema dict, not {cls!r:.80}."
        )
    try:
        adapter = TypeAdapter[Any](_rebuilt(cls, {}))
        return adapter, adapter.json_schema(schema_generator=_MarkingDecimals)
    except (PydanticUserError, PydanticUndefinedAnnotation, NameError) as error:
        cause = str(error).partition("\n")[0]
        raise VicInputError(f"{cls.__name__} has no JSON Schema: {cause}") from error


def _rebuilt(hint: Any, rebuilt: dict[Any, Any]) -> Any:
    """The hint with each TypedDict remade, as pydantic refuses typing's own on Python 3.11."""
    if is_typeddict(hint):
        if hint not in rebuilt:
            # Registered before its keys are read, since one may refer back to it.
            rebuilt[hint] = remade = TypedDict(hint.__name__, {})  # type: ignore[operator]
            hints = get_type_hints(hint, localns={hint.__name__: hint}, include_extras=True)
            remade.__doc__ = hint.__doc__
            remade.__annotations__ = {
                key: _key_hint(inner, key in hint.__required_keys__, rebuilt)
                for key, inner in hints.items()
            }
        return rebuilt[hint]
    origin, arguments = get_origin(hint), get_args(hint)
    inner = tuple(_rebuilt(argument, rebuilt) for argument in arguments)
    return hint if inner == arguments else (Union if origin is UnionType else origin)[inner]


def _key_hint(hint: Any, required: bool, rebuilt: dict[Any, Any]) -> Any:
    """Read LangChain's `Annotated[type, default, description]`, or a description alone."""
    notes: list[Any] = []
    while (origin := get_origin(hint)) in (Annotated, Required, NotRequired, ReadOnly):
        required = origin is Required or (required and origin is not NotRequired)
        hint, *more = get_args(hint)
        notes += more
    plain: list[Any] = [
        n for n in notes if n is None or n is ... or isinstance(n, str | int | float | list)
    ]
    description = plain.pop() if plain and isinstance(plain[-1], str) else None
    default: Any = plain[0] if plain else ...
    described = Field(default, description=description) if description else Field(default)
    hint = Annotated[(_rebuilt(hint, rebuilt), *notes, described)]
    return Required[hint] if required and default is ... else NotRequired[hint]
