"""Each method's figures over the questions of one run: what `--json` prints."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from vic_graph.evaluation.grading.scoring import summarize
from vic_graph.evaluation.questions import Graded, Question, graded_from_json
from vic_graph.evaluation.runs.folder import ResultRow, read_rows
from vic_graph.evaluation.runs.prices import dollars_of
from vic_graph.evaluation.runs.progress import say


@dataclass
class _Totals:
    graded: dict[int, dict[str, Graded]] = field(default_factory=lambda: defaultdict(dict))
    """By repeat and id."""
    errors: int = 0
    dollars: list[float | None] = field(default_factory=list)
    warned: set[str] = field(default_factory=set)
    warnings: Counter[str] = field(default_factory=Counter)

    def add(self, question: Question, row: ResultRow) -> None:
        if "error" in row:
            self.errors += 1
            return
        self.graded[row.get("repeat", 0)][question.id] = graded_from_json(question, row)
        trace = row.get("trace")
        # Rows of format 1 have their tokens, but no dollars.
        self.dollars.append(row.get("dollars") or (dollars_of(trace["calls"]) if trace else None))
        if trace and trace["warnings"]:
            self.warned.add(question.id)
            self.warnings.update(set(trace["warnings"]))


def summarize_run(
    benchmark: str,
    folder: Path,
    questions: Sequence[Question],
    methods: Collection[str],
    repeats: int,
) -> dict[str, dict[str, Any]]:
    """Also says on standard error which methods had warnings, since their scores hide them."""
    by_id = {question.id: question for question in questions}
    totals = {method: _Totals() for method in methods}
    for row in read_rows(folder):
        if row["id"] in by_id and row["method"] in totals and row.get("repeat", 0) < repeats:
            totals[row["method"]].add(by_id[row["id"]], row)
    summaries = {}
    for method, total in totals.items():
        rounds = [[each[id] for id in by_id if id in each] for each in total.graded.values()]
        scored = [summarize(benchmark, graded) for graded in rounds or [[]]]
        answered = len({id for each in total.graded.values() for id in each})
        prices = [each for each in total.dollars if each is not None]
        summaries[method] = {
            **(scored[0] if len(scored) == 1 else _mean(scored)),
            "n": answered,
            "unparsed": sum(each["unparsed"] for each in scored),
            **({"repeats": repeats} if repeats > 1 else {}),
            "errors": total.errors,
            "pending": len(by_id) * repeats - sum(map(len, rounds)) - total.errors,
            "warnings": len(total.warned),
            "dollars": sum(prices) if prices and len(prices) == len(total.dollars) else None,
        }
        if total.warned:
            say(f"{method}: {len(total.warned)} of {answered} questions had warnings. Most often:")
            for warning, times in total.warnings.most_common(3):
                say(f"  {times} x {warning}")
    return summaries


def _mean(figures: Sequence[Any]) -> Any:
    """Each repeat is scored by itself, since a benchmark's metrics pair its questions."""
    if not isinstance(figures[0], dict):
        return fmean(figures)
    names = dict.fromkeys(name for each in figures for name in each)
    return {name: _mean([each[name] for each in figures if name in each]) for name in names}
