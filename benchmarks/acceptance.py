"""How often the threshold of `vic calibrate --accuracy` falls short. It promises 1 time in 10.

python -m benchmarks.acceptance            # in simulation
python -m benchmarks.acceptance RUN ...    # fit on half of the runs' images, count on the others
"""

import random
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from vic_graph.evaluation.analysis.acceptance import RISK, THRESHOLDS, Tally, rated_results
from vic_graph.evaluation.analysis.results import Rating

TRIALS, SPLITS, ACCURACY = 1000, 200, 0.95


class Source(NamedTuple):
    images: int
    sizes: Sequence[int]
    """How many answers an image may have, each as likely."""
    together: float
    """How often an answer shares its image's confidence and luck."""
    error: Callable
    """The chance of a wrong answer, from its confidence and its image's size."""
    methods: int = 1
    """The one whose threshold accepts the most is taken."""
    looks: int = 1
    """The run grows to `images` in so many steps, and stops at its first threshold."""


class Figures(NamedTuple):
    short: float
    """How often the threshold falls short of what is promised, where each image counts once."""
    short_by_answer: float
    """The same where each answer counts once, which is not promised."""
    accepted: float
    """The mean share of new answers."""


def telling(confidence, _size):
    return 0.005 + 0.6 * (1 - confidence) ** 3


def harder_on_large(confidence, size):
    return telling(confidence, size) + 0.25 * (size == 60)


def just_short(confidence, _size):
    return np.full_like(confidence, 0.051)


def only_on_large(confidence, size):
    return np.full_like(confidence, 0.051 * 5) * (size == 10)


RARELY_LARGE = [5] * 49 + [60]
SOURCES = {
    "100 images, 1 answer each": Source(100, [1], 0, telling),
    "500 images, 1 answer each": Source(500, [1], 0, telling),
    "1,000 images, 1 answer each": Source(1000, [1], 0, telling),
    "2,000 images, 1 answer each": Source(2000, [1], 0, telling),
    "500 images, 4 independent": Source(500, [4], 0, telling),
    "500 images, 4 alike": Source(500, [4], 1, telling),
    "500 images, 1 to 10, half alike": Source(500, [1, 2, 3, 4, 10], 0.5, telling),
    "100 images, 2% with 60 harder": Source(100, RARELY_LARGE, 0, harder_on_large),
    "500 images, 2% with 60 harder": Source(500, RARELY_LARGE, 0, harder_on_large),
    "2,000 images, 2% with 60 harder": Source(2000, RARELY_LARGE, 0, harder_on_large),
    "94.9% right: 100 images, 1 each": Source(100, [1], 0, just_short),
    "94.9% right: 100 images, 10 alike": Source(100, [10], 1, just_short),
    "94.9% right: 500 images, 4 half alike": Source(500, [4], 0.5, just_short),
    "94.9% right: 500, wrong only on large": Source(500, [1, 1, 1, 1, 10], 1, only_on_large),
    "94.9% right: 500, best of 3 methods": Source(500, [1], 0, just_short, methods=3),
    "94.9% right: grown by 50 to 1,000": Source(1000, [1], 0, just_short, looks=20),
}


def draw(source: Source, dice: np.random.Generator) -> Tally:
    sizes = dice.choice(source.sizes, source.images)
    image = np.repeat(np.arange(source.images), sizes)
    follows = dice.random(len(image)) < source.together
    confidence, luck = np.where(
        follows, dice.random((2, source.images))[:, image], dice.random((2, len(image)))
    )
    correct = luck >= source.error(confidence, sizes[image])
    return Tally.of(list(map(Rating, image.tolist(), confidence.tolist(), correct.tolist())))


def true_accuracies(source: Source, *, by_answer: bool = False) -> np.ndarray:
    """Of what each threshold accepts, on endless new data."""
    confidences = np.linspace(THRESHOLDS, 1, 2001)
    errors = [source.error(confidences, size).mean(axis=0) for size in source.sizes]
    return 1 - np.average(errors, axis=0, weights=source.sizes if by_answer else None)


def taken(source: Source, dice: np.random.Generator) -> int | None:
    """The place of the threshold that a user of this source ends up with."""
    tallies = [draw(source, dice) for _ in range(source.methods)]
    for look in range(1, source.looks + 1):
        n = source.images * look // source.looks
        so_far = (Tally(each.accepted[:n], each.wrong[:n], each.sizes[:n]) for each in tallies)
        places = (each.choose(ACCURACY, RISK / source.methods) for each in so_far)
        if found := [at for at in places if at is not None]:
            return min(found)
    return None


def simulate(source: Source, trials: int) -> Figures:
    dice = np.random.default_rng(0)
    chosen = [at for _ in range(trials) if (at := taken(source, dice)) is not None]
    return Figures(
        np.sum(true_accuracies(source)[chosen] < ACCURACY) / trials,
        np.sum(true_accuracies(source, by_answer=True)[chosen] < ACCURACY) / trials,
        np.sum(1 - THRESHOLDS[chosen]) / trials,
    )


def print_simulation() -> None:
    print(f"{'':40}falls short  by answer  accepts  at best")
    for name, source in SOURCES.items():
        short, by_answer, accepted = simulate(source, TRIALS)
        best = np.max(1 - THRESHOLDS[true_accuracies(source) >= ACCURACY], initial=0)
        print(f"{name:40}{short:11.1%}{by_answer:11.1%}{accepted:9.1%}{best:9.0%}", flush=True)


def fit_and_count(ratings: Sequence[Rating], accuracy: float, seed: int) -> list[bool] | None:
    """The verdicts on what the other half's threshold accepts. None if it found none."""
    images = sorted({each.group for each in ratings})
    fitting = set(random.Random(seed).sample(images, len(images) // 2))
    at = Tally.of([each for each in ratings if each.group in fitting]).choose(accuracy)
    if at is None:
        return None
    return [r.correct for r in ratings if r.group not in fitting and r.rank >= THRESHOLDS[at]]


def print_halves(runs: Sequence[str]) -> None:
    pooled = defaultdict(list)
    for run in runs:
        for method, results in rated_results(run).items():
            pooled[method] += results.ratings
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
