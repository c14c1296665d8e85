"""A run as one flat table.

The columns are:

- Of the question: id, question, answer, category, group, and your table's others (after "extra."
  if the name is taken).

- Of the reply: method, repeat (from 0), response, extracted, correct, score and error.

- Of the trace: route, confidence, unsure, warnings, calls, input_tokens, output_tokens, dollars
  and seconds.

- Of each field: such as total.correct and total.confidence.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vic_graph.evaluation.analysis.results import Folder, Outcome, read_outcomes
from vic_graph.evaluation.questions import Question
from vic_graph.evaluation.runs.folder import ResultRow, Run, read_run


def load_results(out: Folder) -> list[dict[str, Any]]:
    """A flat row for each question, method and repeat of a run, ready for `pandas.DataFrame`.

    Every row has the same keys, with None for what is unknown. A row with an `error` has no
    verdict. This module's docstring lists the columns.
    """
    return flat_rows(read_run(Path(out).expanduser()))


def flat_rows(run: Run) -> list[dict[str, Any]]:
    """In the order of the questions, not the one in which they happened to finish."""
    places = {id: place for place, id in enumerate(run.questions)}
    return sorted(
        _rows(run),
        key=lambda row: (places[row["id"]], run.methods.index(row["method"]), row["repeat"]),
    )


def _rows(run: Run) -> Iterator[dict[str, Any]]:
    questions = run.questions.values()
    fields = dict.fromkeys(path for each in questions for path, _ in each.expected.fields)
    extra = dict.fromkeys(name for each in questions for name in each.extra)
    for row, outcome in read_outcomes(run):
        question = run.questions[row["id"]]
        flat = _flat(row, question, outcome)
        traced = row["trace"].get("fields", {}) if "trace" in row else {}
        for path in fields:
            flat[f"{path}.correct"] = outcome and outcome.graded.fields.get(path)
            flat[f"{path}.confidence"] = traced[path]["confidence"] if path in traced else None
        for name in extra:
            column = name
            while column in flat:
                column = f"extra.{column}"
            flat[column] = question.extra.get(name)
        yield flat


def _flat(row: ResultRow, question: Question, outcome: Outcome | None) -> dict[str, Any]:
    graded, cost = (outcome.graded, outcome.cost) if outcome else (None, None)
    return {
        "id": question.id,
        "method": row["method"],
        "repeat": row.get("repeat", 0),
        "question": question.text,
        "answer": " | ".join(question.answers),
        "category": " | ".join(question.categories) or None,
        "group": question.group,
        "response": row.get("response"),
        "extracted": graded and graded.extracted,
        "correct": graded and graded.correct,
        "score": graded and graded.score,
        "error": row.get("error"),
        "route": row["trace"].get("route") if "trace" in row else None,
        "confidence": outcome and outcome.confidence,
        "unsure": outcome and outcome.unsure,
        "warnings": "\n".join(outcome.warnings if outcome else ()) or None,
        "calls": cost and cost.calls,
        "input_tokens": cost and cost.input_tokens,
        "output_tokens": cost and cost.output_tokens,
        "dollars": cost and cost.dollars,
        "seconds": row.get("seconds"),
    }
