"""Rating every answer, and deciding whether it stands or the graph looks again."""

from dataclasses import replace

from vic_graph.answers.draft import Draft
from vic_graph.answers.given import given_text
from vic_graph.answers.rater import rate_by_function
from vic_graph.checks.denials import denial, with_premises
from vic_graph.checks.going_deeper import next_look
from vic_graph.checks.rating import rated
from vic_graph.checks.standing import laid_over, standing
from vic_graph.looks.pages import await_reading
from vic_graph.run import Run
from vic_graph.runtime import Calls, InThread, Update, emit
from vic_graph.runtime.cache import restored_reply, stored_reply
from vic_graph.state import Turn, false_premises, is_denied


def check(run: Run[Turn]) -> Calls[Update]:
    """It takes `new_draft`, and leaves the best answer so far in `draft`.

    Under `adaptive`, `first_draft` keeps the glance for the trace, and `stage` says which deeper
    look is under way: none yet (""), at the "whole" images, "closer", or by a plan ("vic").
    """
    reading = yield from await_reading(run)
    run = run.with_state(reading | _after_a_fork(run))
    update = reading | {"new_draft": None, "goes_deeper": False}
    if false_premises(run.state):
        update["candidates"] = {}  # These answers assumed what is not there.
    if is_denied(run.state):
        denied = yield from denial(run, Draft.from_json(run.state["new_draft"]))
        denied = yield from _rated_by_user(run, denied)
        return update | {"draft": denied.to_json(), "first_draft": None}
    if any(each["turn"] for each in reading.get("readings", ())):
        return update | {"goes_deeper": True}  # The glance saw a page sideways.

    if not (draft := (yield from _best_draft(run))):
        return update  # `update_state` wrote as a node that answers, and so gave the reply itself.
    if run.state["path"] == "adaptive" and not run.state["stage"]:
        update["first_draft"] = draft.to_json()
        unsure = bool(draft.problem or draft.answer.doubts_at(run.settings.sure_above))
        emit("glance", answer=draft.answer.text, confidence=draft.answer.confidence, unsure=unsure)
    if deeper := (yield from next_look(run, draft)):
        kept = {"draft": draft.to_json(), "check_replies": _replies_so_far(run)}
        return update | deeper | kept | {"goes_deeper": True}
    return update | {"draft": standing(run.with_state(update), draft).to_json()}


def after_check(state: Turn) -> str:
    if not state["goes_deeper"]:
        return "stands"
    return "look closer" if state["stage"] in ("closer", "whole") else "go deeper"


def _after_a_fork(run: Run[Turn]) -> Update:
    """An answer that a person edited has no rating yet, and one that was redone has no rival."""
    state, update = run.state, Update()
    if not (new := Draft.from_json(state["new_draft"])):
        return update
    if state["draft"] and not state["goes_deeper"]:
        update["draft"] = state["first_draft"]
    if not run.schema and (edited := str(state.get("answer") or "")) not in ("", new.answer.text):
        update["new_draft"] = given_text(edited).to_json()
    return update


def _best_draft(run: Run[Turn]) -> Calls[Draft | None]:
    """The new draft, rated and laid over any earlier one. That stays if a deeper look gave none."""
    draft = run.draft
    if new := Draft.from_json(run.state["new_draft"]):
        earlier = run.state["check_replies"].items()
        run.log.known.update({key: restored_reply(reply) for key, reply in earlier})
        draft = yield from _rated_by_user(run, laid_over(run, (yield from rated(run, new))))
    return draft and with_premises(run, draft)


def _rated_by_user(run: Run[Turn], draft: Draft) -> Calls[Draft]:
    if not (rater := run.resources.rater) or draft is run.draft:
        return draft
    question, paths = run.state["asked"], run.state["doubted_fields"]
    answer = yield InThread(
        lambda: rate_by_function(draft.answer, rater, question, run.images(), paths)
    )
    return replace(draft, answer=answer)


def _replies_so_far(run: Run[Turn]) -> Update:
    """So that the check of a deeper look sends no request twice."""
    new = {request.key: stored_reply(reply) for request, reply in run.log if not reply.failure}
    return run.state["check_replies"] | new
