"""Choose `accept_above` so that accepted answers are as accurate as asked, by Learn-then-Test.

docs/acting.md has the reasoning, and docs/results.md how often the promise holds in simulation.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

from vic_graph.errors import VicInputError
from vic_graph.evaluation.analysis.results import Folder, Rating, Results, read_results
from vic_graph.evaluation.runs.folder import read_run

RISK = 0.1
"""The chance that a run leads to a threshold which falls short."""

THRESHOLDS = np.unique([*range(0, 9900, 100), *range(9900, 9990, 10), *range(9990, 10001)]) / 10000
"""Short enough to be printed whole, and finer near 1, where token probabilities crowd."""

# A handful of right answers at the very top is no sign that a threshold exists.
_USEFUL_SHARE = 0.1


class Acceptance(TypedDict):
    accept_above: float | None
    """None where no threshold gets there."""
    accepted: float
    """The share of the run's answers, or of its fields, that it accepts."""
    questions_needed: int | None
    """With no threshold: about how many questions like these would give one, if any number."""


def choose_threshold(run: Folder, accuracy: float = 0.95) -> dict[str, Acceptance]:
    """For each rated method of a run, the `accept_above` from which answers are so accurate.

    It holds on new data from the same source 9 times in 10. A typed run is fitted on fields.
    """
    return {name: acceptance(each, accuracy) for name, each in rated_results(run).items()}


def rated_results(run: Folder) -> dict[str, Results]:
    results = read_results(read_run(Path(run).expanduser()))
    if rated := {name: each for name, each in results.items() if each.ratings}:
        return rated
    raise VicInputError(
        f"No answer in {run} has a confidence. Evaluate adaptive, or use `vic eval --confidence "
        "auto` with a new folder."
    )


def acceptance(results: Results, accuracy: float) -> Acceptance:
    if not 0 < accuracy < 1:
        raise VicInputError(f"The accuracy is a share under 1, such as 0.95, not {accuracy:g}.")
    tally = Tally.of(results.ratings)
    if (place := tally.choose(accuracy)) is not None:
        threshold, share = float(THRESHOLDS[place]), float(tally.shares[place])
        return Acceptance(accept_above=threshold, accepted=share, questions_needed=None)
    times = tally.times_needed(accuracy)
    needed = math.ceil(float(f"{times * len(results.outcomes):.2g}")) if times else None
    return Acceptance(accept_above=None, accepted=0.0, questions_needed=needed)


@dataclass(frozen=True)
class Tally:
    """What each of THRESHOLDS (columns) accepts of each group (rows), such as an image."""

    accepted: NDArray[np.int64]
    wrong: NDArray[np.int64]
    sizes: NDArray[np.int64]

    @classmethod
    def of(cls, ratings: Sequence[Rating]) -> Self:
        names, ranks, correct, is_near_miss = zip(*ratings, strict=True)
        groups = np.unique(names, return_inverse=True)[1]
        sizes = np.bincount(groups)
        by_group, starts = np.argsort(groups), np.cumsum(sizes) - sizes
        accepted = np.greater_equal.outer(ranks, THRESHOLDS)
        wrong = accepted & np.logical_or(np.logical_not(correct), is_near_miss)[:, None]
        return cls(
            np.add.reduceat(accepted[by_group], starts, dtype=int),
            np.add.reduceat(wrong[by_group], starts, dtype=int),
            sizes,
        )

    @property
    def shares(self) -> NDArray[np.float64]:
        return np.asarray(self.accepted.sum(axis=0) / self.sizes.sum())

    def curve(self) -> list[tuple[float, float, float]]:
        """(threshold, share accepted, their accuracy), strictest first."""
        accepted, wrong, shares = self.accepted.sum(axis=0), self.wrong.sum(axis=0), self.shares
        return [
            (float(THRESHOLDS[at]), float(shares[at]), float(1 - wrong[at] / accepted[at]))
            for at in self._steps()
        ]

    def choose(self, accuracy: float, times: float = 1) -> int | None:
        """The place of the lowest threshold that passes, had each group come so many `times`.

        Going down, a threshold that passes hands its share of RISK to the next, and one that
        fails loses it. Several get a fresh share, so that an unlucky error does not end the search.
        """
        p_values = self._p_values(accuracy, times)
        worth = times * self.accepted.sum(axis=0) / self.sizes.max()
        starts = _starts(accuracy, worth[0])
        given = RISK * np.searchsorted(starts, worth, side="right") / len(starts)
        chosen, lost = None, 0.0
        for at in self._steps():
            if p_values[at] < given[at] - lost:
                chosen = at
            else:
                lost = given[at]
        return chosen

    def times_needed(self, accuracy: float) -> float | None:
        for times in 1.2 ** np.arange(1, 40):
            at = self.choose(accuracy, times)
            if at is not None and self.shares[at] >= _USEFUL_SHARE:
                return float(times)
        return None

    def _steps(self) -> list[int]:
        """Strictest first, the highest of each set of thresholds that accept the same answers."""
        return [int(at) for at in np.flatnonzero(np.diff(self.shares, append=0))[::-1]]

    def _p_values(self, accuracy: float, times: float) -> NDArray[np.float64]:
        """Gaffke's test that each threshold's accuracy is no better than `accuracy`.

        It is the exact binomial test on groups where those are of one size and right or wrong as a
        whole. Otherwise gains and losses are each taken as one gamma variable (Satterthwaite).
        """
        margins = (1 - accuracy) * self.accepted - self.wrong
        gains, losses = margins.clip(min=1e-12), -margins.clip(max=0)
        # As in the binomial test, the next group is taken to be the worst that there can be.
        worst = accuracy * self.sizes.max()
        gain, gain_squares = times * gains.sum(axis=0), times * (gains**2).sum(axis=0)
        loss = times * losses.sum(axis=0) + worst
        loss_squares = times * (losses**2).sum(axis=0) + worst**2
        gain_scale, loss_scale = gain_squares / gain, loss_squares / loss
        cut = loss_scale / (gain_scale + loss_scale)
        return np.asarray(betainc(gain / gain_scale, loss / loss_scale, cut))


def _starts(accuracy: float, most: float) -> NDArray[np.float64]:
    """How many groups' worth of answers a threshold must accept for a fresh share of RISK.

    The first is the fewest that can pass, and each doubles the last, up to the `most` there are.
    """
    counts = np.arange(1, 32)
    fewest = np.log(RISK / counts) / math.log(accuracy)
    count = max(1, int(np.sum(fewest * 2.0 ** (counts - 1) <= most)))
    return np.asarray(fewest[count - 1] * 2.0 ** np.arange(count))
