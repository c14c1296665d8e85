"""OpenAI's strict mode, which guarantees valid JSON but takes only part of JSON Schema."""

from typing import Any

_KEYWORDS = {
    *("type", "title", "description", "enum", "const", "pattern", "format", "anyOf", "$ref"),
    *("properties", "required", "additionalProperties", "$defs", "items", "minItems", "maxItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
_IGNORED = {"default", "examples", "$schema", "$comment"}
_FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
_MAX_DEPTH = 10


class _NotStrictError(Exception):
    pass


def strict_form(schema: dict[str, Any]) -> dict[str, Any] | None:
    """The schema as strict mode needs it, or None where that would change its meaning.

    Objects are closed, and a field that may be missing is required if it may be null instead.
    """
    if schema.get("type") != "object" or "anyOf" in schema:
        return None
    try:
        return _strict(schema, 0)
    except _NotStrictError:
        return None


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
