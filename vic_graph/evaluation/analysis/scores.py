"""One method's figures: its scores, what went wrong, its confidence and its cost."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from vic_graph.evaluation.analysis.confidence import auroc
from vic_graph.evaluation.analysis.costs import Cost, mean_cost
from vic_graph.evaluation.analysis.results import Outcome, Results
from vic_graph.evaluation.analysis.statistics import Estimate, metric_estimates, share
from vic_graph.evaluation.datasets import BENCHMARKS
from vic_graph.evaluation.questions import Graded, Question
from vic_graph.evaluation.runs.folder import Run
from vic_graph.evaluation.runs.methods import Definition


@dataclass(frozen=True)
class Scores:
    metrics: dict[str, Estimate]
    fields: dict[str, Estimate]
    categories: dict[str, tuple[float, int]]
    """The accuracy, and how many questions were answered."""


@dataclass(frozen=True, eq=False)
class MethodSummary:
    run: Run
    name: str
    label: str
    """The name, with its run's where the report has several."""
    definition: Definition
    results: Results
    counts: dict[str, int]
    """Of questions: one counts if any of its repeats does."""
    cost: Cost | None
    auroc: float | None

    @cached_property
    def scores(self) -> Scores:
        """On demand, since their intervals are most of a summary's work."""
        return scores_of(self.run.benchmark, self.results)


def summarize_method(run: Run, name: str, label: str, results: Results) -> MethodSummary:
    costs = [each.cost for each in results if each.cost]
    questions = results.outcomes.values()
    counts = {
        "answered": len(questions),
        "unparsed": sum(any(o.graded.extracted is None for o in each) for each in questions),
        "errors": len(results.failures),
        "warnings": sum(any(o.warnings for o in each) for each in questions),
    }
    if results.ratings:
        counts["unsure"] = sum(any(o.unsure for o in each) for each in questions)
        if unrated := sum(any(o.is_unchecked for o in each) for each in questions):
            counts["not checked"] = unrated
    return MethodSummary(
        run=run,
        name=name,
        label=label,
        definition=run.definitions[name],
        results=results,
        counts=counts,
        cost=mean_cost(costs) if costs else None,
        auroc=auroc((each.rank, each.correct) for each in results.ratings),
    )


def scores_of(benchmark: str, results: Results) -> Scores:
    if not results.outcomes:
        return Scores({}, {}, {})
    categories, fields = defaultdict(list), defaultdict(list)
    overall, credit = [], []
    for id, outcomes in results.outcomes.items():
        question = outcomes[0].graded.question
        overall.append((question.group, results.right[id]))
        for name in question.categories:
            categories[name].append(results.right[id])
        for path, _ in question.expected.fields:
            right = fmean(each.graded.fields.get(path, False) for each in outcomes)
            fields[path].append((question.group, right))
        credit.append((question.group, fmean(_credit(each.graded) for each in outcomes)))
    metrics = metric_estimates(BENCHMARKS[benchmark].metrics, *results.by_repeat, is_score=is_score)
    metrics["accuracy"] = share(overall)
    if any(each.graded.score is not None for each in results):
        metrics["mean_score"] = share(credit)
    return Scores(
        metrics,
        {path: share(verdicts) for path, verdicts in fields.items()},
        {name: (fmean(categories[name]), len(categories[name])) for name in sorted(categories)},
    )


def _credit(graded: Graded) -> float:
    return graded.correct if graded.score is None else graded.score


def is_score(metric: str) -> bool:
    """MME's metrics are points. Every other is a share."""
    return metric.endswith(("total", "perception", "cognition"))


def commonest_guesses(questions: Iterable[Question]) -> Results:
    """What always giving the commonest gold answer of each kind would get."""
    by_kind = defaultdict(list)
    for question in questions:
        by_kind[question.expected.kind].append(question)
    guesses = Results()
    for alike in by_kind.values():
        [(guess, _)] = Counter(question.answer for question in alike).most_common(1)
        for question in alike:
            graded = Graded(question, guess, guess in question.answers)
            guesses.outcomes[question.id] = [Outcome(graded, repeat=0)]
    return guesses
