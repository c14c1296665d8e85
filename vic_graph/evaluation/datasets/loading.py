"""From a benchmark's rows to checked questions."""

from dataclasses import replace
from pathlib import Path

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.base import Benchmark
from vic_graph.evaluation.datasets.pictures import Pictures, reference_in
from vic_graph.evaluation.datasets.tables import Faults, RowFault, quoted
from vic_graph.evaluation.questions import Picture, Question


def load(
    benchmark: Benchmark, data: Path, images: Path | None, need_images: bool
) -> list[Question]:
    if not data.exists():
        raise VicInputError(f"{data} does not exist. Give --data a questions file or its folder.")
    if need_images and images and not images.is_dir():
        raise VicInputError(f"{images} is not a folder. Give --images the folder of images.")
    pictures, faults = Pictures(benchmark, images), Faults()
    questions: dict[str, Question] = {}
    first_rows: dict[str, int] = {}
    by_index: dict[str, Picture] = {}
    borrowers: list[tuple[Path, int, str, str]] = []
    for row in benchmark.rows(data):
        with faults.of(row):
            question = benchmark.question(row)
            if question is None:
                continue
            if question.id in questions:
                raise RowFault(
                    f"row {first_rows[question.id]} has the id {quoted(question.id)} too"
                )
            name = benchmark.image(row)
            if need_images and name is None:
                continue
            questions[question.id], first_rows[question.id] = question, row.number
            if need_images and (index := reference_in(row)):
                borrowers.append((row.file, row.number, question.id, index))
            elif need_images:
                picture = pictures.inside(row) or pictures.beside(row, name or "")
                by_index[row.get("index")] = picture
                questions[question.id] = replace(question, pictures=(picture,))
    for file, number, id_, index in borrowers:
        if index in by_index:
            questions[id_] = replace(questions[id_], pictures=(by_index[index],))
        else:
            faults.add(file, number, f"no row {quoted(index)} to take the image from")
    faults.raise_any(
        f"Check that this is {benchmark.name} data and mend those rows"
        + ("; --images names an image folder that lies elsewhere." if need_images else ".")
    )
    if not questions:
        raise VicInputError(f"{data} holds no {benchmark.name} questions. Check --data.")
    return [_grouped(question) for question in questions.values()]


def _grouped(question: Question) -> Question:
    if question.group:
        return question
    return replace(question, group=question.picture.key if question.picture else question.id)
