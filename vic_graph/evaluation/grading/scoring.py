"""Grades replies and sums them up."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel

from vic_graph.evaluation.datasets import Benchmark, benchmark_named, load_questions
from vic_graph.evaluation.datasets.metrics import accuracy_by_category
from vic_graph.evaluation.grading import read_answer, same_answer
from vic_graph.evaluation.grading.judge import judge_messages, judge_reading
from vic_graph.evaluation.grading.predictions import read_predictions
from vic_graph.evaluation.questions import Graded, Question, Scorer
from vic_graph.models import resolve_model

_JUDGE_CALLS_IN_FLIGHT = 8


def score(
    benchmark: str,
    data: str | Path,
    predictions: str | Path,
    *,
    judge: str | BaseChatModel | None = None,
) -> dict[str, Any]:
    """Do what `vic score` does, and return the metrics.

    Only the `n` questions that have a prediction are scored; `missing` counts the others.

    Raises:
        VicInputError: A file cannot be used, or a prediction's id is unknown or used twice.
    """
    loaded = load_questions(benchmark, Path(data).expanduser(), need_images=False)
    questions = {question.id: question for question in loaded}
    responses = read_predictions(Path(predictions).expanduser(), questions)
    cases = [(question, responses[question.id]) for question in loaded if question.id in responses]
    graded = [grade(*case) for case in cases]
    if judge is not None:
        model = resolve_model(judge)
        unsettled = [at for at, case in enumerate(cases) if _needs_judge(graded[at], case[1])]
        verdicts = model.batch(
            [judge_messages(*cases[at]) for at in unsettled],
            {"max_concurrency": _JUDGE_CALLS_IN_FLIGHT},
        )
        for at, verdict in zip(unsettled, verdicts, strict=True):
            graded[at] = _judged(graded[at], verdict.text)
    counts = {"n": len(graded), "missing": len(questions) - len(graded)}
    return counts | summarize(benchmark, graded)


def grade(
    question: Question, response: str, judge: Any = None, scorer: Scorer | None = None
) -> Graded:
    """Read a reply by the rules, then by the judge where the rules cannot settle it."""
    if scorer is not None:
        given = float(scorer(question, response))
        return Graded(question, response, given >= 0.5, score=given)
    graded = _graded(question, read_answer(response, question.expected))
    if judge is None or not _needs_judge(graded, response):
        return graded
    return _judged(graded, judge.invoke(judge_messages(question, response)).text)


def summarize(benchmark: Benchmark | str, graded: Sequence[Graded]) -> dict[str, Any]:
    """The object that `--json` prints."""
    if isinstance(benchmark, str):
        benchmark = benchmark_named(benchmark)
    summary: dict[str, Any] = {
        "n": len(graded),
        "unparsed": sum(item.extracted is None for item in graded),
        **benchmark.metrics(graded),
        **benchmark.details(graded),
    }
    if categories := accuracy_by_category(graded):
        summary["categories"] = categories
    return summary


def _graded(question: Question, reading: str | None) -> Graded:
    if reading is None:
        return Graded(question, None, "unclear_is_right" in question.facts)
    return Graded(question, reading, same_answer(reading, question.answer, question.expected))


def _needs_judge(graded: Graded, response: str) -> bool:
    if graded.question.expected.kind == "text" and graded.extracted is not None:
        return not graded.correct
    return graded.extracted is None and bool(response.strip())


def _judged(graded: Graded, verdict: str) -> Graded:
    reading = judge_reading(graded.question, verdict)
    return graded if reading is None else _graded(graded.question, reading)
