"""Intervals and a paired test for questions that come in groups, such as those on one image.

Each is an exact method for independent questions, applied to the number of independent
questions that the groups are worth. docs/report.md has the reasoning and the measured coverage.
"""

import math
import random
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import brentq
from scipy.special import betainc, betaincinv, roots_sh_legendre, stdtrit

from vic_graph.evaluation.questions import Graded

ALPHA = 0.05
Verdict = Literal["better", "worse", "no clear difference"]
# For averaging over a distribution by way of its quantiles.
_LEVELS, _WEIGHTS = roots_sh_legendre(200)


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None
    """95%. None where the sample cannot show how the value varies."""


@dataclass(frozen=True)
class Difference:
    """A method's accuracy minus a reference's. `interval` and `p` allow for other comparisons."""

    n: int
    groups: int
    fixed: int
    broke: int
    value: float
    interval: tuple[float, float]
    p: float

    @property
    def verdict(self) -> Verdict:
        low, high = self.interval
        return "better" if low > 0 else "worse" if high < 0 else "no clear difference"


def share(outcomes: Iterable[tuple[Hashable, bool]]) -> Estimate:
    """The share of (group, right) outcomes that are right, with Korn and Graubard's interval."""
    sizes, right = _by_group(outcomes)
    n, total = sum(sizes), sum(right)
    left_out = [(total - r) / (n - size) for size, r in zip(sizes, right, strict=True) if size < n]
    return Estimate(total / n, _share_interval(total / n, _jackknife_variance(left_out), sizes))


def paired_difference(
    changes: Iterable[tuple[Hashable, int]], *, comparisons: int = 1
) -> Difference:
    """Test (group, change) pairs, where a change is 1 for fixed, -1 for broken and 0 otherwise.

    McNemar's exact test and the interval that matches it, on each group's net change.
    `comparisons` is how many such tests are read together (Bonferroni). To pool runs, chain
    their changes, and give unrelated groups different names.
    """
    changes = list(changes)
    sizes, nets = _by_group(changes)
    n, moved = sum(sizes), sum(map(abs, nets))
    # The design effect: how many questions change together. With no change seen, a whole group.
    together = sum(net * net for net in nets) / moved if moved else n / _effective_groups(sizes)
    gains = sum(net for net in nets if net > 0) / together
    losses = sum(-net for net in nets if net < 0) / together
    tail = ALPHA / 2 / comparisons
    counts = Counter(change for _, change in changes)
    return Difference(
        n=n,
        groups=len(sizes),
        fixed=counts[1],
        broke=counts[-1],
        value=sum(nets) / n,
        interval=(
            _lowest_difference(gains, losses, n / together, tail),
            -_lowest_difference(losses, gains, n / together, tail),
        ),
        p=min(1.0, 2 * comparisons * min(_sign_test(gains, losses), _sign_test(losses, gains))),
    )


def metric_estimates(
    metrics: Callable[[Sequence[Graded]], Mapping[str, float]],
    graded: Sequence[Graded],
    *,
    is_score: Callable[[str], bool],
) -> dict[str, Estimate]:
    """Each metric with a jackknife interval. One that is not a score is a share, from 0 to 1."""
    sizes = Counter(each.question.group for each in graded)
    groups = sorted(sizes)
    random.Random(0).shuffle(groups)
    # Leaving out blocks of groups bounds the work on a large run.
    blocks = min(len(groups), max(30, 300_000 // len(graded)))
    block_of = {group: place % blocks for place, group in enumerate(groups)}
    left_out = [
        metrics(rest)
        for block in range(blocks)
        if (rest := [each for each in graded if block_of[each.question.group] != block])
    ]
    estimates = {}
    for name, value in metrics(graded).items():
        variance = _jackknife_variance([other[name] for other in left_out if name in other])
        if is_score(name):
            margin = float(stdtrit(blocks - 1, 1 - ALPHA / 2)) * math.sqrt(variance)
            interval = (max(0.0, value - margin), value + margin) if variance else None
        elif 0 < value < 1 or name == "pair_accuracy":
            interval = _share_interval(value, variance, sizes.values())
        else:
            # A precision of 1 may rest on one answer or on thousands.
            interval = None
        estimates[name] = Estimate(value, interval)
    estimates["accuracy"] = share((each.question.group, each.correct) for each in graded)
    return estimates


def _by_group(values: Iterable[tuple[Hashable, int]]) -> tuple[list[int], list[int]]:
    """Each group's size and sum."""
    sizes: Counter[Hashable] = Counter()
    sums: Counter[Hashable] = Counter()
    for group, value in values:
        sizes[group] += 1
        sums[group] += int(value)
    if not sizes:
        raise ValueError("There are no questions to estimate from.")
    return list(sizes.values()), list(sums.values())


def _effective_groups(sizes: Collection[int]) -> float:
    """Kish's count: a few large groups among small ones are worth fewer than their number."""
    return sum(sizes) ** 2 / sum(size * size for size in sizes)


def _jackknife_variance(left_out: Sequence[float]) -> float:
    variance = (len(left_out) - 1) * float(np.var(left_out)) if left_out else 0.0
    return variance if variance > 1e-18 else 0.0


def _share_interval(value: float, variance: float, sizes: Collection[int]) -> tuple[float, float]:
    """Clopper and Pearson's interval at the effective sample size."""
    n, groups = sum(sizes), _effective_groups(sizes)
    worth = groups
    # Answers that are all alike say nothing of how a group hangs together: assume the worst.
    if 0 < value < 1 and len(sizes) > 1:
        worth = min(n, value * (1 - value) / variance) if variance else n
        quantile = 1 - ALPHA / 2
        worth *= float(stdtrit(n - 1, quantile) / stdtrit(max(1, groups - 1), quantile)) ** 2
    right, wrong = value * worth, (1 - value) * worth
    return _lowest_share(right, wrong, ALPHA / 2), 1 - _lowest_share(wrong, right, ALPHA / 2)


def _lowest_share(right: float, wrong: float, tail: float) -> float:
    return float(betaincinv(right, wrong + 1, tail)) if right else 0.0


def _sign_test(gains: float, losses: float) -> float:
    """The chance of so many gains or more, if gains and losses were equally likely."""
    return float(betainc(gains, losses + 1, 0.5)) if gains else 1.0


def _lowest_difference(gains: float, losses: float, n: float, tail: float) -> float:
    """Fay and Lumbard's melded bound, which is above zero just when the sign test rejects.

    The difference is changed * (2 * gained - 1), where `changed` is the share of questions that
    changed and `gained` the share of those that were gains. Both have exact beta bounds.
    """
    moved, still = gains + losses, max(0.0, n - gains - losses)
    if not gains:
        return _lowest_share(still, moved, tail) - 1
    if _sign_test(gains, losses) < tail:
        changed, bracket = betaincinv(moved, still + 1, _LEVELS), (0, 1)
    else:
        changed, bracket = betaincinv(moved + 1, max(still, 1e-9), _LEVELS), (-1, 0)

    def excess(difference: float) -> float:
        gained = np.clip((1 + difference / changed) / 2, 0, 1)
        return float(betainc(gains, losses + 1, gained) @ _WEIGHTS) - tail

    return float(brentq(excess, *bracket))
