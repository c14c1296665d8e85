"""A person's review of the plan."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from vic_graph.answers.schemas import InvalidReply
from vic_graph.capable.replies import Plan
from vic_graph.errors import VicInputError
from vic_graph.review.form import Action, Subject, decision_in, literal, stop
from vic_graph.text.numbered import numbered_items

_NOTE = "Check the steps. The model will follow them on the images, without seeing the question."


def reviewed_plan(plan: Plan, subject: Subject, premises: Sequence[str] | None) -> Plan | None:
    """The person's own plan, or None if they accept this one."""
    shown: dict[str, object] = {
        "chain": [*plan.steps, plan.answer_format],
        "resume_with": "true to accept, or a list of steps whose last says how to word the answer",
    }
    if premises is not None:
        shown["premises"] = premises
    notes = [_NOTE, *(f"The question assumes {literal(premise)}." for premise in premises or ())]
    action, error = Action("review_plan", plan.model_dump(), notes, ["approve", "edit"]), ""
    while True:
        reply = stop(subject, action, shown, error)
        try:
            decision = decision_in(reply, action)
            if reply is True or (decision and decision.type == "approve"):
                return None
            edits = decision.args if decision else reply
            if isinstance(edits, Mapping) and edits.keys() <= action.args.keys():
                edits = _chain({**action.args, **edits})
            return Plan.given(edits)
        except (InvalidReply, VicInputError) as problem:
            error = str(problem)


def _chain(args: Mapping[str, Any]) -> list[Any]:
    """A form gives the steps back as one text: the list's JSON, or a line for each."""
    steps = args["steps"]
    if isinstance(steps, str) and not steps.lstrip().startswith("["):
        steps = numbered_items(steps) or [line for line in steps.splitlines() if line.strip()]
    try:
        return [*(json.loads(steps) if isinstance(steps, str) else steps), args["answer_format"]]
    except (ValueError, TypeError) as error:
        raise VicInputError(f"The steps are not a list of strings: {error}.") from error
