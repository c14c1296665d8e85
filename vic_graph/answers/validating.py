"""Whether a draft's object is valid, and which of its leaves are at fault."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from vic_graph.answers.answer import Answer
from vic_graph.answers.draft import Draft
from vic_graph.answers.schemas import InvalidReply, ResponseSchema, RuleFailed


def validated(draft: Draft, schema: ResponseSchema) -> Draft:
    """The draft with its valid value, or else with a `problem` and a doubt on its causes."""
    answer, problem = draft.answer, draft.problem
    paths: Sequence[str] = ()
    try:
        value = schema.validate(answer.value)
    except InvalidReply as error:
        problem, paths = problem or str(error), error.paths if isinstance(error, RuleFailed) else []
    else:
        # A reply that was cut off may still parse. But fields that could not be read are settled.
        if draft.is_partial or not problem:
            if draft.based_on != "nothing":  # A given answer is never rewritten.
                answer = answer.with_value(value, schema.shape)
            answer = answer.map(lambda _, part: part.without("rule_failed"))
            return replace(draft, answer=answer, problem="")
    # The fields that could not be read are in doubt already.
    return replace(
        draft, answer=answer if draft.is_partial else _refused(answer, paths), problem=problem
    )


def written_like(
    known: Answer, look: Answer, schema: ResponseSchema, asked: Collection[str]
) -> Answer:
    """A look at these fields, validated if `known` was, so that the two can be compared.

    Validation turns "10:30" into "10:30:00", and nothing into a default.
    """
    blank = {path: part for path, part in look.fields.items() if part.value is None}
    whole = look.with_parts({p: known.fields[p] for p in blank if asked and p not in asked})
    with suppress(InvalidReply):
        if schema.validate(known.value) == known.value:
            valid = whole.with_value(schema.validate(whole.value), schema.shape)
            # Against another value, a default is no reading.
            unread = (
                path for path in blank if valid.fields[path].value != known.fields[path].value
            )
            return valid.with_parts({path: blank[path] for path in unread})
    return look


def _refused(answer: Answer, paths: Sequence[str]) -> Answer:
    """With `rule_failed` on the leaves at these paths, or on all if the paths name none."""
    starts = tuple(f"{path}." for path in paths)
    named = {path for path, _ in answer.leaves() if f"{path}.".startswith(starts)}
    if not named or "" in paths:
        return answer.doubted_throughout({"rule_failed": 0})
    return answer.map_leaves(
        lambda p, leaf: leaf.doubted({"rule_failed": 0}) if p in named else leaf
    )


def only_breaks_a_rule(answer: Answer, schema: ResponseSchema | None) -> bool:
    try:
        if schema:
            schema.validate(answer.value)
    except InvalidReply as error:
        return isinstance(error, RuleFailed)
    return False
