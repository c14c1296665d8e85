"""Letting a draft stand as the answer."""

from collections.abc import Mapping
from typing import Any

from vic_graph.answers.answer import Answer
from vic_graph.answers.unseen_pages import doubt_unseen_pages
from vic_graph.drafts.validating import is_valid, only_breaks_a_rule, problem_of
from vic_graph.errors import VicModelError
from vic_graph.resources import Resources
from vic_graph.runtime import Update
from vic_graph.settings import settings_of
from vic_graph.state import Turn
from vic_graph.tracing import answer_in, trace_of


def final(state: Turn, resources: Resources, update: Update) -> Update:
    """Let a draft stand. If it is not valid, and no person will see it, that is an error."""
    draft, schema = update["draft"], resources.schema(state)
    is_reviewed = settings_of(state).review_answer != "never"
    if draft is None:
        raise _error(update["warnings"][-1], state, resources, update)
    answer = answer_in(draft, schema)
    if (doubted := _with_unseen_pages(answer, state)) is not answer:
        answer, update = doubted, update | {"draft": {**draft, "answer": doubted.to_json()}}
    if not is_valid(draft) and not (is_reviewed and only_breaks_a_rule(answer, schema)):
        raise _error(problem_of(draft), state, resources, update, answer)
    may_change = is_reviewed or settings_of(state).check_premises
    return update if may_change else update | {"answer": answer.text}


def _with_unseen_pages(answer: Answer, state: Turn) -> Answer:
    """Added last, since no deeper look could settle it."""
    if (unrivalled := state.get("unrivalled_images")) is not None:
        answer = doubt_unseen_pages(answer, unrivalled)
    if state.get("has_unviewed_pages"):
        viewed = {region["image"] for region in state["regions"]}
        answer = doubt_unseen_pages(answer, viewed, state.get("doubted_fields", ()))
    return answer


def _error(
    message: str,
    state: Turn,
    resources: Resources,
    update: Mapping[str, Any],
    answer: Answer | None = None,
) -> VicModelError:
    schema, glance = resources.schema(state), state.get("first_draft")
    last = answer or (answer_in(glance, schema) if glance else Answer("", {"unrated": 0}))
    so_far = state.copy()
    so_far["calls"] = [*state["calls"], *update.get("calls", ())]
    so_far["warnings"] = [*state["warnings"], *update.get("warnings", ())]
    error = VicModelError(message)
    error.value = last.value if last.fields else None
    error.trace = trace_of(so_far, last, schema)
    return error
