"""Whether a draft's object is valid, and which of its leaves are at fault."""

from collections.abc import Mapping, Sequence
from typing import Any

from vic_graph.answers.answer import Answer
from vic_graph.answers.asking import Look
from vic_graph.answers.schemas import InvalidReply, ResponseSchema, RuleFailed
from vic_graph.state import Draft


def validated(
    answer: Answer, schema: ResponseSchema, look: Look
) -> tuple[Answer, InvalidReply | None]:
    """The answer with its valid value, or else with a doubt on what may be at fault."""
    if look.problem and not look.is_partial:
        problem = look.problem
    else:
        try:
            valid = answer.with_value(schema.validate(answer.value), schema.shape)
        except InvalidReply as error:
            problem = look.problem or error
        else:
            return valid.map(lambda _, part: part.without("rule_failed")), None
    if look.is_partial:
        return answer, problem  # The fields that could not be read are in doubt already.
    return _refused(answer, problem.paths if isinstance(problem, RuleFailed) else []), problem


def _refused(answer: Answer, paths: Sequence[str]) -> Answer:
    """With `rule_failed` on the leaves at these paths, or on all if the paths name none."""
    starts = tuple(f"{path}." for path in paths)
    named = {path for path, _ in answer.leaves() if f"{path}.".startswith(starts)}
    if not named or "" in paths:
        return answer.doubted_throughout({"rule_failed": 0})
    return answer.map_leaves(
        lambda p, leaf: leaf.doubted({"rule_failed": 0}) if p in named else leaf
    )


def is_valid(draft: Draft) -> bool:
    return not problem_of(draft)


def problem_of(draft: Mapping[str, Any]) -> str:
    # A thread of format 2 holds a reason for each field that could not be read.
    reasons = (f"{path}: {why}" for path, why in draft.get("unreadable", {}).items())
    return draft.get("problem") or " ".join(reasons)


def only_breaks_a_rule(answer: Answer, schema: ResponseSchema | None) -> bool:
    try:
        if schema:
            schema.validate(answer.value)
    except InvalidReply as error:
        return isinstance(error, RuleFailed)
    return False
