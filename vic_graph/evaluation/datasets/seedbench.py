"""SEED-Bench: four options a question, in nine dimensions. Its video questions are left out."""

from collections.abc import Iterator
from pathlib import Path

from vic_graph.evaluation.datasets.base import Benchmark, exports, rows_in
from vic_graph.evaluation.datasets.cells import choices_of, expect_choice, gold_letter, prompt_for
from vic_graph.evaluation.datasets.metrics import accuracy_only
from vic_graph.evaluation.datasets.tables import Row
from vic_graph.evaluation.questions import Question

_DIMENSIONS = {
    "1": "Scene Understanding",
    "2": "Instance Identity",
    "3": "Instance Attributes",
    "4": "Instance Location",
    "5": "Instances Counting",
    "6": "Spatial Relation",
    "7": "Instance Interaction",
    "8": "Visual Reasoning",
    "9": "Text Understanding",
}
_VIDEO_DIMENSIONS = ("10", "11", "12")


def _rows(data: Path) -> Iterator[Row]:
    return rows_in(data, "SEED-Bench.json", *exports(), "*.json")


def _question(row: Row) -> Question | None:
    dimension = row.get("question_type_id", "category")
    if row.get("data_type") == "video" or dimension in _VIDEO_DIMENSIONS:
        return None
    expected = expect_choice(choices_of(row))
    return Question(
        id=row.id("question_id", "index"),
        prompt=prompt_for(row.need("question"), expected),
        expected=expected,
        answer=gold_letter(row.need("answer"), expected.choices, first="letter"),
        group=row.get("data_id"),
        categories=(_DIMENSIONS.get(dimension, dimension),) if dimension else (),
    )


BENCHMARK = Benchmark(
    name="seedbench",
    headline="accuracy",
    metrics=accuracy_only,
    rows=_rows,
    question=_question,
    image=lambda row: row.get("data_id"),
    image_folders=("SEED-Bench-image",),
)
