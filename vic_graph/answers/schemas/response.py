"""A user's response format, and replies read against it."""

import json
import math
from collections.abc import Collection
from contextlib import suppress
from copy import copy, deepcopy
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from langgraph.channels import EphemeralValue
from pydantic import TypeAdapter, ValidationError
from typing_extensions import is_typeddict

from vic_graph.answers.schemas import shapes, validation
from vic_graph.answers.schemas.classes import adapt
from vic_graph.answers.schemas.fields import (
    SchemaField,
    fields_of,
    keys_of,
    narrowed,
    path_of,
    with_values,
)
from vic_graph.answers.schemas.replies import (
    InvalidReply,
    RuleFailed,
)
from vic_graph.answers.schemas.shapes import Schema
from vic_graph.errors import VicInputError
from vic_graph.prompts.composing import paragraphs, section

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

MAX_CHARACTERS = 200_000
_RAISED_BY_VALIDATORS = ("value_error", "assertion_error")

# Marks an object that follows a run's own `response_schema`, and so not the builder's class.
_UNTYPED = "__untyped__"


class ResponseSchema:
    """A pydantic class, TypedDict, dataclass or JSON Schema, as `create_agent` takes them.

    Raises:
        VicInputError: The schema is invalid, too large, or not of an object.
    """

    def __init__(self, response_format: Any) -> None:
        if not isinstance(response_format, dict | type):
            # LangChain's ToolStrategy, ProviderStrategy and AutoStrategy.
            response_format = getattr(response_format, "schema", response_format)
        self._adapter: TypeAdapter[Any] | None = None
        self._is_dict = isinstance(response_format, dict) or is_typeddict(response_format)
        if not isinstance(response_format, dict):
            self._adapter, response_format = adapt(response_format)
        try:
            text = json.dumps(response_format, allow_nan=bool(self._adapter), ensure_ascii=False)
        except (TypeError, ValueError, RecursionError) as error:
            raise VicInputError(f"The response schema is not plain JSON: {error}.") from error
        if len(text) > MAX_CHARACTERS:
            raise VicInputError(
                f"The response schema is too large: {len(text):,} characters, "
                f"where {MAX_CHARACTERS:,} are allowed."
            )
        self.shape, self._validator = _compiled(text, check=self._adapter is None)
        self.json_schema: dict[str, Any] = json.loads(text, object_hook=validation.without_mark)
        self.fields: list[SchemaField] = list(fields_of(self.shape))

    @property
    def for_provider(self) -> dict[str, Any]:
        """The schema to send for structured output: all required, with null for "not shown"."""
        return deepcopy(shapes.for_provider(self.shape))

    def only(self, paths: Collection[str]) -> "ResponseSchema":
        """Just those fields, to ask for them and not to validate. With no paths, all of them."""
        if not paths:
            return self
        part = copy(self)
        part.shape = part.json_schema = narrowed(self.shape, set(paths))
        part.fields = list(fields_of(part.shape))
        return part

    def normalized(self, value: dict[str, Any]) -> dict[str, Any]:
        """An object as it was written, less the optional fields that it says are not shown."""
        try:
            # Through JSON, so that no WrittenNumber reaches the state.
            return dict(json.loads(json.dumps(self._filled(value, fill=False))))
        except RecursionError:
            return {}

    def validate(self, value: Any) -> dict[str, Any]:
        """The value as plain JSON, with optional fields filled in. Raises `InvalidReply`.

        Validating the result again changes nothing.
        """
        if not isinstance(value, dict):
            raise InvalidReply("The reply must be a JSON object.")
        try:
            value = _plain(value)
            if self._adapter:
                value = self._checked_by_class(self._adapter, value)
            elif found := validation.problems(self._validator, self._filled(value, fill=False)):
                raise InvalidReply(found)
            return self._filled(value, fill=True)
        except RecursionError as error:
            raise InvalidReply("The JSON object is nested too deeply.") from error

    def field_problem(self, path: str, value: Any) -> str:
        """What the user's class has against one field's value. Empty if nothing."""
        keys = tuple(keys_of(path))
        try:
            if self._adapter:
                self._adapter.validate_json(json.dumps(with_values({}, {path: value})))
        except ValidationError as error:
            own = [problem for problem in error.errors() if problem["loc"][: len(keys)] == keys]
            return validation.in_short(((), problem["msg"]) for problem in own)
        except (LookupError, AttributeError, TypeError):
            pass  # A validator that needs the other fields has its say in `validate`.
        return ""

    def to_python(self, value: dict[str, Any]) -> Any:
        """A validated value as an instance of the user's class, if that is not a kind of dict."""
        if self._adapter is None or self._is_dict:
            return value
        return self._instance(self._adapter, value)

    def _filled(self, value: dict[str, Any], *, fill: bool) -> dict[str, Any]:
        return dict(validation.with_defaults(value, self.shape, self.shape, fill=fill))

    def _instance(self, adapter: TypeAdapter[Any], value: dict[str, Any]) -> Any:
        try:
            return adapter.validate_json(json.dumps(self._filled(value, fill=False)))
        except ValidationError as error:
            found = error.errors()
            message = validation.in_short((each["loc"], each["msg"]) for each in found)
            # Only pydantic's own kinds of error have a page of its docs.
            if all(each["type"] in _RAISED_BY_VALIDATORS or "url" not in each for each in found):
                paths = [path_of(map(str, each["loc"])) for each in found]
                raise RuleFailed(message, paths) from error
            raise InvalidReply(message) from error

    def _checked_by_class(self, adapter: TypeAdapter[Any], value: dict[str, Any]) -> dict[str, Any]:
        """The class's own JSON for the value, if that gives the same instance back.

        Otherwise the value as it came, so that `to_python` transforms it only once.
        """
        given = self._filled(value, fill=False)
        if found := validation.problems(self._validator, given, validation.would_be_misread):
            raise InvalidReply(found)
        instance = self._instance(adapter, value)
        if not _is_finite(adapter.dump_python(instance, warnings=False)):
            raise InvalidReply("NaN and Infinity are not allowed as numbers.")
        # Any error: the user's validators were not written to take their own output.
        with suppress(Exception):
            dumped: dict[str, Any] = adapter.dump_python(
                instance, mode="json", by_alias=True, round_trip=True, warnings=False
            )
            known = self.shape["properties"].keys() | value.keys()
            if (
                dumped.keys() <= known
                and not validation.problems(self._validator, self._filled(dumped, fill=False))
                and self._instance(adapter, dumped) == instance
            ):
                return dumped
        return value


