"""How often the report's intervals hold the truth, in simulation. They promise 95%.

python -m benchmarks.intervals
"""

import numpy as np

from vic_graph.evaluation.analysis.statistics import paired_difference, share

TRIALS = 1000
# Group sizes, two methods' true accuracies, and how often a question follows its group's luck.
CASES = {
    "60 single questions": ([1] * 60, (0.6, 0.7), 0.0),
    "30 pairs, nearly all right": ([2] * 30, (0.97, 0.99), 0.7),
    "5 groups of 10": ([10] * 5, (0.6, 0.7), 0.7),
    "50 groups of 6": ([6] * 50, (0.75, 0.85), 0.5),
    "24 groups of 2 to 18": ([2, 2, 4, 4, 8, 18] * 4, (0.5, 0.6), 0.7),
}


def main() -> None:
    dice = np.random.default_rng(0)

    def answers(groups, accuracy, togetherness):
        follows = dice.random(len(groups)) < togetherness
        luck = np.where(follows, dice.random(groups[-1] + 1)[groups], dice.random(len(groups)))
        return (luck < accuracy).astype(int)

    print(f"{'':28}accuracy  difference  false verdicts  the same, ignoring groups")
    for name, (sizes, (low, high), togetherness) in CASES.items():
        groups = np.repeat(np.arange(len(sizes)), sizes)
        outcomes = []
        for _ in range(TRIALS):
            first, equal, better = (answers(groups, a, togetherness) for a in (low, low, high))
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
        print(f"{name:28}" + "".join(f"{rate:{width}.1%}" for rate, width in rates))


if __name__ == "__main__":
    main()
