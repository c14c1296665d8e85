"""A JSON Schema in one simple form, its shape, and that shape as providers take it.

In a shape, references are inlined unless recursive, `allOf` is merged, `const` is an `enum`, and
every choice of types is one flat `anyOf`. It guides prompts; the user's own schema validates.
"""

import re
from collections.abc import Callable
from functools import reduce
from typing import Any
from urllib.parse import unquote

from vic_graph.errors import VicInputError

Schema = dict[str, Any]

MAX_PARTS = 10_000
MAX_DEPTH = 40
NULL: Schema = {"type": "null"}

_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array"}
_NOTES = ("title", "description", "default")
_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_NESTED = (
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
)
_SENT_BY_TYPE = {
    "string": ("minLength", "maxLength"),
    "array": ("minItems", "maxItems"),
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    "integer": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
}
_SENT_FORMATS = ("date", "duration", "email", "uuid")
# JSON Schema's formats for these demand a time zone, so a model that is held to them invents one.
_DESCRIBED_FORMATS = {
    "date-time": "Written as YYYY-MM-DDTHH:MM:SS. Add a time zone only if one is shown.",
    "time": "Written as HH:MM:SS. Add a time zone only if one is shown.",
}
# llama.cpp refuses a grammar that repeats a rule thousands of times.
_MAX_SENT_LENGTH = 1000


