"""POPE: is this object in the image?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from vic_graph.evaluation.datasets.base import Benchmark, HubFiles
from vic_graph.evaluation.datasets.cells import YES_NO, gold_yes_no, list_in, prompt_for
from vic_graph.evaluation.datasets.metrics import accuracy, yes_metrics
from vic_graph.evaluation.datasets.pictures import path_in
from vic_graph.evaluation.datasets.source import Source, exports
from vic_graph.evaluation.datasets.tables import Row
from vic_graph.evaluation.questions import Graded, Question


def _rows(source: Source) -> Iterator[Row]:
    first_split: dict[str, str] = {}
    for row in source.rows("*pope*.json", *exports(), "*.jsonl", "*.json"):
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
    # VLMEvalKit's file lists a question once for all its splits, and counts it in each.
    counted = [item for item in graded for _ in item.question.categories or [""]]
    return {"accuracy": accuracy(counted), **yes_metrics(counted)}


def _splits(graded: Sequence[Graded]) -> dict[str, dict[str, float]]:
    splits = defaultdict(list)
    for item in graded:
        for split in item.question.categories:
            splits[split].append(item)
    f1 = {split: yes_metrics(splits[split])["f1"] for split in sorted(splits)}
    return {"f1_by_split": f1} if f1 else {}


BENCHMARK = Benchmark(
    name="pope",
    title="POPE",
    hub=HubFiles("lmms-lab/POPE", "Full/adversarial-*.parquet"),  # The paper's split.
    headline="f1",
    metrics=_metrics,
    rows=_rows,
    question=_question,
    image=_image,
    image_folders=("images", "val2014"),
    details=_splits,
)
