"""How well a confidence ranks right answers above wrong ones."""

from collections import Counter
from collections.abc import Iterable


def auroc(answers: Iterable[tuple[float, bool]]) -> float | None:
    """The chance that a right answer is surer than a wrong one, from (confidence, right) pairs.

    A tie counts half. None unless there are answers of both kinds.
    """
    counts = Counter(answers)
    right = wrong = 0
    in_order = 0.0
    for level in sorted({confidence for confidence, _ in counts}, reverse=True):
        in_order += counts[level, False] * (right + counts[level, True] / 2)
        right, wrong = right + counts[level, True], wrong + counts[level, False]
    return in_order / (right * wrong) if right and wrong else None
