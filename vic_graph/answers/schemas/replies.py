"""Finding the JSON object in a model's reply, and where each of its values is written."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from vic_graph.answers.schemas.fields import path_of
from vic_graph.answers.schemas.shapes import MAX_DEPTH, Schema, without_null
from vic_graph.answers.schemas.validation import WrittenNumber
from vic_graph.answers.spans import Span
from vic_graph.errors import VicModelError

_OBJECT_START = re.compile(r'\{\s*+(?:["}]|\Z)')
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}\[\]:,]|[^\s"{}\[\]:,]+', re.DOTALL)
_NEXT_IN_LIST = re.compile(r"\s*+,\s*+\{")
_TRAILING_COMMA = re.compile(r",(?=\s*+[}\]])")


class InvalidReply(VicModelError):
    """A reply does not fit the schema. The message can be shown to the model for a repair."""


class RuleFailed(InvalidReply):
    """An object of the right form, which only the user's own validators refuse."""

    def __init__(self, message: str, paths: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.paths = paths
        """What they refused. The whole object's path is empty."""


@dataclass
class FoundObject:
    value: dict[str, Any] = field(default_factory=dict)
    """Of broken JSON, as much as can be read."""
    spans: dict[str, list[Span]] = field(default_factory=dict)
    """By path: a value's characters, a list's commas and last bracket, an object's last brace."""
    key_spans: dict[str, Span] = field(default_factory=dict)
    """By path: the characters of its last key."""
    problem: str = ""
    has_rival: bool = False
    """Whether the reply has a key twice, or another object with the schema's keys."""


def find_object(text: str, shape: Schema) -> FoundObject:
    """The last object with the schema's keys: drafts and examples come before the answer."""
    required, known = set(shape.get("required", ())), shape["properties"].keys()
    objects = list(_objects(text))

    def fit(found: FoundObject) -> tuple[bool, bool]:
        has_known = bool(known & found.value.keys())
        # An answer that was cut off must not give way to its draft.
        return required <= found.value.keys() or (has_known and bool(found.problem)), has_known

    if not objects:
        return FoundObject(problem="The reply has no JSON object with keys in double quotes.")
    best = max(reversed(objects), key=fit)
    if best.value and not known & best.value.keys():
        best.problem = f"The JSON object must have the keys {', '.join(known):.300}."
    best.has_rival = any(known & o.value.keys() and o.value != best.value for o in objects)
    best.has_rival |= any(len(best.spans.get(path_of([key]), ())) > 1 for key in _scalars(best))
    best.problem = next(_misspellings(best.value, shape), best.problem)
    return best


def _misspellings(value: Any, shape: Schema) -> Iterator[str]:
    """Validation would pass over such a key, and so lose its value."""
    shape = without_null(shape)
    if isinstance(value, list) and "items" in shape:
        for item in value:
            yield from _misspellings(item, shape["items"])
    elif isinstance(value, dict) and (known := shape.get("properties")):
        missing = {_letters(key): key for key in known if key not in value}
        for key, part in value.items():
            if key in known:
                yield from _misspellings(part, known[key])
            elif meant := missing.get(_letters(key)):
                yield f"The key {key!r} must be spelled {meant!r}."


def _letters(key: str) -> str:
    return "".join(filter(str.isalnum, key.casefold()))


def _scalars(found: FoundObject) -> list[str]:
    return [key for key, value in found.value.items() if not isinstance(value, list)]


def _objects(text: str) -> Iterator[FoundObject]:
    end, is_listed = 0, False
    while start := _OBJECT_START.search(text, end):
        found, end = _scan(text, start.start())
        written = text[start.start() : end]
        try:
            found.value = json.loads(written, strict=False, parse_float=WrittenNumber)
        except (ValueError, RecursionError) as error:
            found.problem = f"The reply is not valid JSON: {error!s:.100}."
            if "" not in found.spans:
                found.problem = "The JSON object stops before its end."
            with suppress(ValueError):
                found.value = from_json(_TRAILING_COMMA.sub("", written), allow_partial=True)
        if is_listed := is_listed or bool(_NEXT_IN_LIST.match(text, end)):
            found.problem = "The reply must be one JSON object, not a list of them."
        yield found


def _scan(text: str, start: int) -> tuple[FoundObject, int]:
    """The spans of the object that opens at `start`, and where it ends."""
    found = FoundObject()
    keys: list[str | int] = []  # The key or the index that each open bracket has reached.

    def note(place: Sequence[str | int], span: Span) -> None:
        found.spans.setdefault(path_of(map(str, place)), []).append(span)

    previous, previous_span = "", (start, start)
    for token in _TOKEN.finditer(text, start):
        mark = token[0]
        # An opening quote shares its token with the spacing, which is a matter of style.
        span = token.start() + mark.startswith('"'), token.end()
        if mark in ("{", "["):
            keys.append("" if mark == "{" else 0)
            if len(keys) > 5 * MAX_DEPTH:
                break
        elif mark in ("}", "]"):
            keys.pop()
            note(keys, span)
            if not keys:
                return found, token.end()
        elif mark == "," and isinstance(keys[-1], int):
            keys[-1] += 1
            note(keys[:-1], span)
        elif mark == ":":
            keys[-1] = _key(previous)
            found.key_spans[path_of(map(str, keys))] = previous_span
        elif mark != "," and (previous == ":" or isinstance(keys[-1], int)):
            note(keys, span)
        previous, previous_span = mark, span
    return found, len(text)


def _key(token: str) -> str:
    try:
        return str(json.loads(token, strict=False))
    except ValueError:
        return token
