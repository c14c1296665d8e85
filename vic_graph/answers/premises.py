"""What a premise that is false, or could not be settled, does to an answer."""

import re
from collections.abc import Sequence
from typing import NotRequired

from vic_graph.answers.answer import Answer
from vic_graph.answers.denials import NEGATION, first_clause, says_absent
from vic_graph.answers.schemas import InvalidReply, ResponseSchema, SchemaField
from vic_graph.trace import Doubt, Premise

_ENGLISH = re.compile(r"(?i)\b(?:the|there|this|it)\b")
_AFTER_THE_NOUN = re.compile(r" (?:on|in|at|of|with|near|by|under|behind|that) ")
_BECAUSE = re.compile(r"\b(?:because|since|weil|parce|porque|perché|omdat|потому)\b|因为|ため")


class CheckedPremise(Premise):
    """A premise, with what the turn knows of it besides."""

    fields: NotRequired[list[str]]
    """The fields that depend on it, as the planner called them."""
    finding: NotRequired[str]
    """What the look said. It is missing until the premise has been checked."""
    doubts: NotRequired[dict[Doubt, float]]
    """Those of the verdict."""


def denial(premises: Sequence[CheckedPremise]) -> str:
    """Our own sentences, for a model that would go on to describe the thing."""
    sentences = []
    for premise in premises:
        article, _, thing = premise["text"].partition(" ")
        is_one = article in ("a", "an")
        sentences.append(
            f"There is no {thing} in the image."
            if is_one
            else f"The image does not show {premise['text']}."
        )
    return " ".join(sentences)


def is_denial(text: str, premises: Sequence[CheckedPremise]) -> bool:
    """It must open by negating: in English the thing itself, and not what it does or has."""
    statement = _BECAUSE.split(first_clause(text)[0])[0]
    if not (negation := NEGATION.search(statement)) or not _ENGLISH.search(text):
        return says_absent(statement) or bool(negation)
    before, after = (
        set(re.findall(r"\w+", part))
        for part in (statement[: negation.start()], statement[negation.end() :])
    )
    phrases = (_AFTER_THE_NOUN.split(premise["text"].lower())[0] for premise in premises)
    nouns = {noun for phrase in phrases for noun in re.findall(r"\w+", phrase)[-1:]}
    return says_absent(statement) or bool(nouns & after - before)


def fields_on(premise: CheckedPremise, schema: ResponseSchema) -> list[str]:
    """The paths that depend on a premise: all, unless the planner named some that we can find."""
    named = [
        [field.path for field in schema.fields if _is_called(field, name)]
        for name in premise.get("fields", ())
    ]
    if named and all(named):
        return [path for paths in named for path in paths]
    return [field.path for field in schema.fields]


def with_premises(
    answer: Answer, premises: Sequence[CheckedPremise], schema: ResponseSchema | None
) -> Answer:
    """A field that depends on a false premise is None if it may be. Anything else is in doubt."""
    for premise in sorted(premises, key=lambda premise: premise["holds"] is False):
        if premise["holds"]:
            continue
        if schema is None:
            answer = answer.doubted({"premise": 0})
            continue
        paths = fields_on(premise, schema)
        doubted = {path: answer.fields[path].doubted_throughout({"premise": 0}) for path in paths}
        answer = answer.with_parts(doubted)
        if premise["holds"] is False:
            answer = _emptied(answer, paths, premise, schema)
    return answer


def _emptied(
    answer: Answer, paths: Sequence[str], premise: CheckedPremise, schema: ResponseSchema
) -> Answer:
    """An optional object goes only as a whole, and nothing goes if a validator objects."""
    needed = {path for each in schema.fields if each.path not in paths for path in each.omissible}
    nothing = Answer(None, premise.get("doubts", {}))
    omitted = [each.path for each in schema.fields if set(each.omissible) - needed]
    emptied = answer.with_parts(dict.fromkeys(omitted, nothing))
    try:
        emptied = emptied.with_value(schema.validate(emptied.value), schema.shape)
    except InvalidReply:
        return answer
    defaults = {p: part for p in omitted if (part := emptied.fields[p]).value not in (None, [])}
    return emptied.with_parts(
        {p: d.doubted_throughout({"premise": 0}) for p, d in defaults.items()}
    )


def _is_called(field: SchemaField, name: str) -> bool:
    """By its label or its path, or by those of an object above it."""
    called, *own = (
        re.findall(r"[^\W_]+", text.lower()) for text in (name, field.label, field.path)
    )
    return any(words[: len(called)] == called for words in own)
