"""SEED-Bench: four options a question, in nine dimensions. Its video questions are left out."""

from collections import Counter
from collections.abc import Iterator

from vic_graph.evaluation.datasets.base import Benchmark, HubFiles
from vic_graph.evaluation.datasets.cells import choices_of, expect_choice, gold_letter, prompt_for
from vic_graph.evaluation.datasets.metrics import accuracy_only
from vic_graph.evaluation.datasets.source import Source, exports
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


def _rows(source: Source) -> Iterator[Row]:
    uses: Counter[str] = Counter()
    for row in source.rows("SEED-Bench.json", *exports(), "*.json"):
        if row.get("data_type") == "video" or _dimension(row) in _VIDEO_DIMENSIONS:
            continue
        # The published file has the id 49914 twice.
        id_ = row.get("question_id", "index")
        uses[id_] += 1
        if id_ and uses[id_] > 1:
            row.cells["question_id"] = f"{id_}/{uses[id_]}"
            row.notes.append(f"the id {id_} comes again, and is {id_}/{uses[id_]} here")
        yield row


def _dimension(row: Row) -> str:
    return row.get("question_type_id", "category")


def _question(row: Row) -> Question:
    dimension = _dimension(row)
    expected = expect_choice(choices_of(row))
    return Question(
        id=row.id("question_id", "index"),
        prompt=prompt_for(row.need("question"), expected),
        expected=expected,
        answer=gold_letter(row.need("answer"), expected.choices),
        group=row.get("data_id"),
        categories=(_DIMENSIONS.get(dimension, dimension),) if dimension else (),
    )


BENCHMARK = Benchmark(
    name="seedbench",
    title="SEED-Bench",
    hub=HubFiles("lmms-lab/SEED-Bench", "data/test-*.parquet"),
    headline="accuracy",
    metrics=accuracy_only,
    rows=_rows,
    question=_question,
    image=lambda row: row.get("data_id"),
    image_folders=("SEED-Bench-image",),
)
