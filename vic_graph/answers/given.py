"""An answer that the user gives, to be checked."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, RootModel
from pydantic_core import to_jsonable_python

from vic_graph.answers.answer import Answer
from vic_graph.answers.draft import Draft
from vic_graph.answers.reading import answer_span
from vic_graph.answers.schemas import InvalidReply, ResponseSchema, RuleFailed


def given_text(text: str) -> Draft:
    stated = text[slice(*answer_span(text))]
    return Draft(Answer(text, {"unrated": 0}), based_on="nothing", stated=stated)


def given_object(given: Any, schema: ResponseSchema) -> Draft:
    """All of it must be checked, and come back as it is. A broken rule is left to the check."""
    value = _as_input(given)
    with suppress(RuleFailed):
        back = schema.to_python(schema.validate(value))
        if type(back) is type(given) and not isinstance(given, dict) and _as_input(back) != value:
            raise InvalidReply("Its class would change it: give its input as a dict.")
    answer = Answer.of(value, schema.shape)
    known = dict(answer.walk())
    for path, leaf in Answer.of(value, {}).leaves():
        if path not in known and leaf.value not in (None, {}):
            raise InvalidReply(f"It has no field for {path}.")
    return Draft(answer.doubted_throughout({"unrated": 0}), based_on="nothing")


def _as_input(given: Any) -> Any:
    """The JSON that its class would read. The class may write other keys and values."""
    if isinstance(given, RootModel):
        given = given.root
    if isinstance(given, BaseModel):
        aliases = {name: each.validation_alias for name, each in type(given).model_fields.items()}
        given = {a if isinstance(a := aliases.get(name), str) else name: v for name, v in given}
    if isinstance(given, Mapping):
        given = {key: _as_input(value) for key, value in given.items()}
    elif isinstance(given, list | tuple):
        given = [*map(_as_input, given)]
    return to_jsonable_python(given, by_alias=True)
