"""A user's response format, and replies read against it."""

import json
import math
from collections.abc import Collection
from contextlib import suppress
from copy import deepcopy
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, Any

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
    value_at,
    with_values,
)
from vic_graph.answers.schemas.replies import (
    FoundObject,
    InvalidReply,
    find_object,
    object_at,
    parsed,
)
from vic_graph.answers.schemas.shapes import Schema
from vic_graph.errors import VicInputError
from vic_graph.prompts.composing import paragraphs, section

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

MAX_CHARACTERS = 200_000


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
        self._shape, self._validator = _compiled(text, check=self._adapter is None)
        self.json_schema: dict[str, Any] = json.loads(text)
        self.fields: list[SchemaField] = list(fields_of(self._shape))

    @property
    def for_provider(self) -> dict[str, Any]:
        """The schema to send for structured output: all required, with null for "not shown"."""
        return deepcopy(shapes.for_provider(self._shape))

    def only(self, paths: Collection[str], rest: dict[str, Any] | None = None) -> "ResponseSchema":
        """A plain-JSON schema of just those fields, which ignores any others in a reply.

        With `rest`, an object to lay them over, they are valid only if the whole then is.
        """
        return _Narrowed(narrowed(self._shape, paths), self, rest)

    def read(self, text: str) -> dict[str, Any]:
        """The validated JSON object in a model's reply. Raises `InvalidReply`."""
        return self.validate(parsed(text, find_object(text, self._shape)))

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

    def field_spans(self, text: str) -> dict[str, tuple[int, int]]:
        """Where each field's value lies in a reply. Fields of a null object share its span."""
        spans: dict[str, tuple[int, int]] = {}

        def visit(found: FoundObject, shape: Schema, keys: tuple[str, ...]) -> None:
            for name, part in shape["properties"].items():
                if span := found.members.get(name):
                    here, part = (*keys, name), shapes.without_null(part)
                    if part.get("type") != "object" or not part.get("properties"):
                        spans[path_of(here)] = span
                    elif text[span[0]] == "{":
                        visit(object_at(text, span[0]), part, here)
                    else:
                        spans.update((field.path, span) for field in fields_of(part, here))

        with suppress(InvalidReply):
            visit(find_object(text, self._shape), self._shape, ())
        return spans

    def _filled(self, value: dict[str, Any], *, fill: bool) -> dict[str, Any]:
        return dict(validation.with_defaults(value, self._shape, self._shape, fill=fill))

    def _instance(self, adapter: TypeAdapter[Any], value: dict[str, Any]) -> Any:
        try:
            return adapter.validate_json(json.dumps(self._filled(value, fill=False)))
        except ValidationError as error:
            found = ((problem["loc"], problem["msg"]) for problem in error.errors())
            raise InvalidReply(validation.in_short(found)) from error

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
            known = self._shape["properties"].keys() | value.keys()
            if (
                dumped.keys() <= known
                and not validation.problems(self._validator, self._filled(dumped, fill=False))
                and self._instance(adapter, dumped) == instance
            ):
                return dumped
        return value


class _Narrowed(ResponseSchema):
    def __init__(self, shape: Schema, whole: ResponseSchema, rest: dict[str, Any] | None) -> None:
        self._whole, self._rest = whole, rest
        # Not checked again: written out, it may pass a limit that the user's schema kept to.
        self._adapter, self._is_dict = None, True
        self._shape, self._validator = shape, validation.validator_for(shape)
        self.json_schema, self.fields = deepcopy(shape), list(fields_of(shape))

    def validate(self, value: Any) -> dict[str, Any]:
        value = super().validate(value)
        values = {field.path: value_at(value, field.path) for field in self.fields}
        if self._rest is not None:
            self._whole.validate(with_values(self._rest, values))
        return with_values({}, values)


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
