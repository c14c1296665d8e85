"""The five strategies on the embedded model, on the halves that no tuning has seen.

python -m benchmarks.accuracy    # needs VIC_DATA; run it again to go on after a stop
"""

from pathlib import Path

from langchain_core.caches import InMemoryCache

from benchmarks.halves import DATA_SETS, folder_of, half_file
from vic_graph.evaluation import evaluate
from vic_graph.evaluation.analysis.results import changes, read_results
from vic_graph.evaluation.analysis.statistics import paired_difference
from vic_graph.evaluation.report import print_table
from vic_graph.evaluation.runs.folder import read_run
from vic_graph.models import EMBEDDED_MODEL, resolve_model

RUNS = Path("runs/accuracy")
RIVALS = ("cot", "vic", "auto", "mutual")


def run(name: str) -> None:
    data, model = DATA_SETS[name], resolve_model(EMBEDDED_MODEL)
    # `auto` and `mutual` repeat the others' calls, and a greedy model would repeat its replies.
    model.cache = InMemoryCache(maxsize=1000)
    evaluate(
        data.benchmark,
        half_file(name, "test"),
        RUNS / name,
        images=folder_of(name) / data.images,
        methods=("direct", *RIVALS),
        model=model,
    )


def print_pooled() -> None:
    results = {name: read_results(read_run(RUNS / name)) for name in DATA_SETS}
    for rival in RIVALS:
        pooled = [
            ((name, group), change)
            for name, methods in results.items()
            for group, change in changes(methods[rival], methods["direct"])
        ]
        found = paired_difference(pooled, comparisons=len(RIVALS))
        low, high = found.interval
        print(
            f"pooled, {rival} against direct: {found.value:+.1%} ({low:+.1%} to {high:+.1%}), "
            f"fixed {found.fixed} and broke {found.broke} of {found.n}: {found.verdict}"
        )


def main() -> None:
    for name in DATA_SETS:
        run(name)
        print_table(RUNS / name)
    print_pooled()


if __name__ == "__main__":
    main()
