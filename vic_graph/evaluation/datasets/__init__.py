"""The paper's six benchmarks and the user's own table, as questions and metrics."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from vic_graph.answers.schemas import ResponseSchema
from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets import (
    custom,
    hallusionbench,
    mathvista,
    mme,
    mmvp,
    objects,
    pope,
    seedbench,
)
from vic_graph.evaluation.datasets.base import Benchmark
from vic_graph.evaluation.datasets.hub import fetch
from vic_graph.evaluation.datasets.loading import load
from vic_graph.evaluation.datasets.source import Source
from vic_graph.evaluation.questions import Question

__all__ = ["BENCHMARKS", "Benchmark", "benchmark_named", "load_questions", "sample"]

BENCHMARKS: Mapping[str, Benchmark] = {
    module.BENCHMARK.name: module.BENCHMARK
    for module in (mmvp, hallusionbench, pope, mme, mathvista, seedbench, custom)
}


def benchmark_named(name: str) -> Benchmark:
    if name not in BENCHMARKS:
        raise VicInputError(f"There is no benchmark {name!r}. Choose from {', '.join(BENCHMARKS)}.")
    return BENCHMARKS[name]


def load_questions(
    name: str,
    data: Any,
    *,
    images: Path | None = None,
    need_images: bool,
    encoding: str | None = None,
    schema: Any = None,
    unlabelled: bool = False,
) -> list[Question]:
    """Read and check a whole data set. With `need_images`, the rows that have an image.

    With no `data`, it comes from Hugging Face. Rows with no gold answer are left out, unless
    `unlabelled` keeps them.
    """
    benchmark = benchmark_named(name)
    if schema is not None:
        if benchmark is not custom.BENCHMARK:
            raise VicInputError(f"A schema needs the benchmark custom, not {name}.")
        is_read = isinstance(schema, ResponseSchema)
        benchmark = objects.benchmark_for(schema if is_read else ResponseSchema(schema))
    source = (
        fetch(benchmark, need_images=need_images) if data is None else Source.of(data, encoding)
    )
    return load(benchmark, source, images, need_images, unlabelled)


def sample(questions: Sequence[Question], limit: int | None, seed: int) -> list[Question]:
    """Whole groups, drawn until the next would pass `limit`, but at least one.

    The order of the draw depends on the seed alone, so a larger limit gives a superset.
    """
    if limit is None:
        return list(questions)
    if limit < 1:
        raise VicInputError(f"--limit must be at least 1, not {limit}.")
    sizes = Counter(question.group for question in questions)
    drawn: set[str] = set()
    for group in sorted(sizes, key=lambda group: _lot(seed, group)):
        limit -= sizes[group]
        if limit < 0 and drawn:
            break
        drawn.add(group)
    return [question for question in questions if question.group in drawn]


def _lot(seed: int, group: str) -> bytes:
    return hashlib.sha256(ascii((seed, group)).encode()).digest()
