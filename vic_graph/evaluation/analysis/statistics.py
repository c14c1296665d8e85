"""Intervals and a paired test for questions that come in groups, such as those on one image.

Each is an exact method for independent questions, applied to the number of independent
questions that the groups are worth. A question that was asked several times counts once, with
the share of its repeats that were right.

- Metrics. A jackknife over groups (on a large run, seeded blocks of them) gives the variance. A
  share gets Korn and Graubard's interval: the exact binomial one at the effective sample size.
  MME's scores get a t interval.

- Against the reference. With d a group's fixes minus its breaks, net gains and losses are divided
  by the design effect Σd² / Σ|d|, and go into McNemar's exact test, two-sided. The interval is Fay
  and Lumbard's melded one. A verdict takes at least six changed groups.

- Repeats. A question counts once, with the share of its repeats that were right. Where the design
  effect falls below 1, one whole change is added to both sums, so that small changes do not rule
  out a large one.

- Several methods against one reference get Bonferroni's correction. Nothing is corrected across
  folders, and categories and fields are not tested.

- The table's star is that verdict where the headline is accuracy. MMVP's pairs, POPE's F1 and
  MME's total can move apart from accuracy, so they get a paired permutation test over groups, with
  the same correction.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import numpy as np
from scipy.optimize import brentq
from scipy.special import betainc, betaincinv, roots_sh_legendre, stdtrit

from vic_graph.evaluation.questions import Graded

ALPHA = 0.05
FOLDS = 5
PRICE_OF_A_CALL = 0.01
"""An extra call must promise this much accuracy, so that near ties go to the cheaper choice."""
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


def share(outcomes: Iterable[tuple[Hashable, float]]) -> Estimate:
    """The share of (group, right) outcomes that are right, with Korn and Graubard's interval."""
    sizes, right = _by_group(outcomes)
    n, total = sum(sizes), sum(right)
    left_out = [(total - r) / (n - size) for size, r in zip(sizes, right, strict=True) if size < n]
    return Estimate(total / n, _share_interval(total / n, _jackknife_variance(left_out), sizes))


def paired_difference(
    changes: Iterable[tuple[Hashable, float]], *, comparisons: int = 1
) -> Difference:
    """Test (group, change) pairs, where a change runs from 1 for fixed to -1 for broken.

    McNemar's exact test and the interval that matches it, on each group's net change.
    `comparisons` is how many such tests are read together (Bonferroni). To pool runs, chain
    their changes, and give unrelated groups different names.
    """
    changes = list(changes)
    sizes, nets = _by_group(changes)
    n, moved = sum(sizes), sum(map(abs, nets))
    # The design effect: how many questions change together. With no change seen, a whole group.
    squares = sum(net * net for net in nets)
    together = squares / moved if moved else n / _effective_groups(sizes)
    if together < 1:
        # Repeats make changes small, but a few small ones do not rule out a whole one.
        together = (squares + 1) / (moved + 1)
    gains = sum(net for net in nets if net > 0) / together
    losses = sum(-net for net in nets if net < 0) / together
    tail = ALPHA / 2 / comparisons
    return Difference(
        n=n,
        groups=len(sizes),
        fixed=sum(1 for _, change in changes if change > 0),
        broke=sum(1 for _, change in changes if change < 0),
        value=sum(nets) / n,
        interval=(
            _lowest_difference(gains, losses, n / together, tail),
            -_lowest_difference(losses, gains, n / together, tail),
        ),
        p=min(1.0, 2 * comparisons * min(_sign_test(gains, losses), _sign_test(losses, gains))),
    )


def metric_estimates(
    metrics: Callable[[Sequence[Graded]], Mapping[str, float]],
    *repeats: Sequence[Graded],
    is_score: Callable[[str], bool],
) -> dict[str, Estimate]:
    """Each metric's mean over the repeats, with a jackknife interval.

    One that is not a score is a share, from 0 to 1.
    """
    questions = {each.question.id: each.question.group for graded in repeats for each in graded}
    sizes = Counter(questions.values())
    block_of = in_blocks(sizes, answers=sum(map(len, repeats)))
    blocks = len(set(block_of.values()))

    def without(block: int | None) -> dict[str, float]:
        values, weights = defaultdict(list), defaultdict(list)
        for graded in repeats:
            if rest := [each for each in graded if block_of[each.question.group] != block]:
                for name, value in metrics(rest).items():
                    values[name].append(value)
                    weights[name].append(len(rest))
        return {name: fmean(values[name], weights[name]) for name in values}

    left_out = [without(block) for block in range(blocks)]
    estimates = {}
    for name, value in without(None).items():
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
    return estimates


def in_blocks(groups: Collection[str], *, answers: int) -> dict[str, int]:
    """A block for each group. On a large run groups share one, which bounds the work."""
    return deal(groups, min(len(groups), max(30, 300_000 // answers)))


def deal(groups: Iterable[str], parts: int) -> dict[str, int]:
    """Put each group in one of `parts` folds or blocks, at random but the same every time."""
    shuffled = sorted(set(groups))
    random.Random(0).shuffle(shuffled)
    return {group: place % parts for place, group in enumerate(shuffled)}


def _by_group(values: Iterable[tuple[Hashable, float]]) -> tuple[list[int], list[float]]:
    """Each group's size and sum."""
    sizes: Counter[Hashable] = Counter()
    sums: defaultdict[Hashable, float] = defaultdict(float)
    for group, value in values:
        sizes[group] += 1
        sums[group] += float(value)
    if not sizes:
        raise ValueError("There are no questions to estimate from.")
    # Thirds that cancel must come to zero.
    return list(sizes.values()), [total if abs(total) > 1e-9 else 0.0 for total in sums.values()]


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
