"""A person's corrections to an answer."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

from pydantic_core import to_jsonable_python

from vic_graph.answers.answer import Answer
from vic_graph.answers.schemas import InvalidReply, ResponseSchema, RuleFailed
from vic_graph.answers.schemas.fields import keys_of, path_of


def corrected_text(answer: Answer, text: object) -> Answer:
    """Raises `InvalidReply`. Studio sends 47.85 as a number."""
    if isinstance(text, bool) or not isinstance(text, str | int | float) or not str(text).strip():
        raise InvalidReply("Resume with true to accept the answer, or with the right text.")
    return _approved(Answer(str(text), sources=answer.sources), answer)


def corrected_object(answer: Answer, schema: ResponseSchema, values: Mapping[str, Any]) -> Answer:
    """With these values, by path, if the whole is then valid. Raises `InvalidReply`."""
    value = with_corrections(answer, values)
    try:
        valid = schema.validate(value)
    except InvalidReply:
        raise
    except Exception as error:  # The user's validator crashed on it, as with a KeyError.
        raise InvalidReply(f"The validator raised {type(error).__name__}: {error}") from error
    return _approved(answer.with_value(valid, schema.shape), answer)


def standing(answer: Answer, schema: ResponseSchema, refused: Mapping[str, Any]) -> dict[str, Any]:
    """Of the corrections in replies that were refused, those that leave the object no worse."""
    # A rule may need several at once, so only a fault of their own leaves them out at first.
    well_formed = _well_formed(answer, schema, refused)
    fault = _fault(answer, schema, well_formed)
    if not fault or (isinstance(fault, RuleFailed) and _fault(answer, schema, {})):
        return well_formed
    kept: dict[str, Any] = {}
    for path, value in well_formed.items():
        if not _fault(answer, schema, kept | {path: value}):
            kept[path] = value
    return kept


def with_earlier(
    answer: Answer, schema: ResponseSchema, values: Mapping[str, Any], refused: Mapping[str, Any]
) -> dict[str, Any]:
    """`values`, on top of what the person was shown. Other refused ones count only if needed."""
    shown, every = standing(answer, schema, refused), _well_formed(answer, schema, refused)
    for tried in ({**shown, **values}, {**every, **values}):
        if not _fault(answer, schema, tried):
            return tried
    kept = dict(values)
    for path, value in shown.items():
        if not _fault(answer, schema, more := {path: value, **kept}):
            kept = more
    return kept


def with_corrections(answer: Answer, values: Mapping[str, Any]) -> Any:
    """The object with these values, by path, and not yet validated."""
    value = deepcopy(answer.value)
    for path, new in values.items():
        _put(value, _keys(str(path), answer), to_jsonable_python(new, fallback=str))
    return value


def _well_formed(
    answer: Answer, schema: ResponseSchema, values: Mapping[str, Any]
) -> dict[str, Any]:
    return {
        path: value
        for path, value in values.items()
        if isinstance(_fault(answer, schema, {path: value}), RuleFailed | None)
    }


def _fault(
    answer: Answer, schema: ResponseSchema, values: Mapping[str, Any]
) -> InvalidReply | None:
    try:
        corrected_object(answer, schema, values)
    except InvalidReply as error:
        return error
    return None


def _approved(answer: Answer, before: Answer) -> Answer:
    """In no doubt. A source stays only where the value that it shows does."""
    old = {path: part.value for path, part in before.walk()}
    return answer.map(
        lambda path, part: replace(
            part, doubts={}, sources=part.sources if old.get(path) == part.value else ()
        )
    )


def _keys(path: str, answer: Answer) -> list[str]:
    paths = [each for each, _ in answer.walk() if each]
    if not any(each == path or each.startswith(f"{path}.") for each in paths):
        raise InvalidReply(f"There is no field {path!r}. Choose from: {', '.join(paths):.500}.")
    return keys_of(path)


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
