"""Choose `accept_above` so that accepted answers are as accurate as asked.

docs/acting.md has the promise, and docs/results.md how it fares in simulation.

It is a test by betting, as in "Estimating means of bounded random variables by betting"
(Waudby-Smith and Ramdas), on 119 thresholds that are fixed in advance. Say that you want the
accuracy a.

1. At a threshold, an image gains (1 − a) / a for each accepted answer that is right and loses 1
   for each that is wrong, divided by its number of answers. The gain is never under −1. If the
   threshold falls short, its mean is under 0.

2. A bet of size b starts with 1, and each image multiplies that by 1 + b × gain. A threshold's
   winnings are the mean of three bets: 0.2, 0.4 and 0.9. If it falls short, they are not expected
   to grow.

3. Give each threshold a stake of 1/119. Place it on the first one from there down that falls
   short, or else on the lowest that does. The total starts at 1 and is not expected to grow, so by
   Ville's inequality it ever reaches 10 with a chance of at most 1 in 10. With m methods, it must
   reach 10 m.

4. Nobody knows which thresholds fall short. So one passes only if, were it among them, that total
   would have reached 10 whichever the others are. Of those that pass, the one that accepts the
   most is chosen.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Self, TypedDict

import numpy as np
from numpy.typing import NDArray

from vic_graph.errors import VicInputError
from vic_graph.evaluation.analysis.results import Folder, Rating, Results, read_results
from vic_graph.evaluation.runs.folder import read_run

RISK = 0.1
"""The chance that a run ever leads to a threshold which falls short. Its methods share it."""

THRESHOLDS = np.unique([*range(0, 9900, 100), *range(9900, 9990, 10), *range(9990, 10001)]) / 10000
"""Short enough to be printed whole, and finer near 1, where token probabilities crowd."""

_BETS = np.array([0.2, 0.4, 0.9])
"""What a wholly wrong image costs. A bold bet suits a few clean images, a cautious one many."""

# A handful of right answers at the very top is no sign that a threshold exists.
_USEFUL_SHARE = 0.1
_LARGEST_LOG = 100
"""Far more evidence than is needed, and far less than overflows."""


class FieldAccuracy(TypedDict):
    accepted: int
    accuracy: float | None
    """Of those accepted, as counted in the run. Nothing is promised of one field."""


class Acceptance(TypedDict):
    accept_above: float | None
    """None where no threshold gets there."""
    accepted: float
    """The share of the run's answers, or of its fields, that it accepts."""
    questions_needed: int | None
    """With no threshold: about how many questions like these would give one, if any number."""
    fields: dict[str, FieldAccuracy]
    """With a threshold for a typed run: how each field fares under it."""


def choose_threshold(run: Folder, accuracy: float = 0.95) -> dict[str, Acceptance]:
    """For each rated method of a run, the `accept_above` from which answers are so accurate.

    That is a long-run rate on new images from the same source, where each image counts once and
    its answers share that weight. A typed run is fitted on its fields that are not rightly empty.
    It holds for 9 runs in 10, whichever method you take, and however often you add images.
    """
    rated = rated_results(run)
    return {name: acceptance(each, accuracy, len(rated)) for name, each in rated.items()}


def rated_results(run: Folder) -> dict[str, Results]:
    results = read_results(read_run(Path(run).expanduser()))
    if rated := {name: each for name, each in results.items() if each.ratings}:
        return rated
    raise VicInputError(
        f"No answer in {run} has a confidence. Evaluate adaptive, or use `vic eval --confidence "
        "auto` with a new folder."
    )


def acceptance(results: Results, accuracy: float, methods: int) -> Acceptance:
    """`methods` is how many rated methods the user has to choose from."""
    if not 0 < accuracy < 1:
        raise VicInputError(f"The accuracy is a share under 1, such as 0.95, not {accuracy:g}.")
    tally, risk = Tally.of(results.ratings), RISK / methods
    if (place := tally.choose(accuracy, risk)) is not None:
        threshold = float(THRESHOLDS[place])
        return Acceptance(
            accept_above=threshold,
            accepted=float(tally.shares[place]),
            questions_needed=None,
            fields=_by_field(results.ratings, threshold),
        )
    times = tally.times_needed(accuracy, risk)
    needed = math.ceil(float(f"{times * len(results.outcomes):.2g}")) if times else None
    return Acceptance(accept_above=None, accepted=0.0, questions_needed=needed, fields={})


def _by_field(ratings: Sequence[Rating], threshold: float) -> dict[str, FieldAccuracy]:
    verdicts: dict[str, list[bool]] = defaultdict(list)
    for each in ratings:
        if each.path is not None:
            verdicts[each.path] += [each.is_exact] if each.rank >= threshold else []
    return {
        path: FieldAccuracy(accepted=len(each), accuracy=fmean(each) if each else None)
        for path, each in verdicts.items()
    }


