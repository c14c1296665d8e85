"""Finding the JSON object in a model's reply."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from vic_graph.answers.schemas.shapes import Schema
from vic_graph.errors import VicModelError

Span = tuple[int, int]

_OPENING = re.compile(r'\{\s*+(?:["}]|\Z)')
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}\[\]:,]|[^\s"{}\[\]:,]+', re.DOTALL)
_NEXT_IN_LIST = re.compile(r"\s*+,\s*+\{")


class InvalidReply(VicModelError):
    """A reply does not fit the schema. The message can be shown to the model for a repair."""


class FoundObject(NamedTuple):
    start: int
    end: int | None
    """None if the text stops inside the object."""
    members: dict[str, Span]


def find_object(text: str, shape: Schema) -> FoundObject:
    """The last object with the schema's keys: drafts and examples come before the answer."""
    required, known = set(shape.get("required", ())), shape["properties"].keys()

    def fit(found: FoundObject) -> tuple[bool, bool, int]:
        has_known = bool(known & found.members.keys())
        # An answer that was cut off must not give way to its draft.
        whole = required <= found.members.keys() or (has_known and found.end is None)
        return whole, has_known, found.start

    best = max(_objects(text), key=fit, default=None)
    if best is None:
        raise InvalidReply("The reply has no JSON object with keys in double quotes.")
    if best.end is None:
        raise InvalidReply("The JSON object stops before its end.")
    if best.members and not known & best.members.keys():
        raise InvalidReply(f"The JSON object must have the keys {', '.join(known):.300}.")
    return best


def parsed(text: str, found: FoundObject) -> Any:
    try:
        return json.loads(text[found.start : found.end], strict=False)
    except (ValueError, RecursionError) as error:
        raise InvalidReply(f"The reply is not valid JSON: {error!s:.100}.") from error


def object_at(text: str, start: int) -> FoundObject:
    """Where the object that opens at `start` ends, and where each of its values lies."""
    members: dict[str, Span] = {}
    depth, key, previous, value_start = 0, None, "", start
    for token in _TOKEN.finditer(text, start):
        mark = token[0]
        if depth == 1 and mark == ":":
            key = _key(previous)
        elif depth == 1 and mark in (",", "}"):
            key = None
        elif key is not None:
            value_start = token.start() if depth == 1 and previous == ":" else value_start
            members[key] = (value_start, token.end())
        depth += (mark in ("{", "[")) - (mark in ("}", "]"))
        if depth == 0:
            return FoundObject(start, token.end(), members)
        previous = mark
    return FoundObject(start, None, members)


def _objects(text: str) -> Iterator[FoundObject]:
    position = _end_of_thinking(text)
    while opening := _OPENING.search(text, position):
        found = object_at(text, opening.start())
        position = found.end or len(text)
        if _NEXT_IN_LIST.match(text, position):
            raise InvalidReply("The reply must be one JSON object, not a list of them.")
        yield found


def _end_of_thinking(text: str) -> int:
    thinking, closed, _ = text.partition("</think>")
    if not closed:
        return len(text) if text.lstrip().startswith("<think>") else 0
    # Inside a whole object, the tag is text from the picture.
    if opening := _OPENING.search(thinking):
        with suppress(ValueError, RecursionError):
            if json.JSONDecoder(strict=False).raw_decode(text, opening.start())[1] > len(thinking):
                return 0
    return len(thinking + closed)


def _key(token: str) -> str:
    try:
        return str(json.loads(token, strict=False))
    except ValueError:
        return token
