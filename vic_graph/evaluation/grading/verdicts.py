"""Grades one reply: by the rules and then a judge, or by the user's scorer."""

from numbers import Real
from typing import Any

from vic_graph.errors import VicInputError
from vic_graph.evaluation.grading import ABSENT, read_answer, same_answer
from vic_graph.evaluation.grading.currencies import other_currency
from vic_graph.evaluation.grading.free_text import anls, same_letters, without_lead_in
from vic_graph.evaluation.grading.judge import ask_judge, judge_reading
from vic_graph.evaluation.grading.numbers import without_scale
from vic_graph.evaluation.grading.objects import grade_object
from vic_graph.evaluation.grading.passages import denies
from vic_graph.evaluation.grading.spelling import plain, visible
from vic_graph.evaluation.questions import Graded, Question, Scorer
from vic_graph.models import ModelHandle, ModelLike, handle_for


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
    graded = grade_reading(question, read_answer(reply, question.expected, question.text))
    if "may_be_absent" in question.facts and denies(plain(visible(reply)), question.text):
        # "There is no dog" is also how one says no, or 0.
        is_value = graded.correct and (
            graded.extracted in ("no", "0") or denies(question.answer, question.text)
        )
        return graded if is_value else grade_reading(question, ABSENT)
    if (
        "scale_is_optional" in question.facts
        and not graded.correct
        and reply != without_scale(reply)
    ):
        unscaled = grade(question, without_scale(reply))
        graded = unscaled if unscaled.correct else graded
    if graded.correct and (currency := other_currency(question, visible(reply))):
        return Graded(question, f"{graded.extracted} ({currency})", False)
    if judge is None or not needs_judge(graded, reply):
        return graded
    return judged(graded, ask_judge(handle_for(judge), question, reply))


def needs_judge(graded: Graded, reply: str) -> bool:
    """Names and objects never do, so that their scores are the standard ones."""
    kind = graded.question.expected.kind
    if kind in ("name", "object") or not visible(reply) or graded.extracted == ABSENT:
        return False
    return not graded.correct if kind == "text" else graded.extracted is None


def is_near_miss(graded: Graded) -> bool:
    """Whether a name is graded right only for being like the gold one."""
    question = graded.question
    is_near = question.expected.kind == "name" and graded.correct and (graded.score or 1) < 1
    return is_near and not any(same_letters(graded.extracted or "", a) for a in question.answers)


def judged(graded: Graded, verdict: str) -> Graded:
    reading = judge_reading(graded.question, verdict)
    return graded if reading is None else grade_reading(graded.question, reading)


def grade_reading(question: Question, reading: str | None) -> Graded:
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
