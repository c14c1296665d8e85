"""How fast a learned router is, and what calibration makes of noise and of a planted pattern.

python -m benchmarks.routing

A router takes a strong pattern or a large run. In 100 simulated runs of 300 questions (`python -m
benchmarks.routing`), with the others at 60%, `vic` earned routes in none at 60% too, in 34 at 80%
on a third and 40% on the rest, and in 89 at 95% and 25%.
"""

import random
import tempfile
import timeit
from collections import Counter
from functools import partial
from pathlib import Path

from tests.evaluation.made_runs import question, row, write_run
from vic_graph.evaluation import calibrate
from vic_graph.router import LearnedRouter, features

RUNS = 100
STRATEGIES = ["direct", "cot", "vic"]
TEXTS = {
    "a usual question": "Is the left bar taller than the right one?\nAnswer yes or no.",
    "7 MB of words": " ".join(map(str, range(10**6))),
    "3 MB of Chinese": "".join(chr(0x4E00 + n % 9000) for n in range(10**6)),
}


def speed() -> None:
    for name, text in TEXTS.items():
        # The slowest case: every feature has a weight.
        weights = {feature: [0.1, 0.2, 0.3] for feature in features(text)}
        router = LearnedRouter(
            version=1, model="any", strategies=STRATEGIES, bias=[0, 0, 0], weights=weights
        )
        seconds = min(timeit.repeat(partial(router, text), number=10, repeat=30)) / 10
        print(f"{name}: {seconds * 1000:.3f} ms")


def choices(edge: float) -> Counter[str]:
    """vic is `edge` above the others on a third of the questions, and `edge` below on the rest."""
    openings = ("How many", "What colour are the", "Where are the")
    asked = [
        question(i, prompt=f"{openings[i % 3]} item{i % 17} near place{i}?", group=i // 2)
        for i in range(300)
    ]
    chosen = Counter()
    for seed in range(RUNS):
        dice = random.Random(5000 + seed)
        rows = [
            row(q, s, dice.random() < 0.6 + (s == "vic") * (-edge if i % 3 else edge))
            for i, q in enumerate(asked)
            for s in STRATEGIES
        ]
        with tempfile.TemporaryDirectory() as scratch:
            router = calibrate(write_run(Path(scratch), asked, rows, jpeg=None)).router
        chosen["routes" if router.weights else router.strategies[0]] += 1
    return chosen


if __name__ == "__main__":
    speed()
    for edge in (0.0, 0.2, 0.35):
        print(f"{RUNS} runs of 300 questions, edge {edge:.0%}: {dict(choices(edge).most_common())}")
