"""Checking a value against a JSON Schema."""

import re
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from datetime import datetime, time
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from vic_graph.answers.schemas.shapes import Schema, is_nullable, self_contained, variants
from vic_graph.errors import VicInputError
from vic_graph.text.declining import is_placeholder

if TYPE_CHECKING:
    from jsonschema import FormatChecker, ValidationError
    from jsonschema.protocols import Validator

DECIMAL_MARK = "x-decimal"
"""Marks a class's `Decimal` in a shape, where it looks like `float | str`."""
_MAX_PROBLEMS = 5


class WrittenNumber(float):
    """A number in a JSON reply. A `Decimal` takes its text, since a float drops digits."""

    def __init__(self, text: str) -> None:
        self.text = text


def is_decimal(shape: Schema) -> bool:
    return any(DECIMAL_MARK in choice for choice in variants(shape))


def without_mark(part: Schema) -> Schema:
    return {key: value for key, value in part.items() if key != DECIMAL_MARK}


def check_schema(schema: Schema) -> None:
    from jsonschema import SchemaError

    try:
        _dialect(schema).check_schema(schema)
    except SchemaError as error:
        cause = _problem(error.absolute_path, error.message)
        raise VicInputError(f"The response schema is not a valid JSON Schema. {cause}") from error


def validator_for(schema: Schema) -> "Validator":
    from referencing import Registry

    # The default registry would download what a reference names.
    registry: Registry[Any] = Registry()
    return _dialect(schema)(self_contained(schema), registry=registry, format_checker=_formats())


def problems(
    validator: "Validator", value: Any, matters: "Callable[[ValidationError], bool]" = bool
) -> str:
    """What is wrong with the value, in short. Empty if nothing is."""
    from jsonschema.exceptions import best_match

    errors = (
        best_match([error]) or error for error in filter(matters, validator.iter_errors(value))
    )
    try:
        return in_short((error.absolute_path, error.message) for error in errors)
    except re.error:
        return ""  # A class's pattern in a dialect that only pydantic reads, and checks.


def would_be_misread(error: "ValidationError") -> bool:
    """Whether pydantic would make a value up: 1.0 from true, or a day in 1970 from "2018"."""
    form = error.schema.get("format") if isinstance(error.schema, dict) else None
    is_timestamp = form in ("date", "date-time", "time") and re.fullmatch(
        r"[-+]?[\d.]+(?:[eE][-+]?\d+)?", str(error.instance).strip()
    )
    is_misread = bool(is_timestamp) or isinstance(error.instance, bool)
    return is_misread or any(map(would_be_misread, error.context or ()))


def in_short(found: Iterable[tuple[Iterable[str | int], str]]) -> str:
    return " ".join(_problem(*problem) for problem in islice(found, _MAX_PROBLEMS))


def with_defaults(value: Any, shape: Schema, root: Schema, *, fill: bool) -> Any:
    """The value with every optional field that is not shown either filled in or left out.

    It is filled in with None where its type allows, else with its default.
    """
    choices = [
        inner
        for choice in variants(shape)
        for inner in variants(
            root["$defs"][choice["$ref"].rpartition("/")[2]] if "$ref" in choice else choice
        )
    ]
    if isinstance(value, WrittenNumber) and is_decimal(shape):
        return value.text
    if isinstance(value, float) and value.is_integer():
        return int(value) if [choice.get("type") for choice in choices] == ["integer"] else value
    value = _as_listed(value, choices)
    if isinstance(value, list):
        items: Schema = next((choice["items"] for choice in choices if "items" in choice), {})
        return [with_defaults(item, items, root, fill=fill) for item in value]
    objects = [choice for choice in choices if choice.get("type") == "object"]
    if value is None and not is_nullable(shape) and shape.get("properties"):
        value = {}  # A required object with none of its fields shown.
    if not isinstance(value, dict) or not objects:
        return value
    shape = max(objects, key=lambda choice: _likeness(value, choice))
    properties, extra = shape.get("properties", {}), shape.get("additionalProperties")
    result = {}
    for name, part in properties.items():
        given, is_required = value.get(name), name in shape.get("required", ())
        if (is_nullable(part) or not is_required) and _stands_for_null(given, part):
            given = None
        if is_required:
            if name in value:
                result[name] = with_defaults(given, part, root, fill=fill)
        elif given is not None and not _is_invalid_default(given, part):
            result[name] = with_defaults(given, part, root, fill=fill)
        elif fill and is_nullable(part) and given is None:
            result[name] = None
        elif fill and "default" in part:
            result[name] = deepcopy(part["default"])
        elif is_nullable(part) and given is None and part.get("default") is not None:
            result[name] = None  # Left out, it would get the default.
    for name in value:
        if name not in properties:
            part = extra if isinstance(extra, dict) else {}
            result[name] = with_defaults(value[name], part, root, fill=fill)
    return result


