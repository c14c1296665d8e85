"""The fields of a schema, and their values in an object."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from vic_graph.answers.schemas.shapes import NULL, Schema, is_nullable, variants, without_null

_TYPE_NAMES = {"string": "text", "integer": "whole number", "boolean": "yes or no"}
_MAX_VALUES_SHOWN = 30


@dataclass(frozen=True)
class SchemaField:
    """One leaf of a schema. A list is one field, whatever its items."""

    path: str
    """Dotted, as in "vendor.name". A backslash escapes a dot inside a name."""
    label: str
    description: str
    schema: Schema
    """The type of a value that is shown, so without null."""
    omissible: tuple[str, ...] = ()
    """The paths, of the field and the objects above it, that may be None or absent."""

    @property
    def optional(self) -> bool:
        return bool(self.omissible)

    @property
    def words(self) -> str:
        """Those that its printed label may have."""
        return f"{self.label}\n{self.description}"

    @property
    def summary(self) -> str:
        """One line for a planner's prompt."""
        kind = _type_in_words(self.schema) + (", optional" if self.optional else "")
        return f"{self.label} ({kind})" + (f": {self.description}" if self.description else "")


def fields_of(
    shape: Schema, keys: tuple[str, ...] = (), omissible: tuple[str, ...] = ()
) -> Iterator[SchemaField]:
    for name, part in shape["properties"].items():
        here, shown = (*keys, name), without_null(part)
        path = path_of(here)
        may_lack = is_nullable(part) or name not in shape.get("required", ())
        lacking = (*omissible, path) if may_lack else omissible
        if shown.get("type") == "object" and shown.get("properties"):
            yield from fields_of(shown, here, lacking)
        else:
            description = " ".join(shown.get("description", "").split())
            yield SchemaField(path, " ".join(map(in_words, here)), description, shown, lacking)


def shapes_along(shape: Schema, path: str) -> list[Schema]:
    """Of each part on the way to this one: its shape as declared, and without null."""
    shapes = []
    for key in keys_of(path):
        marked = shape.get("items") or shape.get("properties", {}).get(key, {})
        shape = without_null(marked)
        shapes += [marked, shape]
    return shapes


def narrowed(shape: Schema, paths: Collection[str], keys: tuple[str, ...] = ()) -> Schema:
    """An object's shape with only those fields, and without rules that tie it to the others."""
    kept = {}
    for name, part in shape["properties"].items():
        here, shown = (*keys, name), without_null(part)
        if path_of(here) in paths:
            kept[name] = part
        elif shown.get("properties") and (inner := narrowed(shown, paths, here))["properties"]:
            kept[name] = {"anyOf": [inner, NULL]} if is_nullable(part) else inner
    return {
        **{key: shape[key] for key in ("title", "description", "type", "$defs") if key in shape},
        "properties": kept,
        "required": [name for name in shape.get("required", ()) if name in kept],
    }


def path_of(keys: Iterable[str]) -> str:
    # A dot that cannot be taken for a separator, as in "Invoice No.", stays as it is.
    return ".".join(re.sub(r"\\|\.(?=\.*[^\s.])|^[\s.]", r"\\\g<0>", key) for key in keys)


def value_at(value: Any, path: str) -> Any:
    """A field's value, or None if it or an object above it is absent."""
    for key in keys_of(path):
        if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            value = value.get(key) if isinstance(value, Mapping) else None
    return value


def with_values(base: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with those paths replaced. An object that is left with no value becomes None."""
    result = deepcopy(dict(base))
    for path, value in values.items():
        _put(result, keys_of(path), deepcopy(value))
    return result


def _put(parent: dict[str, Any], keys: list[str], value: Any) -> None:
    key, *rest = keys
    if rest:
        child = parent.get(key) or {}
        _put(child, rest, value)
        value = child if any(inner is not None for inner in child.values()) else None
    parent[key] = value


def keys_of(path: str) -> list[str]:
    escaped = re.findall(r"(?:\\.|\.(?![^\s.])|[^.\\])+", path, re.DOTALL)
    return [re.sub(r"(?s)\\(.)", r"\1", key) for key in escaped] or [""]


def in_words(name: str) -> str:
    words = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[_-]", " ", name).split()
    return " ".join(word if word.isupper() else word.lower() for word in words) or name


def _type_in_words(shape: Schema) -> str:
    if "anyOf" in shape:
        return " or ".join(dict.fromkeys(map(_type_in_words, variants(shape))))
    if values := shape.get("enum"):
        shown = [json.dumps(value, ensure_ascii=False) for value in values[:_MAX_VALUES_SHOWN]]
        more = len(values) - len(shown)
        return f"one of {', '.join(shown)}" + (f" and {more} more" if more else "")
    kind: str = shape.get("type", "object" if "$ref" in shape else "any value")
    if kind == "array":
        return f"list of {_type_in_words(shape.get('items', {}))}"
    if kind == "object" and shape.get("properties"):
        return "entries with " + "; ".join(field.summary for field in fields_of(shape))
    return str(shape.get("format") or _TYPE_NAMES.get(kind, kind))
