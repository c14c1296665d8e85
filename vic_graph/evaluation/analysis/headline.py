"""A benchmark's headline metric: a method's figure, its change, and whether that is chance."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from vic_graph.evaluation.analysis.comparison import Comparison
from vic_graph.evaluation.analysis.results import Outcome
from vic_graph.evaluation.analysis.scores import MethodSummary
from vic_graph.evaluation.analysis.statistics import ALPHA, in_blocks
from vic_graph.evaluation.datasets import BENCHMARKS
from vic_graph.evaluation.questions import Graded

_PERMUTATIONS = 20_000
_Answers = Mapping[str, Sequence[Outcome]]
"""Each question's repeats, by its id."""


class Change(NamedTuple):
    """On the questions that both methods answered. `p` allows for other comparisons."""

    value: float
    p: float

    @property
    def is_significant(self) -> bool:
        return self.p < ALPHA


def headline(method: MethodSummary) -> float:
    """The figure that the report gives, without the work of its interval."""
    benchmark, results = BENCHMARKS[method.run.benchmark], method.results
    if benchmark.headline == "accuracy":
        return fmean(results.right.values())
    values = [benchmark.metrics(graded)[benchmark.headline] for graded in results.by_repeat]
    return fmean(values, weights=[len(graded) for graded in results.by_repeat])


def headline_change(comparison: Comparison) -> Change:
    """Accuracy has the report's own test.

    A gain in accuracy can be none in F1 or in pairs, so those get a paired permutation test: a
    group's effect is what the metric gains if that group alone takes the method's answers.
    """
    benchmark = BENCHMARKS[comparison.method.run.benchmark]
    if benchmark.headline == "accuracy":
        return Change(comparison.difference.value, comparison.difference.p)

    def metric(graded: Sequence[Graded]) -> float:
        return benchmark.metrics(graded)[benchmark.headline]

    own, theirs = comparison.method.results.outcomes, comparison.reference.results.outcomes
    own = {id: repeats for id, repeats in own.items() if id in theirs}
    theirs = {id: theirs[id] for id in own}
    groups = {id: repeats[0].graded.question.group for id, repeats in own.items()}
    block_of = in_blocks(set(groups.values()), answers=sum(map(len, own.values())))
    before = _mean(metric, theirs)
    effects = [
        _mean(metric, {id: (own if block_of[groups[id]] == block else theirs)[id] for id in own})
        - before
        for block in sorted(set(block_of.values()))
    ]
    p = min(1.0, comparison.corrected_for * _permutation_p(effects))
    return Change(_mean(metric, own) - before, p)


def _mean(metric: Callable[[Sequence[Graded]], float], answers: _Answers) -> float:
    """Over the repeats. A question with fewer than the others gives its answers again."""
    return fmean(
        metric([each[repeat % len(each)].graded for each in answers.values()])
        for repeat in range(max(map(len, answers.values())))
    )


def _permutation_p(effects: Sequence[float]) -> float:
    """The chance of so large a sum, either way, if each effect could as well have been reversed."""
    signs = np.random.default_rng(0).choice([-1, 1], (_PERMUTATIONS, len(effects)))
    as_large = np.abs(signs @ effects) >= abs(sum(effects)) - 1e-9
    return float((1 + as_large.sum()) / (1 + _PERMUTATIONS))
