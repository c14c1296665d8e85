"""POPE: is this object in the image?"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from vic_graph.evaluation.datasets.base import Benchmark, exports, rows_in
from vic_graph.evaluation.datasets.cells import YES_NO, gold_yes_no, list_in, prompt_for
from vic_graph.evaluation.datasets.metrics import accuracy, yes_metrics
from vic_graph.evaluation.datasets.pictures import path_in
from vic_graph.evaluation.datasets.tables import Row
from vic_graph.evaluation.questions import Graded, Question


def _rows(data: Path) -> Iterator[Row]:
    first_split: dict[str, str] = {}
    for row in rows_in(data, "*pope*.json", *exports(), "*.jsonl", "*.json"):
        # Each of the three splits counts from 1, and Hugging Face puts them in one table.
        id_, split = row.get("question_id"), row.get("category")
        if id_ and first_split.setdefault(id_, split) != split:
            row.cells["question_id"] = f"{split}/{id_}"
        yield row


def _question(row: Row) -> Question:
    return Question(
        id=row.id("question_id", "index"),
        prompt=prompt_for(row.need("text", "question"), YES_NO),
        expected=YES_NO,
        answer=gold_yes_no(row.need("label", "answer")),
        group=_image(row),
        categories=tuple(list_in(row.get("category"))),
    )


def _image(row: Row) -> str:
    return path_in(row, "image_source", "image")


def _metrics(graded: Sequence[Graded]) -> dict[str, float]:
    return {"accuracy": accuracy(graded), **yes_metrics(graded)}


BENCHMARK = Benchmark(
    name="pope",
    headline="f1",
    metrics=_metrics,
    rows=_rows,
    question=_question,
    image=_image,
    image_folders=("images", "val2014"),
)
