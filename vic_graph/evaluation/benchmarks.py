"""Release 0.1's import path for `vic_graph.evaluation.datasets`."""

from vic_graph.evaluation.datasets import (
    BENCHMARKS,
    Benchmark,
    benchmark_named,
    load_questions,
    sample,
)

__all__ = ["BENCHMARKS", "Benchmark", "benchmark_named", "load_questions", "sample"]
