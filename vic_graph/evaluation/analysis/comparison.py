"""The figures of a report: every method's scores and costs, and how it compares with `direct`."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from vic_graph.errors import VicInputError
from vic_graph.evaluation.analysis.costs import Cost, mean_cost
from vic_graph.evaluation.analysis.results import Results, changes, read_results
from vic_graph.evaluation.analysis.statistics import (
    Difference,
    Estimate,
    metric_estimates,
    paired_difference,
)
from vic_graph.evaluation.datasets import BENCHMARKS
from vic_graph.evaluation.questions import Graded, Question
from vic_graph.evaluation.runs.folder import Run, read_run

Folder = str | os.PathLike[str]


@dataclass(frozen=True)
class Scores:
    metrics: dict[str, Estimate]
    categories: dict[str, tuple[int, int]]
    """How many were right, and how many were answered."""


@dataclass(frozen=True)
class MethodSummary:
    name: str
    scores: Scores
    answered: int
    unparsed: int
    errors: int
    cost: Cost | None
    against_direct: Difference | None


@dataclass(frozen=True)
class RunSummary:
    run: Run
    label: str
    metric_names: list[str]
    """The benchmark's headline first."""
    methods: list[MethodSummary]
    commonest: list[str]
    """The commonest gold answer of each kind. Always giving it scores `baseline`."""
    baseline: Scores
    direct_from: str | None
    """The label of the run whose `direct` the methods are compared with."""


@dataclass(frozen=True)
class _Loaded:
    run: Run
    label: str
    results: dict[str, Results]


def compare_runs(*folders: Folder) -> list[RunSummary]:
    paths = list({Path(folder).resolve(): Path(folder) for folder in folders}.values())
    if not paths:
        raise VicInputError("Name at least one folder that `vic eval --out` wrote.")
    names = [path.resolve().name for path in paths]
    labels = names if len(set(names)) == len(names) else [str(path) for path in paths]
    runs = [
        _Loaded(run, label, read_results(run))
        for run, label in zip(map(read_run, paths), labels, strict=True)
    ]
    return [_summarize(each, _run_with_direct(each, runs)) for each in runs]


def _run_with_direct(own: _Loaded, runs: list[_Loaded]) -> _Loaded | None:
    """`direct` uses no planner, so another run of the same model on the same images can lend it."""
    for other in (own, *runs):
        shared = own.run.images.keys() & other.run.images.keys()
        if (
            "direct" in other.results
            and (other.run.benchmark, other.run.model) == (own.run.benchmark, own.run.model)
            and shared
            and all(own.run.images[id] == other.run.images[id] for id in shared)
        ):
            return other
    return None


def _summarize(own: _Loaded, lender: _Loaded | None) -> RunSummary:
    run = own.run
    if run.benchmark not in BENCHMARKS:
        raise VicInputError(
            f"{run.path} is a run of {run.benchmark!r}, which this version does not know. "
            "Upgrade vic-graph."
        )
    differences = _differences(own.results, lender.results["direct"]) if lender else {}
    methods = [
        MethodSummary(
            name=name,
            scores=_scores(run.benchmark, results.graded.values()),
            answered=len(results.graded),
            unparsed=sum(each.extracted is None for each in results.graded.values()),
            errors=results.errors,
            cost=mean_cost(list(results.costs.values())) if results.costs else None,
            against_direct=differences.get(name),
        )
        for name, results in own.results.items()
    ]
    answered = [
        question
        for question in run.questions.values()
        if any(question.id in results.graded for results in own.results.values())
    ]
    guesses = _commonest_guesses(answered)
    leading = [BENCHMARKS[run.benchmark].headline, "accuracy"]
    found = [name for method in methods for name in method.scores.metrics]
    return RunSummary(
        run=run,
        label=own.label,
        metric_names=list(dict.fromkeys(leading + found)),
        methods=methods,
        commonest=sorted({guess.extracted or "" for guess in guesses}),
        baseline=_scores(run.benchmark, guesses),
        direct_from=lender.label if lender else None,
    )


def _differences(results: dict[str, Results], direct: Results) -> dict[str, Difference]:
    paired = {
        name: found
        for name, method in results.items()
        if name != "direct" and (found := changes(method, direct))
    }
    return {name: paired_difference(each, comparisons=len(paired)) for name, each in paired.items()}


def _scores(benchmark: str, graded: Collection[Graded]) -> Scores:
    if not graded:
        return Scores({}, {})
    answered = Counter(name for each in graded for name in each.question.categories)
    right = Counter(name for each in graded if each.correct for name in each.question.categories)
    return Scores(
        metric_estimates(BENCHMARKS[benchmark].metrics, list(graded), is_score=is_score),
        {name: (right[name], answered[name]) for name in sorted(answered)},
    )


def is_score(metric: str) -> bool:
    """MME's metrics are points. Every other is a share."""
    return metric.endswith(("total", "perception", "cognition"))


def _commonest_guesses(questions: Iterable[Question]) -> list[Graded]:
    by_kind = defaultdict(list)
    for question in questions:
        by_kind[question.expected.kind].append(question)
    guesses = []
    for alike in by_kind.values():
        [(guess, _)] = Counter(question.answer for question in alike).most_common(1)
        guesses += [Graded(question, guess, question.answer == guess) for question in alike]
    return guesses
