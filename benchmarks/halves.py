"""Split four data sets in two by pair, figure set or image: one half to tune on, one to report.

python -m benchmarks.halves    # writes runs/halves/{tune,test}/, in each set's own layout
"""

import csv
import json
import os
import random
from pathlib import Path
from typing import Any, NamedTuple

from vic_graph.evaluation.datasets import load_questions, sample

SEED = 0
HALVES = Path("runs/halves")
RECEIPT_QUESTIONS = {
    "total": ("What is the total amount?", "amount"),
    "date": ("What is the date?", "date"),
    "company": ("What is the company's name?", "name"),
}
RECEIPT_SCHEMA = {
    "type": "object",
    "properties": {
        "total": {"type": "number", "description": "The total amount"},
        "date": {"type": "string", "format": "date"},
        "company": {"type": "string", "description": "The company's name"},
    },
    "required": ["total", "date", "company"],
}


class DataSet(NamedTuple):
    benchmark: str
    questions: str
    images: str


DATA_SETS = {
    "receipts": DataSet("custom", "questions.csv", "img"),
    "coco-objects": DataSet("pope", "questions.jsonl", "images"),
    "mmvp": DataSet("mmvp", "Questions.csv", "MMVP Images"),
    "hallusionbench": DataSet(
        "hallusionbench", "HallusionBench_with_images.json", "hallusion_bench"
    ),
}


def folder_of(name: str) -> Path:
    return Path(os.environ["VIC_DATA"]) / name


def receipts(half: str) -> dict[str, dict[str, str]]:
    """The labelled fields of each receipt in one half, by its image's name."""
    folder = folder_of("receipts")
    images = sorted((folder / "img").iterdir())
    random.Random(SEED).shuffle(images)
    middle = len(images) // 2
    return {
        image.name: json.loads((folder / "key" / f"{image.stem}.json").read_bytes())
        for image in (images[:middle] if half == "tune" else images[middle:])
    }


def receipt_objects(half: str) -> list[dict[str, str]]:
    """A row for each receipt, with a column for each field."""
    return [
        {"id": Path(image).stem, "image": image, **{f: labels[f] for f in RECEIPT_QUESTIONS}}
        for image, labels in receipts(half).items()
    ]


def half_file(name: str, half: str) -> Path:
    """The questions of one half, written anew from the fixed seed."""
    data = DATA_SETS[name]
    source, target = folder_of(name) / data.questions, HALVES / half / name / data.questions
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("w", encoding="utf-8", newline="") as out:
        if name == "receipts":
            csv.writer(out).writerows(_receipt_rows(half))
            return target
        questions = load_questions(data.benchmark, source, need_images=False)
        tuning = {question.id for question in sample(questions, len(questions) // 2, SEED)}
        wanted = [(question.id in tuning) == (half == "tune") for question in questions]

        def kept(rows: list[Any]) -> list[Any]:
            return [row for row, keep in zip(rows, wanted, strict=True) if keep]

        text = source.read_text(encoding="utf-8")
        if source.suffix == ".csv":
            header, *rows = csv.reader(text.splitlines())
            csv.writer(out).writerows([header, *kept(rows)])
        elif source.suffix == ".json":
            json.dump(kept(json.loads(text)), out)
        else:
            out.writelines(kept(text.splitlines(keepends=True)))
    return target


def _receipt_rows(half: str) -> list[list[str]]:
    return [
        ["id", "image", "question", "answer", "kind", "category"],
        *(
            [f"{Path(image).stem}-{field}", image, question, labels[field], kind, field]
            for image, labels in receipts(half).items()
            for field, (question, kind) in RECEIPT_QUESTIONS.items()
        ),
    ]


def main() -> None:
    for name in DATA_SETS:
        for half in ("tune", "test"):
            print(half_file(name, half))


if __name__ == "__main__":
    main()
