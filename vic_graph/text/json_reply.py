"""Finding the JSON in a model's reply, and where each of its values is written."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

Span = tuple[int, int]
Keys = tuple[str, ...]
"""The way to a value: an object's key or a list's index for each level."""

_MAX_DEPTH = 200
# Prose has brackets too, so what follows one must look like JSON.
_OPENING = re.compile(r'\{\s*+(?:["}]|\Z)|\[\s*+(?:["{\[\]]|-?\d[\d.]*+\s*+[,\]]|true|false|null)')
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}\[\]:,]|[^\s"{}\[\]:,]+', re.DOTALL)
_TRAILING_COMMA = re.compile(r",(?=\s*+[}\]])")


@dataclass
class FoundJson:
    start: int
    end: int
    value: Any = None
    """Of broken JSON, as much as can be read."""
    problem: str = ""
    """What is broken, in words for the model."""
    spans: dict[Keys, list[Span]] = field(default_factory=dict)
    """A value's characters, a list's commas and last bracket, an object's last brace."""
    key_spans: dict[Keys, Span] = field(default_factory=dict)
    """The characters of the last key."""


def find_json(text: str) -> Any:
    """The JSON object or list in a reply: bare, fenced or among prose. None if it is broken.

    Of several it is the last, since drafts and examples come before the answer. A list without
    text in it, such as a footnote's [1], counts only where there is nothing else.
    """
    candidates = reversed(list(scan_json(text)))
    found = max(candidates, key=lambda each: '"' in text[each.start : each.end], default=None)
    return found.value if found and not found.problem else None


def scan_json(
    text: str, *, lists: bool = True, parse_float: Callable[[str], Any] = float
) -> Iterator[FoundJson]:
    """Each outermost object or list, broken ones too. Without `lists`, each outermost object."""
    position = 0
    while opening := _OPENING.search(text, position):
        if opening[0].startswith("[") and not lists:
            position = opening.start() + 1
            continue
        found = _scan(text, opening.start())
        written, position = text[found.start : found.end], found.end
        try:
            found.value = json.loads(written, strict=False, parse_float=parse_float)
        except (ValueError, RecursionError) as error:
            found.problem = f"The reply is not valid JSON: {error!s:.100}."
            if () not in found.spans:
                found.problem = "The JSON object stops before its end."
            with suppress(ValueError):
                found.value = from_json(_TRAILING_COMMA.sub("", written), allow_partial=True)
        yield found


def _scan(text: str, start: int) -> FoundJson:
    """The spans of the object or list that opens at `start`, and where it ends."""
    found = FoundJson(start, len(text))
    keys: list[str | int] = []  # The key or the index that each open bracket has reached.

    def note(place: Sequence[str | int], span: Span) -> None:
        found.spans.setdefault(tuple(map(str, place)), []).append(span)

    previous, previous_span = "", (start, start)
    for token in _TOKEN.finditer(text, start):
        mark = token[0]
        # An opening quote shares its token with the spacing, which is a matter of style.
        span = token.start() + mark.startswith('"'), token.end()
        if mark in ("{", "["):
            keys.append("" if mark == "{" else 0)
            if len(keys) > _MAX_DEPTH:
                break
        elif mark in ("}", "]"):
            keys.pop()
            note(keys, span)
            if not keys:
                found.end = token.end()
                break
        elif mark == "," and isinstance(keys[-1], int):
            keys[-1] += 1
            note(keys[:-1], span)
        elif mark == ":":
            keys[-1] = _key(previous)
            found.key_spans[tuple(map(str, keys))] = previous_span
        elif mark != "," and (previous == ":" or isinstance(keys[-1], int)):
            note(keys, span)
        previous, previous_span = mark, span
    return found


def _key(token: str) -> str:
    try:
        return str(json.loads(token, strict=False))
    except ValueError:
        return token