@lru_cache(maxsize=64)
def _compiled(text: str, *, check: bool) -> "tuple[Schema, Validator]":
    schema = json.loads(text)
    try:
        if check:
            validation.check_schema(schema)
        validator, shape = validation.validator_for(schema), shapes.shape_of(schema)
    except RecursionError as error:
        raise VicInputError("The response schema is nested too deeply.") from error
    except (TypeError, AttributeError) as error:
        # The check passes over unknown keywords, which a reference can still point into.
        raise VicInputError(f"The response schema is not a valid JSON Schema: {error}.") from error
    if shape.get("type") != "object" or not shape.get("properties"):
        raise VicInputError(
            "The response schema must describe an object with 'properties'. "
            "Put a list, a choice or a single value in a property."
        )
    return shape, validator


def _plain(value: dict[str, Any]) -> Any:
    try:
        return json.loads(json.dumps(value, allow_nan=False, ensure_ascii=False).encode())
    except UnicodeError as error:
        raise InvalidReply("A string has half of a Unicode surrogate pair.") from error
    except ValueError as error:
        raise InvalidReply("NaN and Infinity are not allowed as numbers.") from error
    except TypeError as error:
        raise InvalidReply(f"{error}.") from error


def _is_finite(value: Any) -> bool:
    if isinstance(value, dict | list | tuple | set | frozenset):
        return all(map(_is_finite, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float | Decimal) or math.isfinite(value)


def question_with_fields(question: str, schema: ResponseSchema | None) -> str:
    fields = [f"- {each.summary}" for each in schema.fields] if schema else []
    return paragraphs(question, section("Fields", fields))


def response_channel(schema: ResponseSchema) -> EphemeralValue[Any]:
    # LangGraph makes a channel anew from its class, so the schema cannot be an argument.
    class TypedResponse(EphemeralValue[Any]):
        def get(self) -> Any:
            value = super().get()
            return value[_UNTYPED] if _UNTYPED in value else schema.to_python(value)

    return TypedResponse(Any)


def as_written(
    value: dict[str, Any] | None, schema: ResponseSchema, builders: ResponseSchema | None
) -> dict[str, Any] | None:
    """What to write to the channel for an object that follows `schema`, or for none."""
    is_typed = builders is schema and value is not None
    return value if builders is None or is_typed else {_UNTYPED: value}
