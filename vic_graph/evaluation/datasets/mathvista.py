"""MathVista: mathematics in figures, answered by a choice, a number or a list."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.base import Benchmark, HubFiles
from vic_graph.evaluation.datasets.cells import (
    choices_of,
    expect_choice,
    gold_letter,
    list_in,
    prompt_for,
)
from vic_graph.evaluation.datasets.metrics import accuracy_only
from vic_graph.evaluation.datasets.pictures import path_in
from vic_graph.evaluation.datasets.source import Source, exports
from vic_graph.evaluation.datasets.tables import Row, RowFault, quoted, reading
from vic_graph.evaluation.grading import read_answer
from vic_graph.evaluation.questions import Expected, Question, bare_question


def _rows(source: Source) -> Iterator[Row]:
    prompts_beside = cache(_official_prompts)
    for row in source.rows("testmini.json", "data/testmini.json", *exports("testmini")):
        metadata = row.cells.get("metadata")
        cells = {**metadata, **row.cells} if isinstance(metadata, dict) else row.cells
        cells.setdefault("query", prompts_beside(row.file.parent).get(row.get("pid", "id")))
        yield replace(row, cells=cells)


def _official_prompts(folder: Path) -> dict[str, object]:
    file = folder / "query.json"
    if not file.is_file():
        return {}
    with reading(file):
        text = file.read_text(encoding="utf-8-sig")
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError) as error:
        raise VicInputError(f"{file} is not MathVista's prompts. Download it again.") from error


def _question(row: Row) -> Question:
    question, answer = row.need("question"), row.need("answer")
    if row.get("question_type") != "free_form" and (choices := choices_of(row)):
        expected = expect_choice(choices)
        gold = gold_letter(answer, choices, first="text")
    else:
        expected = _expected(row, answer)
        gold = read_answer(answer, expected) or ""
        if not gold:
            raise RowFault(f"the answer {quoted(answer)} is not of the type {expected.kind}")
    if question.startswith("Hint:"):  # VLMEvalKit's question is the official prompt.
        prompt = question
    else:
        unit = f" (in {row.get('unit')})" if row.get("unit") else ""
        prompt = row.get("query") or prompt_for(question + unit, expected)
    return Question(
        id=row.id("pid", "id", "index"),
        prompt=prompt,
        expected=expected,
        answer=gold,
        group="",  # Each question has a file of its own, but some hold the same image.
        # A chart in billions has the gold answer 1.45, and the reply "1.45 billion" is right.
        facts={} if expected.choices else {"scale_is_optional": "yes"},
        text=bare_question(question),
        categories=tuple(filter(None, [row.get("task"), *list_in(row.cells.get("skills"))])),
    )


def _expected(row: Row, answer: str) -> Expected:
    match row.need("answer_type"):
        case "float":
            places = row.get("precision").partition(".")[0]
            written = len(answer.partition(".")[2])
            return Expected("float", precision=int(places) if places.isdecimal() else written)
        case "integer":
            return Expected("integer")
        case "list":
            return Expected("list")
        case _:
            return Expected("text")


BENCHMARK = Benchmark(
    name="mathvista",
    title="MathVista",
    hub=HubFiles("AI4Math/MathVista", "data/testmini-*.parquet"),
    headline="accuracy",
    metrics=accuracy_only,
    rows=_rows,
    question=_question,
    image=lambda row: path_in(row, "image"),
    image_folders=("images",),
)
