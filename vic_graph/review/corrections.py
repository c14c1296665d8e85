"""Applying a person's changes to an object. A change is a new value under its path."""

import json
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

from vic_graph.answers.answer import Answer
from vic_graph.answers.schemas import InvalidReply, ResponseSchema, RuleFailed
from vic_graph.answers.schemas.fields import keys_of, path_of
from vic_graph.answers.schemas.shapes import Schema, is_nullable, variants

Changes = Mapping[str, Any]


def edits(shown: Mapping[str, Any], args: Mapping[str, Any], schema: ResponseSchema) -> Changes:
    """The changes in a form whose `args` are the object's top-level fields."""
    shapes = schema.shape["properties"]
    typed = {name: _typed(new, shown.get(name), shapes.get(name, {})) for name, new in args.items()}
    return {path_of([name]): new for name, new in typed.items() if new != shown.get(name)}


def corrected(value: Any, changes: Changes, schema: ResponseSchema) -> dict[str, Any]:
    """The valid object with these changes. Raises `InvalidReply`."""
    changed = with_changes(value, changes, schema)
    try:
        return schema.validate(changed)
    except InvalidReply:
        raise
    except Exception as error:  # The user's validator crashed on it, as with a KeyError.
        raise InvalidReply(f"The validator raised {type(error).__name__}: {error}") from error


def fault_of(
    value: Any, schema: ResponseSchema, changes: Changes | None = None
) -> InvalidReply | None:
    try:
        corrected(value, changes or {}, schema)
    except InvalidReply as error:
        return error
    return None


def worth_keeping(value: Any, changes: Changes, schema: ResponseSchema) -> dict[str, Any]:
    """Of changes that were refused together, the good ones, and a new list with a bad row.

    The error names that row, so the next correction must reach it, and not an old one.
    """
    lists = {
        path: new
        for path, new in changes.items()
        if isinstance(new, list)
        and str(fault_of(value, schema, {path: new})).startswith(f"{path}.")
    }
    return _good_part(value, changes, schema) | lists


def _good_part(value: Any, changes: Changes, schema: ResponseSchema) -> dict[str, Any]:
    """Those that leave the object no worse."""
    # A rule may need several at once, so only a fault of their own leaves them out at first.
    well_formed = {
        path: new
        for path, new in changes.items()
        if isinstance(fault_of(value, schema, {path: new}), RuleFailed | None)
    }
    fault = fault_of(value, schema, well_formed)
    if not fault or (isinstance(fault, RuleFailed) and fault_of(value, schema)):
        return well_formed
    kept: dict[str, Any] = {}
    for path, new in well_formed.items():
        if not fault_of(value, schema, kept | {path: new}):
            kept[path] = new
    return kept


def with_changes(value: Any, changes: Changes, schema: ResponseSchema) -> Any:
    """A copy with these changes, not yet validated. Raises `InvalidReply` for an unknown path."""
    paths = [path for path, _ in Answer.of(value, schema.shape).walk() if path]
    changed = deepcopy(value)
    for path, new in changes.items():
        if not any(each == path or each.startswith(f"{path}.") for each in paths):
            raise InvalidReply(f"There is no field {path!r}. Choose from: {', '.join(paths):.500}.")
        _put(changed, keys_of(path), deepcopy(new))
    return changed


def approved(new: Answer, old: Answer | None) -> Answer:
    """`new`, with the sources of the parts of `old` that it leaves as they were."""
    if old is None:
        return new
    fields = {path: approved(part, old.fields.get(path)) for path, part in new.fields.items()}
    items = [approved(*pair) for pair in zip(new.items, _rows_before(new, old), strict=True)]
    sources = old.sources if old.value == new.value else ()
    return replace(new, sources=sources, fields=fields, items=items)


def _rows_before(new: Answer, old: Answer) -> list[Answer | None]:
    """For each row, the old one that it was: left in place, moved, or else edited in place."""
    now = [[leaf.value for _, leaf in row.leaves()] for row in new.items]
    unused = {n: [leaf.value for _, leaf in row.leaves()] for n, row in enumerate(old.items)}
    was = {n: n for n, values in enumerate(now) if unused.get(n) == values}
    unused = {n: values for n, values in unused.items() if n not in was}
    for n, values in enumerate(now):
        same = (place for place in unused if unused[place] == values)
        if n not in was and (place := next(same, None)) is not None:
            was[n] = place
            del unused[place]
    if len(new.items) == len(old.items):
        was = {n: n for n in unused} | was
    return [old.items[was[n]] if n in was else None for n in range(len(now))]


def _typed(new: Any, shown: Any, shape: Schema) -> Any:
    """A form gives back each value as text, and a list or an object as its JSON."""
    if not isinstance(new, str) or new == shown:
        return new
    if new.strip() in ("", "null") and (shown is None or is_nullable(shape)):
        return None
    try:
        parsed = json.loads(new)
    except (ValueError, RecursionError):
        return new  # If the field takes no text, the schema will say so.
    takes_text = isinstance(shown, str) or any(c.get("type") == "string" for c in variants(shape))
    return new if takes_text and parsed != shown else parsed


def _put(parent: Any, keys: list[str], value: Any) -> None:
    try:
        for depth, name in enumerate(keys, 1):
            key = int(name) if isinstance(parent, list) else name
            if depth == len(keys):
                parent[key] = value
            elif isinstance(parent, dict) and parent.get(key) is None:
                parent[key] = {}
            parent = parent[key]
    except (IndexError, TypeError):
        raise InvalidReply(f"Another correction has removed {path_of(keys)!r}.") from None
