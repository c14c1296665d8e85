"""From a question to a draft. Nothing here rates it: that is the `check` node's job."""

from dataclasses import replace

from langchain_core.messages import message_to_dict

from vic_graph.answers.answer import Answer
from vic_graph.answers.asking import Question, Wording
from vic_graph.answers.draft import Draft
from vic_graph.answers.merging import merge
from vic_graph.answers.reading import read_text
from vic_graph.answers.schemas import ResponseSchema, RuleFailed, question_with_fields
from vic_graph.answers.validating import only_breaks_a_rule, validated
from vic_graph.errors import VicModelError
from vic_graph.models import Reply
from vic_graph.prompts.composing import section
from vic_graph.prompts.standard import FOUND_BY_CHECK
from vic_graph.run import Run
from vic_graph.runtime import Calls, Update, emit
from vic_graph.runtime.requests import RequestBuilder
from vic_graph.state import Turn
from vic_graph.tracing import trace_of

FALLBACK = "The glance is the fallback."


def draft_answer(run: Run[Turn], builder: RequestBuilder, wording: Wording) -> Calls[Update]:
    """Ask the turn's question. After a glance, only the fields in doubt are asked again."""
    by_tokens = run.settings.confidence_source in ("auto", "tokens")
    builder = replace(
        builder,
        logprobs=by_tokens and builder.model.gives_logprobs_with(run.schema),
        streamed=not _may_change(run),
    )
    try:
        if run.schema:
            draft = yield from _object(run, run.schema, builder, wording)
        else:
            draft = _text(run, (yield builder.about("").looking(*wording(run.state["asked"]))))
    except VicModelError as error:  # As when the views overflow the context.
        is_refused_text = error.trace and not run.schema
        if is_refused_text or not run.draft or run.draft.problem:
            raise
        run.warnings.append(f"{error} {FALLBACK}")
        return {"new_draft": None}
    draft = replace(draft, based_on="print" if builder.printed else "pixels")
    return {"new_draft": draft.to_json()} | (
        {"answer": draft.answer.text} if builder.streamed else {}
    )


def draft_candidate(
    run: Run[Turn], path: str, builder: RequestBuilder, wording: Wording
) -> Calls[Update]:
    """Under `mutual`, a path's answer is only a candidate, and `reconcile` answers."""
    question = question_with_fields(run.state["asked"], run.schema)
    reply = yield replace(builder, host_instructions=()).looking(*wording(question))
    run.warnings.extend(reply.require())
    if not run.settings.check_premises:  # Otherwise `reconcile` announces it, if they hold.
        emit("candidate", path=path, answer=reply.text)
    return {"candidates": {**run.state["candidates"], path: reply.text}}


def plainly(run: Run[Turn], instruction: str) -> Wording:
    return lambda question: [run.conversation(), found_by_check(run), question, instruction]


def found_by_check(run: Run[Turn]) -> str:
    found = run.draft.found_against() if run.draft else []
    return run.model.background(section(FOUND_BY_CHECK, [f"- {each}" for each in found]))


def require_valid(run: Run[Turn], draft: Draft) -> None:
    """An object that is not valid is an error, unless a person will see it and can mend it."""
    is_reviewed = run.settings.review_answer != "never"
    if draft.problem and not (is_reviewed and only_breaks_a_rule(draft.answer, run.schema)):
        tries = " in two tries" if draft.was_repaired else ""
        message = f"{run.model.handle.name} gave no valid object{tries}. {draft.problem}"
        raise _failure(run, message, draft)


def _may_change(run: Run[Turn]) -> bool:
    """An answer that may yet be repaired, overruled or corrected is sent whole, by `finish`."""
    state, settings = run.state, run.settings
    is_provisional = state["path"] == "adaptive" and state["stage"] in ("", "whole")
    awaits_premises = settings.check_premises and state["path"] in ("direct", "cot")
    is_reviewed = settings.review_answer != "never"
    return bool(run.schema or run.pages or is_provisional or awaits_premises or is_reviewed)


def _text(run: Run[Turn], reply: Reply) -> Draft:
    _require(run, reply)
    run.warnings.extend(reply.warnings)
    start, end = run.model.answer_span(reply.text, reasoned=run.state["path"] == "cot")
    message = message_to_dict(reply.message) if reply.message else None
    return Draft(read_text(reply, (start, end)), message, stated=reply.text[start:end])


def _object(
    run: Run[Turn], schema: ResponseSchema, builder: RequestBuilder, wording: Wording
) -> Calls[Draft]:
    settings, paths = run.settings, run.state["doubted_fields"]
    is_glance = run.state["path"] == "adaptive" and not run.draft

    def validate(answer: Answer) -> None:
        if run.draft:
            answer = merge(run.draft.answer, answer, settings.sure_above, paths)
        try:
            schema.validate(answer.value)
        except RuleFailed:
            # Told to make a sum fit, a model invents a line. Looking deeper is the better repair.
            if not is_glance or settings.on_doubt == "closer":
                raise

    question = Question(run.state["asked"], schema, paths, validate)
    look = yield from run.model.fill_object(question, builder, wording)
    last = look.replies[-1] if look.replies else None  # Constant fields need no call.
    if last and not look.answer:
        _require(run, last)
    run.warnings.extend(look.warnings)
    draft = Draft(
        look.answer or Answer(None),
        message_to_dict(last.message) if last and last.message else None,
        problem=str(look.problem or ""),
        is_partial=look.is_partial,
        was_repaired=look.was_repaired,
    )
    if run.state["path"] != "adaptive":  # No deeper look can mend it, so it is not worth a check.
        require_valid(run, validated(draft, schema))
    return draft


def _require(run: Run[Turn], reply: Reply) -> None:
    try:
        reply.require()
    except VicModelError as error:
        raise _failure(run, str(error), run.draft or Draft(Answer("", {"unrated": 0}))) from None


def _failure(run: Run[Turn], message: str, last: Draft) -> VicModelError:
    error = VicModelError(message)
    error.value = last.answer.value if last.answer.fields else None
    error.trace = trace_of(run, last)
    return error
