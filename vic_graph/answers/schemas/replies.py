"""Finding the JSON object in a model's reply, and where each of its values is written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from vic_graph.answers.schemas.fields import path_of
from vic_graph.answers.schemas.shapes import Schema, without_null
from vic_graph.answers.schemas.validation import WrittenNumber
from vic_graph.errors import VicModelError
from vic_graph.text.json_reply import Span, scan_json

_NEXT_IN_LIST = re.compile(r"\s*+,\s*+\{")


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
    is_listed = False
    for found in scan_json(text, lists=False, parse_float=WrittenNumber):
        is_listed = is_listed or bool(_NEXT_IN_LIST.match(text, found.end))
        yield FoundObject(
            found.value or {},
            {path_of(keys): spans for keys, spans in found.spans.items()},
            {path_of(keys): span for keys, span in found.key_spans.items()},
            "The reply must be one JSON object, not a list of them."
            if is_listed
            else found.problem,
        )
