"""How often the report's intervals hold the truth, in simulation. They promise 95%.

python -m benchmarks.intervals

The adjustment for groups is approximate, and errs towards no clear difference. In seven designs of
1,000 simulated runs (`python -m benchmarks.intervals`), the accuracy's interval held the truth in
95.4% to 99.0%, but in 93.5% with only five groups, and the difference's in 96.5% or more. Equal
methods got a false verdict in at most 3.5%, where ignoring groups gave up to 40.3%.
"""

import numpy as np

from vic_graph.evaluation.analysis.statistics import paired_difference, share

TRIALS = 1000
# Group sizes, two methods' true accuracies, how often a question follows its group's luck, and
# how many times it is asked.
CASES = {
    "60 single questions": ([1] * 60, (0.6, 0.7), 0.0, 1),
    "30 pairs, nearly all right": ([2] * 30, (0.97, 0.99), 0.7, 1),
    "5 groups of 10": ([10] * 5, (0.6, 0.7), 0.7, 1),
    "50 groups of 6": ([6] * 50, (0.75, 0.85), 0.5, 1),
    "24 groups of 2 to 18": ([2, 2, 4, 4, 8, 18] * 4, (0.5, 0.6), 0.7, 1),
    "60 single questions, 3 repeats": ([1] * 60, (0.6, 0.7), 0.0, 3),
    "10 groups of 4, 10 repeats": ([4] * 10, (0.6, 0.7), 0.7, 10),
}
# How often a repeat is a fresh draw, and not the question's usual answer.
NOISE = 0.3


def main() -> None:
    dice = np.random.default_rng(0)

    def answers(groups, accuracy, togetherness, repeats):
        """The share of each question's repeats that were right."""
        follows = dice.random(len(groups)) < togetherness
        luck = np.where(follows, dice.random(groups[-1] + 1)[groups], dice.random(len(groups)))
        if repeats > 1:
            shape = (repeats, len(groups))
            luck = np.where(dice.random(shape) < NOISE, dice.random(shape), luck)
        return np.atleast_2d(luck < accuracy).mean(axis=0)

    print(f"{'':32}accuracy  difference  false verdicts  the same, ignoring groups")
    for name, (sizes, (low, high), *luck) in CASES.items():
        groups = np.repeat(np.arange(len(sizes)), sizes)
        outcomes = []
        for _ in range(TRIALS):
            first, equal, better = (answers(groups, a, *luck) for a in (low, low, high))
            accuracy = share(zip(groups, first, strict=True)).interval
            gain = paired_difference(zip(groups, better - first, strict=True)).interval
            outcomes.append(
                (
                    accuracy[0] <= low <= accuracy[1],
                    gain[0] <= high - low <= gain[1],
                    paired_difference(zip(groups, equal - first, strict=True)).p < 0.05,
                    paired_difference(enumerate(equal - first)).p < 0.05,
                )
            )
        rates = zip(np.mean(outcomes, axis=0), (8, 12, 16, 27), strict=True)
        print(f"{name:32}" + "".join(f"{rate:{width}.1%}" for rate, width in rates))


if __name__ == "__main__":
    main()
