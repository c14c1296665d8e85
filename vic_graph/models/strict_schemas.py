"""The parts of JSON Schema that OpenAI's strict mode and Claude's structured output take."""

from collections.abc import Iterator
from typing import Any

_CONSTRAINTS = {
    *("minLength", "maxLength", "pattern", "format", "minItems", "maxItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
_KEYWORDS = {
    *("type", "title", "description", "enum", "const", "anyOf", "$ref"),
    *("properties", "required", "additionalProperties", "$defs", "items", *_CONSTRAINTS),
}
_IGNORED = {"default", "examples", "$schema", "$comment"}
_FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
_MAX_DEPTH = 10
_MAX_PROPERTIES, _MAX_ENUM_VALUES, _MAX_CHARACTERS = 5000, 1000, 120_000
_LONG_ENUM, _MAX_LONG_ENUM_CHARACTERS = 250, 15_000
_CLAUDE_MAX_UNIONS, _CLAUDE_MAX_OPTIONAL = 16, 24


class _NotStrictError(Exception):
    pass


def strict_form(schema: dict[str, Any], *, constraints: bool = True) -> dict[str, Any] | None:
    """The schema as strict mode needs it, or None where that would change its meaning.

    Objects are closed, and a field that may be missing is required if it may be null instead.
    `constraints` says whether the model takes bounds, patterns and formats.
    """
    if schema.get("type") != "object" or "anyOf" in schema:
        return None
    try:
        strict = _strict(schema, 0)
    except _NotStrictError:
        return None
    parts = list(_parts(strict))
    is_taken = constraints or not any(_CONSTRAINTS & part.keys() for part in parts)
    return strict if is_taken and _is_within_limits(parts) else None


def suits_claude(schema: dict[str, Any]) -> bool:
    """Claude fills a map with `{}`, and refuses recursion, untyped values and many unions."""
    parts = list(_parts(schema))
    unions = sum("anyOf" in part or len(_types(part)) > 1 for part in parts)
    optional = sum(len(p.get("properties", {}).keys() - set(p.get("required", ()))) for p in parts)
    return (
        unions <= _CLAUDE_MAX_UNIONS
        and optional <= _CLAUDE_MAX_OPTIONAL
        and all(_types(part) or "anyOf" in part for part in parts)
        and all(part.get("properties") for part in parts if "object" in _types(part))
        and not any(isinstance(v, dict | list) for part in parts for v in part.get("enum", ()))
    )


def _parts(schema: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield schema
    named = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    items = [schema["items"]] if "items" in schema else []
    for part in [*named, *items, *schema.get("anyOf", ())]:
        yield from _parts(part)


def _is_within_limits(parts: list[dict[str, Any]]) -> bool:
    def characters(values: list[Any]) -> int:
        return sum(len(str(value)) for value in values)

    properties = [name for part in parts for name in part.get("properties", ())]
    definitions = [name for part in parts for name in part.get("$defs", ())]
    constants = [part["const"] for part in parts if "const" in part]
    enums = [part.get("enum", []) for part in parts]
    return (
        len(properties) <= _MAX_PROPERTIES
        and sum(map(len, enums)) <= _MAX_ENUM_VALUES
        and sum(map(characters, [properties, definitions, constants, *enums])) <= _MAX_CHARACTERS
        and all(len(e) <= _LONG_ENUM or characters(e) <= _MAX_LONG_ENUM_CHARACTERS for e in enums)
    )


def _strict(schema: object, depth: int) -> dict[str, Any]:
    if not isinstance(schema, dict) or depth > _MAX_DEPTH:
        raise _NotStrictError
    strict = {key: value for key, value in schema.items() if key not in _IGNORED}
    types = _types(strict)
    if (
        not strict.keys() <= _KEYWORDS
        or not (types or "anyOf" in strict or "$ref" in strict)
        or ("$ref" in strict and (len(strict) > 1 or not strict["$ref"].startswith("#/$defs/")))
        or strict.get("format", "date") not in _FORMATS
    ):
        raise _NotStrictError
    if "array" in types:
        strict["items"] = _strict(strict.get("items"), depth + 1)
    if "anyOf" in strict:
        strict["anyOf"] = [_strict(option, depth) for option in strict["anyOf"]]
    for key in strict.keys() & {"properties", "$defs"}:
        strict[key] = {name: _strict(part, depth + 1) for name, part in strict[key].items()}
    if "object" in types:
        fields = strict.get("properties", {})
        optional = fields.keys() ^ set(strict.get("required", ()))
        if (
            not fields
            or strict.get("additionalProperties", False) is not False
            or not all(_may_be_null(fields.get(name, {})) for name in optional)
        ):
            raise _NotStrictError
        strict |= {"required": list(fields), "additionalProperties": False}
    return strict


def _types(schema: dict[str, Any]) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else list(types)


def _may_be_null(schema: dict[str, Any]) -> bool:
    if None not in schema.get("enum", [None]):
        return False
    return "null" in _types(schema) or any(map(_may_be_null, schema.get("anyOf", ())))
