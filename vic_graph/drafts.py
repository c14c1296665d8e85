"""From a question to a draft: ask, rate, merge with any glance, and validate."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, message_to_dict

from vic_graph.answers.agreement import independent_look, rate_by_agreement
from vic_graph.answers.answer import Answer
from vic_graph.answers.asking import Look, Question, Wording, look_at
from vic_graph.answers.merging import merge
from vic_graph.answers.rater import rate_by_function
from vic_graph.answers.schemas import InvalidReply, ResponseSchema, RuleFailed
from vic_graph.answers.unseen_pages import doubt_unseen_pages
from vic_graph.cross_check import cross_check
from vic_graph.errors import VicModelError
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, InThread, Parallel, Update
from vic_graph.runtime.requests import RequestBuilder, conversation
from vic_graph.settings import settings_of
from vic_graph.state import Draft, Turn
from vic_graph.strategies import EXTRA_LOOKS, EXTRA_LOOKS_ON_DOUBT
from vic_graph.tracing import answer_in, trace_of
from vic_graph.views.original_images import OriginalImages

_FALLBACK = "The glance is the fallback."


def draft_answer(
    state: Turn, resources: Resources, builder: RequestBuilder, wording: Wording
) -> Calls[Update]:
    """The update of a node whose answer is final."""
    update = yield from draft_or_glance(state, resources, builder, wording)
    return final(state, resources, update)


def draft_or_glance(
    state: Turn, resources: Resources, builder: RequestBuilder, wording: Wording
) -> Calls[Update]:
    try:
        return (yield from read_draft(state, resources, builder, wording))
    except VicModelError as error:  # No call came back, as when the views overflow the context.
        if not (glance := state.get("first_draft")) or not _is_valid(glance):
            raise
        return {"draft": glance, "warnings": [f"{error} {_FALLBACK}"]}


def final(state: Turn, resources: Resources, update: Update) -> Update:
    """Let a draft stand. If it is not valid, and no person will see it, that is an error."""
    draft, schema = update["draft"], resources.schema(state)
    is_reviewed = settings_of(state).review_answer != "never"
    if draft is None:
        raise _error(update["warnings"][-1], state, resources, update)
    answer = answer_in(draft, schema)
    if (doubted := _with_unseen_pages(answer, state)) is not answer:
        answer, update = doubted, update | {"draft": {**draft, "answer": doubted.to_json()}}
    if not _is_valid(draft) and not (is_reviewed and _only_breaks_a_rule(answer, schema)):
        raise _error(
            draft.get("problem") or str(draft["unreadable"]), state, resources, update, answer
        )
    may_change = is_reviewed or settings_of(state).check_premises
    return update if may_change else update | {"answer": answer.text}


def read_draft(
    state: Turn, resources: Resources, builder: RequestBuilder, wording: Wording
) -> Calls[Update]:
    """Ask the turn's question. After a glance, only the fields in doubt are asked again.

    The draft is None where the model gave nothing, and the last warning then says why.
    """
    settings, schema, glance = builder.settings, resources.schema(state), state.get("first_draft")
    earlier = glance and answer_in(glance, schema)
    paths = state.get("doubted_fields", [])

    def merged(answer: Answer) -> Answer:
        return merge(earlier, answer, settings.sure_above, paths) if earlier else answer

    def validate(answer: Answer) -> None:
        assert schema is not None
        try:
            schema.validate(merged(answer).value)
        except RuleFailed:
            # Told to make a sum fit, a model invents a line. Looking deeper is the better repair.
            if builder.node != "glance" or settings.on_doubt == "closer":
                raise

    question = Question(state["asked"], schema, paths, validate)
    look = yield from _rated_look(state, resources, question, builder, wording)
    calls = [reply.call for reply in (*look.replies, *look.rating_replies)]
    update: Update = {"calls": calls, "warnings": look.warnings}
    who = look.replies[-1].call["model"] if look.replies else builder.model.name
    if look.answer is None:
        look.warnings.append(f"{who} {look.replies[-1].failure} at the {builder.node} step.")
        return update | {"draft": glance if schema and glance and _is_valid(glance) else None}

    answer, problem = merged(look.answer), None
    if schema:
        answer, problem = _validated(answer, schema, look)
    if problem and glance and earlier and _is_better(earlier, glance, problem, schema):
        look.warnings.append(f"The deeper look gave no valid object. {problem} {_FALLBACK}")
        doubt: Any = {"rule_failed" if isinstance(problem, RuleFailed) else "looks_disagree": 0}
        kept = earlier.with_parts({p: earlier.fields[p].doubted_throughout(doubt) for p in paths})
        return update | {"draft": {**glance, "answer": kept.to_json()}}
    if look.problem and not problem:
        look.warnings.append(f"{look.problem} {_FALLBACK}")
    if rater := resources.rater:
        images = OriginalImages(state["pictures"], state["originals"])
        answer = yield InThread(
            lambda: rate_by_function(answer, rater, question.text, images, paths)
        )

    message = (look.replies[-1].message if look.replies else None) or AIMessage("")
    draft = Draft(answer=answer.to_json(), message=message_to_dict(message))
    if look.regions:
        draft["regions"] = look.regions
    if problem:
        tries = (
            " in two tries" if len(look.replies) == 2 and builder.model.profile.writes_json else ""
        )
        draft["problem"] = f"{who} gave no valid object{tries}. {problem}"
    return update | {"draft": draft}


def _rated_look(
    state: Turn, resources: Resources, question: Question, builder: RequestBuilder, wording: Wording
) -> Calls[Look]:
    """The answering look, with the replies of any other calls that it took to rate it."""
    settings, source = builder.settings, builder.settings.confidence_source
    builder = replace(builder, host_instructions=state["host_instructions"])
    by_tokens = source in ("auto", "tokens") and builder.model.gives_logprobs_with(question.schema)
    has_text = bool(builder.printed)
    is_provisional = has_text or builder.node == "glance" or state.get("doubt") == "whole"
    is_provisional |= settings.check_premises and builder.node in ("direct", "cot")
    # An answer that may yet be repaired, overruled or corrected is sent whole, by `finish`.
    may_change = question.schema or is_provisional or settings.review_answer != "never"
    asking = look_at(
        question, replace(builder, logprobs=by_tokens, streamed=not may_change), wording
    )
    count = EXTRA_LOOKS_ON_DOUBT if state.get("first_draft") else EXTRA_LOOKS
    independent = [
        independent_look(question, builder.pixels_only(), conversation(state), reframed=not number)
        for number in range(count)
    ]

    others: Sequence[Look] = []
    look: Look
    by_agreement = source == "agreement" or (source == "auto" and not by_tokens)
    if by_agreement and not has_text:
        look, *others = yield Parallel([asking, *independent])
    else:
        look = yield from asking
        if has_text and (yield from cross_check(look, question, builder, state, resources)):
            return look
        is_unrated = look.answer and look.answer.confidence is None
        if look.answer and (by_agreement or (is_unrated and source == "auto")):
            others = yield Parallel(independent)
        elif is_unrated and source == "tokens":
            model = look.replies[-1].call["model"]
            look.warnings.append(f"{model} gave no log-probabilities: use confidence='auto'.")
    look.rating_replies = [reply for other in others for reply in other.replies]
    if others and look.answer:
        look.answer, replies = yield from rate_by_agreement(look.answer, others, question, builder)
        look.rating_replies += replies
    return look


def _with_unseen_pages(answer: Answer, state: Turn) -> Answer:
    """Added last, since no deeper look could settle it."""
    if (unrivalled := state.get("unrivalled_images")) is not None:
        answer = doubt_unseen_pages(answer, unrivalled)
    if state.get("has_unviewed_pages"):
        viewed = {region["image"] for region in state["regions"]}
        answer = doubt_unseen_pages(answer, viewed, state.get("doubted_fields", ()))
    return answer


def _validated(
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


def _is_valid(draft: Draft) -> bool:
    return "problem" not in draft and "unreadable" not in draft  # The latter is format 2's.


def _is_better(
    earlier: Answer, glance: Draft, problem: InvalidReply, schema: ResponseSchema | None
) -> bool:
    """Whether a glance beats a deeper look that has this problem."""
    if _is_valid(glance):
        return True
    return not isinstance(problem, RuleFailed) and _only_breaks_a_rule(earlier, schema)


def _only_breaks_a_rule(answer: Answer, schema: ResponseSchema | None) -> bool:
    try:
        if schema:
            schema.validate(answer.value)
    except InvalidReply as error:
        return isinstance(error, RuleFailed)
    return False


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
