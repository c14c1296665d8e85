"""A person's review of the answer."""

import json
from collections.abc import Mapping
from itertools import islice
from typing import Any

from pydantic_core import to_jsonable_python

from vic_graph.answers.answer import Answer
from vic_graph.answers.draft import Draft
from vic_graph.answers.schemas import InvalidReply, ResponseSchema, RuleFailed, value_at
from vic_graph.display.summaries import reasons, source_line, verdict_of, worst_first
from vic_graph.review import corrections
from vic_graph.review.form import Action, Decision, Subject, decision_in, literal, stop
from vic_graph.trace import Review, Source, UnsurePart


def reviewed_answer(
    draft: Draft, schema: ResponseSchema | None, subject: Subject, threshold: float
) -> tuple[Answer, Review]:
    """The answer as the person wants it, and the record of what they did."""
    answer, claims = draft.answer, list(draft.claims or ())
    fault = corrections.fault_of(answer.value, schema) if schema else None
    unsure, error = _unsure_parts(answer, threshold, fault), str(fault or "")
    review = Review(
        answer=answer.value, confidence=answer.confidence, unsure=unsure, corrections=None
    )
    value, kept = answer.value, dict[str, Any]()
    while True:
        left = [part for part in unsure if _is_unchanged(part, value)]
        args = value if schema else {"answer": value}
        action = Action("review_answer", args, _notes(left, draft), ["approve", "edit", "reject"])
        reply = stop(subject, action, {"answer": value, "unsure": left, "claims": claims}, error)
        changes: dict[str, Any] = {}
        try:
            decision = decision_in(reply, action)
            if decision and decision.type == "reject":
                review["rejected"] = decision.message
                text = f"A person rejected the answer. {decision.message}".strip()
                return Answer(text, {"rejected": 0}), review
            if schema is None:
                text = _text_in(decision, reply, value)
                review["corrections"] = None if text == value else text
                return corrections.approved(Answer(text), answer), review
            changes = _changes_in(decision, reply, value, schema)
            valid = corrections.corrected(value, changes, schema)
            review["corrections"] = kept | changes or None
            return corrections.approved(Answer.of(valid, schema.shape), answer), review
        except InvalidReply as problem:
            error = str(problem)
        if schema and (good := corrections.worth_keeping(value, changes, schema)):
            value, kept = corrections.with_changes(value, good, schema), kept | good


def _text_in(decision: Decision | None, reply: object, shown: str) -> str:
    """Studio sends 47.85 as a number."""
    if decision and decision.args.keys() - {"answer"}:
        raise InvalidReply('This answer is a text. Give the right one as {"answer": "..."}.')
    text = decision.args.get("answer", shown) if decision else shown if reply is True else reply
    if isinstance(text, bool) or not isinstance(text, str | int | float) or not str(text).strip():
        raise InvalidReply("Resume with one decision, with true to accept, or with the right text.")
    return str(text)


def _changes_in(
    decision: Decision | None, reply: object, shown: Mapping[str, Any], schema: ResponseSchema
) -> dict[str, Any]:
    if decision:
        changes = corrections.edits(shown, decision.args, schema)
    elif isinstance(reply, dict):
        changes = reply
    elif reply is True:
        changes = {}
    else:
        first = islice(Answer.of(shown, schema.shape).leaves(), 1)
        example = json.dumps({path: leaf.value for path, leaf in first})
        raise InvalidReply(
            f"Resume with one decision, with true to accept, or with values by path: {example}."
        )
    return dict(to_jsonable_python(changes, fallback=str))


def _unsure_parts(answer: Answer, threshold: float, fault: InvalidReply | None) -> list[UnsurePart]:
    """The unsure leaves, and any list or object that is itself in doubt."""
    breaks_as_a_whole = isinstance(fault, RuleFailed) and "" in fault.paths
    if breaks_as_a_whole:
        answer = answer.map(lambda _, part: part.without("rule_failed")).doubted({"rule_failed": 0})
    own = ((path, Answer(part.value, part.doubts, part.sources)) for path, part in answer.walk())
    parts = [
        UnsurePart(
            path=path,
            value=part.value,
            confidence=part.confidence,
            doubts=doubts,
            sources=[*part.sources],
        )
        for path, part in own
        if (doubts := part.doubts_at(threshold))
    ]
    if breaks_as_a_whole:
        parts[0]["message"] = str(fault)
    return parts


def _is_unchanged(part: UnsurePart, value: Any) -> bool:
    return part["path"] is None or value_at(value, part["path"]) == part["value"]


def _notes(unsure: list[UnsurePart], draft: Draft) -> list[str]:
    if not unsure:
        return ["Nothing in this answer is in doubt."]
    items = []
    for part in unsure:
        path, why = part["path"], reasons(part["doubts"])
        name = f"{literal(path)} is {literal(part['value'])}" if path else "The answer"
        items.append(_item(f"- {name}: {why}.", draft.findings.get(path or ""), part["sources"]))
    for claim in worst_first(draft.claims or ()):
        opening = f"  - {literal(claim['text'])}: {verdict_of(claim)}."
        items.append(_item(opening, claim["finding"], claim["sources"]))
    return ["Please check:", "\n".join(items)]


def _item(opening: str, finding: str | None, sources: list[Source]) -> str:
    found = [f"Found: {literal(finding)}."] if finding else []
    return " ".join([opening, *found, *(f"Printed: {literal(source_line(s))}." for s in sources)])
