"""Grades replies and sums them up."""

from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel

from vic_graph.evaluation.answers import read_answer, same_answer
from vic_graph.evaluation.benchmarks import Benchmark, benchmark_named
from vic_graph.evaluation.benchmarks.metrics import accuracy_by_category
from vic_graph.evaluation.judge import judge_messages, judge_reading
from vic_graph.evaluation.questions import Graded, Question


def grade(question: Question, response: str, judge: BaseChatModel | None = None) -> Graded:
    """Read a reply by the rules, then by the judge where the rules cannot settle it."""
    graded = _graded(question, read_answer(response, question.expected))
    if judge is None or not _needs_judge(graded, response):
        return graded
    return _judged(graded, judge.invoke(judge_messages(question, response)).text)


async def agrade(question: Question, response: str, judge: BaseChatModel | None = None) -> Graded:
    graded = grade(question, response)
    if judge is None or not _needs_judge(graded, response):
        return graded
    return _judged(graded, (await judge.ainvoke(judge_messages(question, response))).text)


def summarize(benchmark: Benchmark | str, graded: Sequence[Graded]) -> dict[str, Any]:
    """The object that `--json` prints."""
    if isinstance(benchmark, str):
        benchmark = benchmark_named(benchmark)
    summary: dict[str, Any] = {
        "n": len(graded),
        "unparsed": sum(item.extracted is None for item in graded),
        **benchmark.metrics(graded),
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