def _as_listed(value: Any, choices: list[Schema]) -> Any:
    """As its enum spells it, since Claude may change an option's letter case."""
    if not isinstance(value, str):
        return value
    options = (option for choice in choices for option in choice.get("enum", ()))
    alike = {o for o in options if isinstance(o, str) and o.casefold() == value.casefold()}
    return alike.pop() if len(alike) == 1 else value


def _stands_for_null(value: Any, shape: Schema) -> bool:
    """Whether the value is text such as "N/A", and is not one of the field's options."""
    return (
        isinstance(value, str)
        and is_placeholder(value)
        and not any("enum" in choice for choice in variants(shape))
    )


def _is_invalid_default(value: Any, shape: Schema) -> bool:
    """Whether the value is a default that its own field would refuse, such as "" for a date."""
    if value != shape.get("default") or isinstance(value, list | dict):
        return False
    scalars = [choice for choice in variants(shape) if choice.get("type") not in (None, "array")]
    return bool(scalars) and all(problems(validator_for(choice), value) for choice in scalars)


def _likeness(value: dict[str, Any], shape: Schema) -> tuple[bool, int]:
    properties = shape.get("properties", {})
    tags_agree = all(
        _as_listed(value[name], [part]) in part["enum"]
        for name, part in properties.items()
        if "enum" in part and value.get(name) is not None
    )
    has_required = value.keys() >= set(shape.get("required", ()))
    return tags_agree and has_required, -len(value.keys() ^ properties.keys())


def _problem(path: Iterable[str | int], message: str) -> str:
    # The message quotes the value first, and gives the cause last.
    message = message if len(message) <= 200 else f"{message[:80]} ... {message[-110:]}"
    message = message.removesuffix(".")
    place = ".".join(map(str, path))[:80]
    return f"{place}: {message}." if place else f"{message}."


def _dialect(schema: Schema) -> "type[Validator]":
    from jsonschema import Draft202012Validator, validators

    named = {"$schema": str(schema.get("$schema"))}
    return _exact(validators.validator_for(named, default=Draft202012Validator))


@cache
def _exact(dialect: "type[Validator]") -> "type[Validator]":
    """The dialect, but with 19.99 a multiple of 0.01, which it is not in floating point."""
    from jsonschema import ValidationError, validators

    def multiple_of(validator: Any, step: float, value: Any, _: Any) -> "Iterator[ValidationError]":
        if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
            yield ValidationError(f"{value} is not a multiple of {step}")

    return validators.extend(dialect, {"multipleOf": multiple_of})  # type: ignore[no-any-return,no-untyped-call]


@cache
def _formats() -> "FormatChecker":
    from jsonschema import FormatChecker

    # jsonschema skips these without a further package, and a picture seldom shows a time zone.
    checker = FormatChecker()
    checker.checks("date-time", ValueError)(
        lambda text: not isinstance(text, str) or bool(datetime.fromisoformat(text) and ":" in text)
    )
    checker.checks("time", ValueError)(
        lambda text: not isinstance(text, str) or bool(time.fromisoformat(text) and ":" in text)
    )
    return checker
