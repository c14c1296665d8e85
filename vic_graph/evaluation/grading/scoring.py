"""Scores saved replies, and sums verdicts up."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from vic_graph.evaluation.datasets import Benchmark, benchmark_named, load_questions
from vic_graph.evaluation.datasets.metrics import accuracy_by_category, accuracy_by_field
from vic_graph.evaluation.grading.free_text import anls
from vic_graph.evaluation.grading.judging import judge_all
from vic_graph.evaluation.grading.predictions import read_predictions
from vic_graph.evaluation.grading.verdicts import grade, judged, needs_judge
from vic_graph.evaluation.questions import Graded, Scorer
from vic_graph.models import ModelLike, load_models


def score(
    benchmark: str,
    data: Any,
    predictions: str | Path,
    *,
    judge: ModelLike | None = None,
    models: Mapping[str, ModelLike] | None = None,
    scorer: Scorer | None = None,
    response_format: Any = None,
    encoding: str | None = None,
    out: str | Path | None = None,
    name: str = "predictions",
) -> dict[str, Any]:
    """Do what `vic score` does, and return the metrics.

    Only the `n` questions that have a prediction are scored; `missing` counts the others. If the
    judge fails midway, `unjudged` counts the replies that it did not get to.

    Args:
        data: A path, a list of dicts, a DataFrame or a `datasets.Dataset`. None fetches the
            benchmark from Hugging Face.
        judge: A model, its name, or an alias from `models`.
        scorer: Grades a reply in place of the rules and the judge.
        response_format: The schema whose fields are a `custom` table's columns.
        out: A run folder, new or of the same data, that gains the replies as the method `name`.

    Raises:
        VicInputError: A file cannot be used, or a prediction's id is unknown or used twice.
    """
    rows = load_questions(
        benchmark,
        data,
        need_images=False,
        encoding=encoding,
        schema=response_format,
        unlabelled=True,
    )
    file = Path(predictions).expanduser()
    replies = read_predictions(file, rows, encoding)
    questions = [question for question in rows if question.answer]
    graded = {q.id: grade(q, replies[q.id], scorer=scorer) for q in questions if q.id in replies}
    handle = None if judge is None or scorer else load_models(judge, models=models).model
    unjudged = {
        id_: (item.question, replies[id_])
        for id_, item in graded.items()
        if handle and needs_judge(item, replies[id_])
    }

    def write() -> None:
        if out is not None:
            from vic_graph.evaluation.runs.scored import write_scored

            scored = [(item, replies[id_]) for id_, item in graded.items() if id_ not in unjudged]
            write_scored(
                Path(out).expanduser(),
                benchmark=benchmark,
                name=name,
                questions=questions,
                rows=scored,
                judge=handle,
                scorer=scorer,
            )

    write()  # A folder that refuses them does so before the judge is paid.
    if handle and unjudged:
        journal = file.with_name(f"{file.name}.verdicts")
        for id_, verdict in judge_all(handle, unjudged, journal).items():
            graded[id_] = judged(graded[id_], verdict)
            del unjudged[id_]
        write()
    counts = {"n": len(graded), "missing": len(questions) - len(graded)}
    if unjudged:
        counts["unjudged"] = len(unjudged)
    return counts | summarize(benchmark, list(graded.values()))


def summarize(benchmark: Benchmark | str, graded: Sequence[Graded]) -> dict[str, Any]:
    """The object that `--json` prints."""
    if isinstance(benchmark, str):
        benchmark = benchmark_named(benchmark)
    summary: dict[str, Any] = {
        "n": len(graded),
        "unparsed": sum(item.extracted is None for item in graded),
        **benchmark.metrics(graded),
    }
    if names := [item for item in graded if item.question.expected.kind == "name"]:
        summary["anls"] = fmean(
            max(anls(item.extracted or "", gold) for gold in item.question.answers)
            for item in names
        )
    if graded and all(item.score is not None for item in graded):
        summary["mean_score"] = fmean(item.score or 0 for item in graded)
    if fields := accuracy_by_field(graded):
        summary |= {"field_accuracy": fmean(fields.values()), "fields": fields}
    summary |= benchmark.details(graded)
    if categories := accuracy_by_category(graded):
        summary["categories"] = categories
    return summary
