"""Grades one reply: by the rules and then a judge, or by the user's scorer."""

import json
import re
from collections.abc import Mapping
from numbers import Real
from typing import Any

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.golds import reread
from vic_graph.evaluation.grading import ABSENT, read_answer, same_answer
from vic_graph.evaluation.grading.free_text import anls, bare, without_lead_in
from vic_graph.evaluation.grading.judge import ask_judge, judge_reading
from vic_graph.evaluation.grading.numbers import exact_number, mentions, without_scale
from vic_graph.evaluation.grading.objects import grade_object
from vic_graph.evaluation.grading.passages import denies
from vic_graph.evaluation.grading.spelling import plain, visible
from vic_graph.evaluation.questions import Graded, Question, Scorer
from vic_graph.models import ModelHandle, ModelLike, handle_for

_VERDICT_WORD = re.compile(r"(?i)\b(?:yes|no|true|false)\b|[是否]")


def grade(
    question: Question,
    reply: str,
    judge: ModelLike | ModelHandle | None = None,
    scorer: Scorer | None = None,
) -> Graded:
    """Read a reply by the rules, then by the judge where the rules cannot settle it."""
    if scorer is not None:
        return _scored(question, reply, scorer)
    if question.expected.kind == "object":
        return grade_object(question, reply)
    graded = _graded(question, read_answer(reply, question.expected, question.text))
    if "may_be_absent" in question.facts and denies(plain(visible(reply)), question.text):
        # "There is no dog" is also how one says no, or 0.
        is_value = graded.correct and (
            graded.extracted in ("no", "0") or denies(question.answer, question.text)
        )
        return graded if is_value else _graded(question, ABSENT)
    if (
        "scale_is_optional" in question.facts
        and not graded.correct
        and reply != without_scale(reply)
    ):
        unscaled = grade(question, without_scale(reply))
        graded = unscaled if unscaled.correct else graded
    if judge is None or not needs_judge(graded, reply):
        return graded
    return judged(graded, ask_judge(handle_for(judge), question, reply))


def needs_judge(graded: Graded, reply: str) -> bool:
    """Names and objects never do, so that their scores are the standard ones."""
    kind = graded.question.expected.kind
    if kind in ("name", "object") or not visible(reply) or graded.extracted == ABSENT:
        return False
    return not graded.correct if kind == "text" else graded.extracted is None


def is_near_miss(graded: Graded, path: str | None = None) -> bool:
    """Whether a name, or this field's, is graded right only for being like the gold one."""
    question, reading, golds = graded.question, graded.extracted, graded.question.answers
    if path is None:
        is_near = question.expected.kind == "name" and graded.correct and (graded.score or 1) < 1
    elif is_near := graded.fields[path] and (path, "name") in question.expected.fields:
        reading = json.loads(reading or "{}").get(path)
        golds = (json.loads(question.answer)[path],)
    if not (is_near and reading):
        return False
    said, *wanted = (bare(str(text)).replace(" ", "") for text in (reading, *golds))
    return said not in wanted


def judged(graded: Graded, verdict: str) -> Graded:
    reading = judge_reading(graded.question, verdict)
    return graded if reading is None else _graded(graded.question, reading)


def regrade(
    question: Question, row: Mapping[str, Any], *, was: Question, judged: bool = False
) -> Graded:
    """Today's verdict on a stored reply to `was`, with no model call.

    A stored reading does not say whether the judge or older rules made it. In a `judged` folder it
    is kept only where rules cannot have: otherwise the reply needs the judge again.
    """
    question, reply = reread(question) if question == was else question, row["response"]
    graded = grade(question, reply)
    if judged and was.expected.kind == "text" and row.get("correct") and not graded.correct:
        return Graded(question, question.answer, True)
    if judged and graded.extracted is None and question.expected.kind == was.expected.kind:
        is_verdict = was.expected.kind == "yes_no" and not _VERDICT_WORD.search(reply)
        is_number = was.expected.kind in ("integer", "float") and not mentions(reply)
        if is_verdict or is_number:
            return _graded(question, row.get("extracted"))
    return graded


def same_question(stored: Question, now: Question) -> bool:
    """Whether a question that older rules stored is today's, apart from how it is read."""
    if stored.prompt != now.prompt and now.text != stored.text:
        return False
    if stored.expected.choices and stored.expected.choices != now.expected.choices:
        return False
    if stored.answer in now.answers or reread(stored).answer in now.answers:
        return True
    # A workbook's cell was once read at its hidden value, and is now read as it is shown.
    hidden, shown = exact_number(stored.answer), exact_number(now.answer)
    if (
        hidden
        and shown
        and (places := len(now.answer.partition(".")[2])) < len(hidden.partition(".")[2])
    ):
        return abs(float(hidden) - float(shown)) <= 0.5001 * 10.0**-places
    if stored.expected.kind == "text" and f":{now.answer}:" in f":{stored.answer.lstrip('0')}:":
        return True
    return stored.expected.kind != now.expected.kind and grade(now, stored.answer).correct


def _graded(question: Question, reading: str | None) -> Graded:
    expected, golds = question.expected, [gold for gold in question.answers if gold != ABSENT]
    if reading == ABSENT:
        return Graded(question, reading, ABSENT in question.answers)
    if expected.kind == "name":
        score = max((anls(reading or "", gold) for gold in golds), default=0.0)
        return Graded(question, reading, score > 0, score=score)
    if reading is None:
        return Graded(question, None, "unclear_is_right" in question.facts)
    # The gold answer to a free question may be a sentence too.
    readings = {reading, without_lead_in(reading, question.text)}
    correct = any(same_answer(r, gold, expected) for r in readings for gold in golds)
    return Graded(question, reading, correct)


def _scored(question: Question, reply: str, scorer: Scorer) -> Graded:
    given: Any = scorer(question, reply)
    given = given.item() if hasattr(given, "item") else given  # NumPy's bool is not Python's.
    if not isinstance(given, Real) or not 0 <= float(given) <= 1:
        raise VicInputError(
            f"The scorer gave {given!r} for question {question.id}. "
            "It must return True, False or a number from 0 to 1."
        )
    score = None if isinstance(given, bool) else float(given)
    return Graded(question, reply if reply.strip() else None, float(given) >= 0.5, score=score)
