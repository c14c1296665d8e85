"""How often the threshold of `vic calibrate --accuracy` falls short. It promises 1 time in 10.

python -m benchmarks.acceptance            # in simulation
python -m benchmarks.acceptance RUN ...    # fit on half of the runs' images, count on the others
python -m benchmarks.acceptance receipts   # the same for the receipts of `benchmarks.evidence`
"""

import random
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchmarks.evidence import stored
from benchmarks.evidence_tables import is_right
from vic_graph.evaluation.analysis.acceptance import THRESHOLDS, Tally, rated_results
from vic_graph.evaluation.analysis.results import Rating, rank

TRIALS, SPLITS, ACCURACY = 2000, 200, 0.95


class Source(NamedTuple):
    images: int
    sizes: Sequence[int]
    """How many answers an image may have, each as likely."""
    together: float
    """How often an answer shares its image's confidence and luck."""
    error: Callable
    """The chance of a wrong answer, from its confidence and its image's size."""


def telling(confidence, _size):
    return 0.005 + 0.6 * (1 - confidence) ** 3


def just_short(confidence, _size):
    return np.full_like(confidence, 0.051)


def only_on_large(confidence, size):
    return np.full_like(confidence, 0.051 * 14 / 10) * (size == 10)


SOURCES = {
    "100 images, 1 answer each": Source(100, [1], 0, telling),
    "500 images, 1 answer each": Source(500, [1], 0, telling),
    "2,000 images, 1 answer each": Source(2000, [1], 0, telling),
    "500 images, 4 independent": Source(500, [4], 0, telling),
    "500 images, 4 alike": Source(500, [4], 1, telling),
    "500 images, 1 to 10, half alike": Source(500, [1, 2, 3, 4, 10], 0.5, telling),
    "94.9% right: 100 images, 1 each": Source(100, [1], 0, just_short),
    "94.9% right: 100 images, 10 alike": Source(100, [10], 1, just_short),
    "94.9% right: 500 images, 4 half alike": Source(500, [4], 0.5, just_short),
    "94.9% right: 500, wrong only on large": Source(500, [1, 1, 1, 1, 10], 1, only_on_large),
}


def draw(source: Source, dice: np.random.Generator) -> list[Rating]:
    sizes = dice.choice(source.sizes, source.images)
    image = np.repeat(np.arange(source.images), sizes)
    follows = dice.random(len(image)) < source.together
    confidence, luck = np.where(
        follows, dice.random((2, source.images))[:, image], dice.random((2, len(image)))
    )
    correct = luck >= source.error(confidence, sizes[image])
    return list(map(Rating, image.tolist(), confidence.tolist(), correct.tolist()))


def true_accuracies(source: Source) -> np.ndarray:
    """Of what each threshold accepts, on endless new data."""
    confidences = np.linspace(THRESHOLDS, 1, 2001)
    errors = [source.error(confidences, size).mean(axis=0) for size in source.sizes]
    return 1 - np.average(errors, axis=0, weights=source.sizes)


def simulate(source: Source, trials: int, *, by_image: bool = True) -> tuple[float, float]:
    """How often the threshold falls short, and the mean share of new answers that it accepts."""
    dice, truth, chosen = np.random.default_rng(0), true_accuracies(source), []
    for _ in range(trials):
        ratings = draw(source, dice)
        if not by_image:
            ratings = [Rating(place, *each[1:]) for place, each in enumerate(ratings)]
        if (at := Tally.of(ratings).choose(ACCURACY)) is not None:
            chosen.append(at)
    return np.sum(truth[chosen] < ACCURACY) / trials, np.sum(1 - THRESHOLDS[chosen]) / trials


def print_simulation() -> None:
    print(f"{'':40}falls short  accepts  at best  falls short, ignoring images")
    for name, source in SOURCES.items():
        short, accepted = simulate(source, TRIALS)
        best = np.max(1 - THRESHOLDS[true_accuracies(source) >= ACCURACY], initial=0)
        naive = simulate(source, TRIALS // 4, by_image=False)[0] if source.together else None
        figures = f"{short:11.1%}{accepted:9.0%}{best:9.0%}"
        print(f"{name:40}{figures}{'' if naive is None else f'{naive:13.1%}'}", flush=True)


def fit_and_count(ratings: Sequence[Rating], accuracy: float, seed: int) -> list[bool] | None:
    """The verdicts on what the other half's threshold accepts. None if it found none."""
    images = sorted({each.group for each in ratings})
    fitting = set(random.Random(seed).sample(images, len(images) // 2))
    at = Tally.of([each for each in ratings if each.group in fitting]).choose(accuracy)
    if at is None:
        return None
    return [r.correct for r in ratings if r.group not in fitting and r.rank >= THRESHOLDS[at]]


def ratings_in(run: str) -> dict[str, Sequence[Rating]]:
    if run != "receipts":
        return {method: results.ratings for method, results in rated_results(run).items()}
    rows = stored("test", run, "evidence")
    return {"evidence": [Rating(row["image"], rank(row["trace"]), is_right(row)) for row in rows]}


def print_halves(runs: Sequence[str]) -> None:
    pooled = defaultdict(list)
    for run in runs:
        for method, ratings in ratings_in(run).items():
            pooled[method] += ratings
    for method, ratings in pooled.items():
        images, right = len({r.group for r in ratings}), fmean(r.correct for r in ratings)
        print(f"\n{method}: {len(ratings)} answers on {images} images, {right:.1%} right")
        print(f"wanted  threshold found in {SPLITS} splits  accepted  right  half fell short")
        for accuracy in (0.7, 0.8, 0.9, 0.95):
            splits = (fit_and_count(ratings, accuracy, seed) for seed in range(SPLITS))
            line = f"{accuracy:6.0%}{len(found := [s for s in splits if s]) / SPLITS:31.0%}"
            if found:
                accepted = [verdict for each in found for verdict in each]
                short = sum(fmean(each) < accuracy for each in found) / SPLITS
                share = 2 * len(accepted) / len(found) / len(ratings)
                line += f"{share:10.0%}{fmean(accepted):7.1%}{short:17.1%}"
            print(line)


if __name__ == "__main__":
    print_halves(sys.argv[1:]) if sys.argv[1:] else print_simulation()
