"""How well a confidence ranks right answers above wrong ones."""

from collections import Counter
from collections.abc import Iterable


def auroc(answers: Iterable[tuple[float, bool]]) -> float | None:
    """The chance that a right answer is surer than a wrong one, from (confidence, right) pairs.

    A tie counts half. None unless there are answers of both kinds.
    """
    right = wrong = 0
    in_order = 0.0
    for right_here, wrong_here in _surest_first(answers):
        in_order += wrong_here * (right + right_here / 2)
        right, wrong = right + right_here, wrong + wrong_here
    return in_order / (right * wrong) if right and wrong else None


def accuracy_by_coverage(answers: Iterable[tuple[float, bool]]) -> list[tuple[float, float]]:
    """(share answered, accuracy) when only the surest are answered, about one for each percent."""
    levels = _surest_first(answers)
    total = sum(map(sum, levels))
    right = answered = 0
    points = {}
    for right_here, wrong_here in levels:
        right, answered = right + right_here, answered + right_here + wrong_here
        points[100 * answered // total] = (answered / total, right / answered)
    return list(points.values())


def _surest_first(answers: Iterable[tuple[float, bool]]) -> list[tuple[int, int]]:
    """How many are right and wrong at each confidence. No threshold can part equal ones."""
    counts = Counter(answers)
    levels = sorted({confidence for confidence, _ in counts}, reverse=True)
    return [(counts[level, True], counts[level, False]) for level in levels]