def self_contained(root: Schema) -> Schema:
    """A copy whose references all point into itself, whatever address it claims to have."""

    def visit(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        for keyword in {"$ref", "$dynamicRef", "$recursiveRef"} & node.keys():
            _target(root, node[keyword])
        kept = {k: v for k, v in node.items() if k not in ("$id", "id", "$schema")}
        return _map_parts(kept, visit)

    return dict(visit(root))


def shape_of(root: Schema) -> Schema:
    """The schema's shape, with its recursive definitions under `$defs`."""
    recursive: list[str] = []
    parts = 0

    def visit(node: Any, inside: dict[str, int], depth: int) -> Schema:
        nonlocal parts
        parts += 1
        if parts > MAX_PARTS or depth > MAX_DEPTH:
            raise VicInputError(
                f"The response schema is too large: with references written out, it may have "
                f"{MAX_PARTS:,} parts and {MAX_DEPTH} levels."
            )
        if not isinstance(node, dict):
            return {}
        own = {k: v for k, v in node.items() if k not in (*_BY_NAME, *_NESTED, "$ref")}
        if "const" in own:
            own["enum"] = [own.pop("const")]
        for bound in ("minimum", "maximum"):
            # Draft 4 and OpenAPI 3.0 have a flag here, where later drafts have the number.
            exclusive = f"exclusive{bound.title()}"
            if isinstance(own.get(exclusive), bool) and own.pop(exclusive) and bound in own:
                own[exclusive] = own.pop(bound)
        if "properties" in node:
            own["properties"] = {
                name: visit(part, inside, depth + 1)
                for name, part in node["properties"].items()
                if part is not False
            }
        if "items" in node or "prefixItems" in node:
            items = node.get("prefixItems") or node.get("items")
            items = {"anyOf": items} if isinstance(items, list) else items
            own["items"] = visit(items, inside, depth + 1)
        if extra := node.get("additionalProperties"):
            own["additionalProperties"] = visit(extra, inside, depth + 1) or True
        bases = [visit(part, inside, depth) for part in node.get("allOf", ())]
        if (ref := node.get("$ref")) in inside:
            if inside[ref] == depth:
                raise VicInputError(f"In the response schema, {ref!r} is defined as itself.")
            if ref not in recursive:
                recursive.append(ref)
            return {"$ref": f"#/$defs/Part{recursive.index(ref) + 1}"}
        if ref:
            bases.append(visit(_target(root, ref), {**inside, ref: depth}, depth))
        own = reduce(_merged, [*bases, own])
        listed = node.get("anyOf") or node.get("oneOf") or ()
        choices = [visit(part, inside, depth) for part in listed]
        # Beside properties, a choice only says which of them go together.
        return _flattened(own if "properties" in own or not choices else {**own, "anyOf": choices})

    shape = visit(root, {"#": 0}, 0)
    definitions = {
        f"Part{number}": visit(_target(root, ref), {ref: 0}, 0)
        for number, ref in enumerate(recursive, 1)  # which grows as they are visited
    }
    return {**shape, "$defs": definitions} if definitions else shape


def variants(shape: Schema) -> list[Schema]:
    """The types that a value may have, other than null."""
    return [choice for choice in shape.get("anyOf", [shape]) if choice.get("type") != "null"]


def is_nullable(shape: Schema) -> bool:
    return any(
        choice.get("type", "null") == "null" and "$ref" not in choice
        for choice in shape.get("anyOf", [shape])
    )


def without_null(shape: Schema) -> Schema:
    return _one_of(variants(shape) or [NULL], shape)


def property_names(shape: Schema) -> set[str]:
    """The keys that the shape names, at any depth."""
    parts = [*shape.get("anyOf", ()), shape.get("items"), shape.get("additionalProperties")]
    parts += [part for keyword in _BY_NAME for part in shape.get(keyword, {}).values()]
    inner = (property_names(part) for part in parts if isinstance(part, dict))
    return set(shape.get("properties", ())).union(*inner)


def for_provider(shape: Schema) -> Schema:
    """The shape in the keywords that OpenAI's strict mode, Gemini and llama.cpp all take."""
    title = re.sub(r"[^a-zA-Z0-9_-]+", "_", shape.get("title", "")).strip("_")[:64]
    sent = {"title": title or "Response", **_sent(shape)}
    if "$defs" in shape:
        sent["$defs"] = {name: _sent(part) for name, part in shape["$defs"].items()}
    return sent


def _sent(shape: Schema, *, or_null: bool = False) -> Schema:
    sent: Schema = {
        key: shape[key] for key in ("$ref", "type", "enum", "description") if key in shape
    }
    if "anyOf" in shape or (or_null and not is_nullable(shape)):
        choices = [_sent(_without_notes(choice)) for choice in variants(shape)]
        nulls = [dict(NULL)] if or_null or is_nullable(shape) else []
        return _one_of(choices + nulls, sent)
    kind = shape.get("type", "")
    for key in _SENT_BY_TYPE.get(kind, ()):
        too_long = kind in ("string", "array") and shape.get(key, 0) > _MAX_SENT_LENGTH
        if type(shape.get(key)) in (int, float) and not too_long:
            sent[key] = shape[key]
    if kind == "string" and shape.get("format") in _SENT_FORMATS:
        sent["format"] = shape["format"]
    if kind == "string" and (form := _DESCRIBED_FORMATS.get(shape.get("format", ""))):
        sent["description"] = f"{sent.get('description', '')} {form}".strip()
    if kind == "string" and "pattern" in shape:
        # Each provider knows another dialect of regular expressions, and refuses the rest.
        sent["description"] = f"{sent.get('description', '')} Matches {shape['pattern']}".strip()
    if kind == "array":
        sent["items"] = _sent(shape.get("items", {}))
    if kind == "object" and shape.get("properties"):
        sent["properties"] = {
            name: _sent(part, or_null=name not in shape.get("required", ()))
            for name, part in shape["properties"].items()
        }
        sent |= {"required": list(shape["properties"]), "additionalProperties": False}
    elif kind == "object":
        extra = shape.get("additionalProperties", True)
        sent["additionalProperties"] = extra is True or _sent(extra)
    return sent


def _target(root: Schema, ref: Any) -> Any:
    if not isinstance(ref, str) or not (ref == "#" or ref.startswith("#/")):
        raise VicInputError(
            f"The response schema refers to {ref!r:.80}. Only its own parts can be used, "
            "as in '#/$defs/Item'."
        )
    node: Any = root
    try:
        for step in unquote(ref).split("/")[1:]:
            step = step.replace("~1", "/").replace("~0", "~")
            node = node[int(step) if isinstance(node, list) else step]
    except (LookupError, TypeError, ValueError):
        node = None
    if not isinstance(node, dict | bool):
        raise VicInputError(f"The response schema refers to {ref!r:.80}, which it does not define.")
    return node


def _map_parts(node: Schema, change: Callable[[Any], Any]) -> Schema:
    changed = dict(node)
    for key, part in node.items():
        if key in (*_BY_NAME, "dependencies") and isinstance(part, dict):
            changed[key] = {name: change(inner) for name, inner in part.items()}
        elif key in _NESTED:
            changed[key] = list(map(change, part)) if isinstance(part, list) else change(part)
    return changed


def _merged(base: Schema, over: Schema) -> Schema:
    merged = base | over
    if "properties" in base and "properties" in over:
        first, second = base["properties"], over["properties"]
        merged["properties"] = {
            name: _merged(first.get(name, {}), second.get(name, {})) for name in first | second
        }
    if "required" in base and "required" in over:
        merged["required"] = list(dict.fromkeys([*base["required"], *over["required"]]))
    return merged


def _flattened(node: Schema) -> Schema:
    shared = {k: v for k, v in _without_notes(node).items() if k != "anyOf"}
    if "anyOf" in node:
        choices = [
            inner if inner.keys() == {"$ref"} else _flattened(_merged(shared, inner))
            for choice in node["anyOf"]
            for inner in choice.get("anyOf", [choice])
        ]
        choices = [inner for choice in choices for inner in choice.get("anyOf", [choice])]
        named = [choice for choice in choices if choice != NULL]
        if len(named) < 2 or not all("enum" in choice for choice in named):
            return _one_of(choices, node)
        shared = {"enum": [value for c in choices for value in c.get("enum", [None])]}
    if "enum" in shared:
        by_type: dict[str, list[Any]] = {}
        for value in shared["enum"]:
            kind = "null" if value is None else _TYPES.get(type(value), "object")
            by_type.setdefault(kind, []).append(value)
        if not by_type:
            raise VicInputError("The response schema has an enum with no values.")
        choices = [{**shared, "type": kind, "enum": values} for kind, values in by_type.items()]
    else:
        implied = "object" if "properties" in node else "array" if "items" in node else []
        kinds = node.get("type", implied)
        choices = [{**shared, "type": k} for k in ([kinds] if isinstance(kinds, str) else kinds)]
    return _one_of([NULL if c["type"] == "null" else c for c in choices] or [shared], node)


def _one_of(choices: list[Schema], described: Schema) -> Schema:
    choices = list({repr(choice): choice for choice in choices}.values())
    notes = {key: described[key] for key in _NOTES if key in described}
    return {**choices[0], **notes} if len(choices) == 1 else {"anyOf": choices, **notes}


def _without_notes(shape: Schema) -> Schema:
    return {key: value for key, value in shape.items() if key not in _NOTES}
