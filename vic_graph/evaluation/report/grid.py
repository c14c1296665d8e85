"""Runs laid out as the paper's Table 1: models and methods down, benchmarks across."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from vic_graph.evaluation.analysis.comparison import Comparison, RunSummary
from vic_graph.evaluation.analysis.headline import Change, headline, headline_change
from vic_graph.evaluation.analysis.scores import MethodSummary
from vic_graph.evaluation.datasets import BENCHMARKS


class Row(NamedTuple):
    model: str
    """Empty where the run does not know it, as for scored predictions."""
    method: str
    planner: str
    """Empty unless it is another model."""


class Cell(NamedTuple):
    value: float
    n: int
    change: Change | None


@dataclass
class Column:
    title: str
    metric: str
    cells: dict[Row, Cell] = field(default_factory=dict)


@dataclass(frozen=True)
class Grid:
    rows: list[Row]
    """Those of one model stand together."""
    columns: list[Column]
    reference: str
    cautions: list[str]


def lay_out(summaries: Sequence[RunSummary], against: str) -> Grid:
    columns, cautions = [], []
    for title, alike in _by_data(summaries).items():
        column = Column(title, BENCHMARKS[alike[0].run.benchmark].headline)
        for summary in alike:
            cautions += _fill(column, summary, against)
        columns.append(column)
        cautions += _unlike_runs(title, alike)
    rows = list(dict.fromkeys(row for column in columns for row in column.cells))
    models = list(dict.fromkeys(row.model for row in rows))
    rows.sort(key=lambda row: (models.index(row.model), row.method != against, bool(row.planner)))
    return Grid(rows, columns, against, list(dict.fromkeys(cautions)))


def _by_data(summaries: Sequence[RunSummary]) -> dict[str, list[RunSummary]]:
    """The runs of each column. Where the benchmark's name is not enough, a folder names it."""
    groups: list[list[RunSummary]] = []
    for summary in sorted(summaries, key=lambda each: list(BENCHMARKS).index(each.run.benchmark)):
        if group := next((g for g in groups if all(_same_data(summary, s) for s in g)), None):
            group.append(summary)
        else:
            groups.append([summary])
    uses = Counter(first.run.benchmark for first, *_ in groups)

    def title(first: RunSummary) -> str:
        if not (name := BENCHMARKS[first.run.benchmark].title):
            return first.label
        return name if uses[first.run.benchmark] == 1 else f"{name} ({first.label})"

    return {title(group[0]): group for group in groups}


def _same_data(one: RunSummary, other: RunSummary) -> bool:
    differences = one.excluded.get(other.label, ())
    return one.run.benchmark == other.run.benchmark and "data" not in differences


def _fill(column: Column, summary: RunSummary, against: str) -> list[str]:
    """Add a run's methods to its column, and return what a reader must know of them."""
    # The report falls back on a run's first method, but a table has one reference throughout.
    comparisons = {
        each.method: each
        for each in summary.comparisons
        if against in (each.reference.name, each.reference.label)
    }
    cautions = []
    for method in summary.methods:
        answered, asked = method.counts["answered"], len(summary.run.questions)
        if answered < asked:
            cautions.append(
                f"In {summary.label}, {method.name} answered {answered:,} of {asked:,} questions."
            )
        if not answered:
            continue
        row = _free_row(method, column)
        if row.method != method.name:
            cautions.append(f"On {column.title}, {row.method} is from {summary.label}.")
        comparison = comparisons.get(method)
        change = headline_change(comparison) if comparison else None
        column.cells[row] = Cell(headline(method), answered, change)
        cautions += _odd_reference(method, comparison, against)
    return cautions


def _free_row(method: MethodSummary, column: Column) -> Row:
    """A method that two folders ran on the same data gets a row for each."""
    row = Row(_model(method), method.name, method.definition.get("planner", ""))
    number = 1
    while row in column.cells:
        number += 1
        row = row._replace(method=f"{method.name} ({number})")
    return row


def _model(method: MethodSummary) -> str:
    called = sorted({name for each in method.results for name in each.models})
    return method.definition.get("model") or " and ".join(called)


def _odd_reference(
    method: MethodSummary, comparison: Comparison | None, against: str
) -> Iterator[str]:
    if comparison is None:
        if against not in (method.name, method.label):
            yield f"A score with no change had no {against} with the same data, grading and model."
    elif (theirs := _model(comparison.reference)) not in ("", _model(method)):
        yield f"The change of {method.label} is against {against} on {theirs}."


def _unlike_runs(title: str, alike: Sequence[RunSummary]) -> Iterator[str]:
    if _differ(frozenset(each.run.questions) for each in alike):
        yield f"The runs of {title} asked different samples of its questions."
    graders = {key for each in alike for key in each.run.grading}
    if unlike := [k for k in sorted(graders) if _differ(s.run.grading.get(k) for s in alike)]:
        yield f"The runs of {title} differ in {', '.join(unlike)}."


def _differ(values: Iterable[object]) -> bool:
    first, *rest = values
    return any(each != first for each in rest)
