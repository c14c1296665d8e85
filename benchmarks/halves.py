"""Split three data sets in two by pair, figure set or image: one half to tune on, one to report.

python -m benchmarks.halves    # writes runs/halves/{tune,test}/, in each set's own layout
"""

import csv
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from vic_graph.evaluation.datasets import load_questions, sample

SEED = 0
HALVES = Path("runs/halves")


class DataSet(NamedTuple):
    benchmark: str
    questions: str
    images: str


DATA_SETS = {
    "mmvp": DataSet("mmvp", "Questions.csv", "MMVP Images"),
    "hallusionbench": DataSet(
        "hallusionbench", "HallusionBench_with_images.json", "hallusion_bench"
    ),
    "coco-objects": DataSet("pope", "questions.jsonl", "images"),
}


def folder_of(name: str) -> Path:
    return Path(os.environ["VIC_DATA"]) / name


def half_file(name: str, half: str) -> Path:
    """The questions of one half, written anew from the fixed seed."""
    data = DATA_SETS[name]
    source, target = folder_of(name) / data.questions, HALVES / half / name / data.questions
    questions = load_questions(data.benchmark, source, need_images=False)
    tuning = {question.id for question in sample(questions, len(questions) // 2, SEED)}
    wanted = [(question.id in tuning) == (half == "tune") for question in questions]

    def kept(rows: list[Any]) -> list[Any]:
        return [row for row, keep in zip(rows, wanted, strict=True) if keep]

    target.parent.mkdir(parents=True, exist_ok=True)
    text = source.read_text(encoding="utf-8")
    with target.open("w", encoding="utf-8", newline="") as out:
        if source.suffix == ".csv":
            header, *rows = csv.reader(text.splitlines())
            csv.writer(out).writerows([header, *kept(rows)])
        elif source.suffix == ".json":
            json.dump(kept(json.loads(text)), out)
        else:
            out.writelines(kept(text.splitlines(keepends=True)))
    return target


def main() -> None:
    for name in DATA_SETS:
        for half in ("tune", "test"):
            print(half_file(name, half))


if __name__ == "__main__":
    main()
