"""Choose `sure_above` by replaying an `adaptive` run as if its threshold had been lower.

It replays the run: under a lower threshold, a question would have kept its glance. An overruled
glance is graded as an equal reply was, or else by the rules, without your judge or scorer. The
most accurate threshold wins, with each extra call charged one point. The expected accuracy is
cross-validated in five folds of whole groups, and tested against `direct`. With a schema the
replay is approximate, since it keeps whole objects, and a real run single fields.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vic_graph.evaluation.analysis.results import Results, read_outcomes
from vic_graph.evaluation.analysis.statistics import (
    FOLDS,
    PRICE_OF_A_CALL,
    Difference,
    Estimate,
    deal,
    paired_difference,
    share,
)
from vic_graph.evaluation.grading.verdicts import grade
from vic_graph.evaluation.questions import Question
from vic_graph.evaluation.runs.folder import Run

# Token probabilities crowd together near 1.
_CANDIDATES = (*(percent / 100 for percent in range(100)), 0.995, 0.998, 0.999)
_DEEPER = ("locate", "closer", "plan", "extract")
"""The calls with which a deeper look can begin. Those before it are the glance and its check."""


@dataclass(frozen=True)
class Performance:
    accuracy: Estimate
    calls: float


@dataclass(frozen=True)
class Threshold:
    sure_above: float
    """The recommendation, fitted on all `n` questions."""
    n: int
    used: float
    """The run's own threshold. It says nothing about higher ones."""
    expected: Performance
    """Cross-validated: each question under a threshold fitted without its group."""
    as_run: Performance
    first_look: Performance
    """Never going deeper."""
    direct: Performance | None
    """The run's own `direct`, if it answered all of these questions."""
    gain: Difference
    """`expected` against `direct`, or else against `first_look`."""
    graded_by_rules: int
    """Overruled first looks that the run's judge or scorer did not see."""


class _Result(NamedTuple):
    right: float
    calls: float


@dataclass(frozen=True)
class _Case:
    question: Question
    confidence: float
    """The first look's. Where it had none, lower than any threshold."""
    first: _Result
    final: _Result
    graded_by_rules: bool

    def under(self, sure_above: float) -> _Result:
        return self.first if self.confidence >= sure_above else self.final


def fit_thresholds(run: Run, direct: Results | None) -> dict[str, Threshold]:
    """A recommendation for each method whose traces hold a first look."""
    return {name: _recommend(run, name, cases, direct) for name, cases in _cases(run).items()}


def _cases(run: Run) -> dict[str, list[_Case]]:
    verdicts, looks = {}, []
    for row, outcome in read_outcomes(run):
        if outcome is None:
            continue
        verdicts[row["id"], row["response"]] = outcome.graded.correct
        if outcome.cost and (glance := row["trace"].get("glance")):
            labels = [call["node"] for call in row["trace"]["calls"]]
            first_calls = len([*takewhile(lambda label: not label.startswith(_DEEPER), labels)])
            went_deeper = first_calls < len(labels)
            final = _Result(outcome.graded.correct, outcome.cost.calls)
            looks.append((row["method"], row["id"], glance, first_calls, went_deeper, final))
    cases = defaultdict(list)
    for method, id, glance, first_calls, went_deeper, final in looks:
        question, confidence = run.questions[id], glance["confidence"]
        # The same words from any method were graded with the run's judge or scorer.
        known = verdicts.get((id, glance["answer"])) if went_deeper else final.right
        right = grade(question, glance["answer"]).correct if known is None else known
        cases[method].append(
            _Case(
                question,
                confidence=-1 if confidence is None else confidence,
                first=_Result(right, first_calls),
                final=final,
                graded_by_rules=known is None and bool(run.judge or run.scorer),
            )
        )
    return cases


def _recommend(run: Run, method: str, cases: list[_Case], direct: Results | None) -> Threshold:
    used = run.definitions[method].get("sure_above")
    if used is None:  # A user's own graph: its threshold was no higher than any look that stood.
        used = min((c.confidence for c in cases if c.first == c.final), default=1.0)
    candidates = [*(each for each in _CANDIDATES if each < used), max(0.0, used)]
    fold_of = deal((case.question.group for case in cases), FOLDS)
    folds = np.array([fold_of[case.question.group] for case in cases])
    # What going deeper is worth on each case, and whether each candidate would have gone.
    worth = np.array([np.subtract(c.final, c.first) for c in cases]) @ [1, -PRICE_OF_A_CALL]
    deeper = np.less.outer([case.confidence for case in cases], candidates)
    fitted = [_best(candidates, worth[folds != f] @ deeper[folds != f]) for f in range(FOLDS)]

    expected = _by_question(cases, [c.under(fitted[f]) for c, f in zip(cases, folds, strict=True)])
    first = _by_question(cases, [case.first for case in cases])
    plain = _direct_on(list(first), direct)
    return Threshold(
        sure_above=_best(candidates, worth @ deeper),
        n=len(first),
        used=used,
        expected=_performance(run, expected),
        as_run=_performance(run, _by_question(cases, [case.final for case in cases])),
        first_look=_performance(run, first),
        direct=_performance(run, plain) if plain else None,
        gain=paired_difference(
            (run.questions[id].group, result.right - (plain or first)[id].right)
            for id, result in expected.items()
        ),
        graded_by_rules=sum(case.graded_by_rules for case in cases),
    )


def _best(candidates: Sequence[float], worth: NDArray[np.float64]) -> float:
    """Of equally good thresholds the middle one, which is furthest from the cases on each side."""
    tied = np.flatnonzero(np.isclose(worth, worth.max()))
    return candidates[tied[len(tied) // 2] if tied[0] else 0]


def _by_question(cases: Sequence[_Case], results: Sequence[_Result]) -> dict[str, _Result]:
    repeats = defaultdict(list)
    for case, result in zip(cases, results, strict=True):
        repeats[case.question.id].append(result)
    return {id: _Result(*map(fmean, zip(*each, strict=True))) for id, each in repeats.items()}


def _direct_on(ids: Sequence[str], direct: Results | None) -> dict[str, _Result]:
    if direct is None or not all(id in direct.calls for id in ids):
        return {}
    return {id: _Result(direct.right[id], direct.calls[id]) for id in ids}


def _performance(run: Run, results: dict[str, _Result]) -> Performance:
    return Performance(
        accuracy=share((run.questions[id].group, each.right) for id, each in results.items()),
        calls=fmean(each.calls for each in results.values()),
    )