@dataclass(frozen=True)
class Tally:
    """How many answers each of THRESHOLDS (columns) accepts of each image (rows)."""

    accepted: NDArray[np.int64]
    wrong: NDArray[np.int64]
    sizes: NDArray[np.int64]
    """How many answers each image has."""

    @classmethod
    def of(cls, ratings: Sequence[Rating]) -> Self:
        images = np.unique([each.group for each in ratings], return_inverse=True)[1]
        sizes = np.bincount(images)
        by_image, starts = np.argsort(images), np.cumsum(sizes) - sizes
        accepted = np.greater_equal.outer([each.rank for each in ratings], THRESHOLDS)
        wrong = accepted & np.array([not each.is_exact for each in ratings])[:, None]
        return cls(
            np.add.reduceat(accepted[by_image], starts, dtype=int),
            np.add.reduceat(wrong[by_image], starts, dtype=int),
            sizes,
        )

    @property
    def shares(self) -> NDArray[np.float64]:
        return np.asarray(self.accepted.sum(axis=0) / self.sizes.sum())

    @property
    def accuracies(self) -> NDArray[np.float64]:
        return np.asarray(1 - self.wrong.sum(axis=0) / self.accepted.sum(axis=0).clip(min=1))

    def reaches(self, accuracy: float) -> bool:
        """Whether a useful share of these very answers is so accurate."""
        return bool(np.any((self.accuracies >= accuracy) & (self.shares >= _USEFUL_SHARE)))

    def curve(self) -> list[tuple[float, float, float]]:
        """(threshold, share accepted, their accuracy) wherever the share grows, strictest first."""
        points = np.column_stack([THRESHOLDS, self.shares, self.accuracies])
        return list(map(tuple, points[np.diff(self.shares, append=0) != 0][::-1].tolist()))

    def choose(self, accuracy: float, risk: float = RISK) -> int | None:
        """The place in THRESHOLDS of the one to accept from, if there is one."""
        return self._best(self._log_winnings(accuracy), accuracy, risk)

    def times_needed(self, accuracy: float, risk: float) -> float | None:
        """How many times as many such images would give a threshold."""
        log_winnings = self._log_winnings(accuracy)
        for times in 1.2 ** np.arange(1, 40):
            at = self._best(log_winnings, accuracy, risk, times)
            if at is not None and self.shares[at] >= _USEFUL_SHARE:
                return float(times)
        return None

    def _surplus(self, accuracy: float) -> NDArray[np.float64]:
        """How many more wrong answers the accuracy would allow than there are."""
        return np.asarray((1 - accuracy) * self.accepted - self.wrong)

    def _log_winnings(self, accuracy: float) -> NDArray[np.float64]:
        """What each bet (rows) on each threshold's accuracy makes of 1, image after image.

        An image's gain is at least -1, whatever its size. At just that accuracy its mean is 0.
        """
        gains = self._surplus(accuracy) / (accuracy * self.sizes[:, None])
        return np.array([np.log1p(bet * gains).sum(axis=0) for bet in _BETS])

    def _holds_by_answer(self, accuracy: float, times: float) -> NDArray[np.bool_]:
        """Whether a plain count of answers is two standard errors above the accuracy.

        The bets count each image once, so a few with many wrong answers could hide from them. This
        is no proof, but it only removes thresholds, and so leaves theirs whole.
        """
        surplus = self._surplus(accuracy)
        return np.asarray(surplus.sum(axis=0) >= 2 * np.sqrt((surplus**2).sum(axis=0) / times))

    def _best(
        self, log_winnings: NDArray[np.float64], accuracy: float, risk: float, times: float = 1
    ) -> int | None:
        """The strictest passing threshold that accepts the most, on `times` as many images."""
        winnings = np.exp((times * log_winnings).clip(max=_LARGEST_LOG)).mean(axis=0)
        passes = (_evidence(winnings) >= 1 / risk) & self._holds_by_answer(accuracy, times)
        shares = self.shares
        return max(np.flatnonzero(passes).tolist(), key=lambda at: (shares[at], at), default=None)


def _evidence(winnings: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each threshold, the least that all that fall short have won, were it one of them.

    Every threshold has an equal stake. It goes to the first one from there down that falls short,
    or else to the lowest that does.
    """
    totals = [
        np.minimum.accumulate(winnings[at:]).sum() + at * winnings[: at + 1].min()
        for at in range(len(winnings))
    ]
    return np.asarray(np.array(totals) / len(winnings))
