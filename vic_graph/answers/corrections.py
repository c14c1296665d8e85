"""A person's corrections to an answer."""

from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

from pydantic_core import to_jsonable_python

from vic_graph.answers.answer import Answer
from vic_graph.answers.schemas import InvalidReply, ResponseSchema
from vic_graph.answers.schemas.fields import keys_of, path_of


def corrected_text(answer: Answer, text: object) -> Answer:
    """Raises `InvalidReply`. Studio sends 47.85 as a number."""
    if isinstance(text, bool) or not isinstance(text, str | int | float) or not str(text).strip():
        raise InvalidReply("Resume with true to accept the answer, or with the right text.")
    return _approved(Answer(str(text), sources=answer.sources), answer)


def corrected_object(answer: Answer, schema: ResponseSchema, values: Mapping[str, Any]) -> Answer:
    """With these values, by path, if the whole is then valid. Raises `InvalidReply`."""
    value = deepcopy(answer.value)
    for path, new in values.items():
        _put(value, _keys(str(path), answer), to_jsonable_python(new, fallback=str))
    return _approved(answer.with_value(schema.validate(value), schema.shape), answer)


def usable_corrections(
    answer: Answer, schema: ResponseSchema, kept: Mapping[str, Any], refused: Mapping[str, Any]
) -> dict[str, Any]:
    """`kept`, and those of a refused set that are fine, so that nobody types them again."""
    usable = dict(kept)
    for path, value in refused.items():
        with suppress(InvalidReply):
            corrected_object(answer, schema, usable | {path: value})
            usable[path] = value
    return usable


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
