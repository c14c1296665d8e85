"""Stopping for a person: at the plan, and at the answer.

These nodes make no call, because a node runs again from its start on resume.
"""

from dataclasses import replace

from vic_graph.capable.replies import Plan
from vic_graph.nodes.plan import adopt
from vic_graph.review import reviewed_answer, reviewed_plan, subject_of
from vic_graph.run import Run
from vic_graph.runtime import Calls, InThread, Update
from vic_graph.state import Turn, steps_of


def review(run: Run[Turn]) -> Calls[Update]:
    state, settings = run.state, run.settings
    if not settings.review_plan or state["has_given_findings"]:
        return {}
    edited = reviewed_plan(
        Plan.model_construct(steps=steps_of(state), answer_format=state["answer_format"]),
        (yield InThread(lambda: subject_of(state["asked"], state["pictures"]))),
        [each["text"] for each in state["premises"]] if settings.check_premises else None,
    )
    return adopt(run, edited) if edited else {}


def review_answer(run: Run[Turn]) -> Calls[Update]:
    state, settings = run.state, run.settings
    if settings.review_answer == "never" or not (draft := run.draft):
        return {}
    if settings.review_answer == "unsure" and not draft.answer.doubts_at(settings.threshold):
        return {}
    subject = yield InThread(lambda: subject_of(state["asked"], state["pictures"]))
    answer, decided = reviewed_answer(draft, run.schema, subject, settings.threshold)
    return {"draft": replace(draft, answer=answer, problem="", review=decided).to_json()}
