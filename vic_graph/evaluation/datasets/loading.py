"""From a benchmark's rows to checked questions."""

import warnings
from dataclasses import replace
from pathlib import Path

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.base import Benchmark
from vic_graph.evaluation.datasets.pictures import Pictures, embedded_in, reference_in
from vic_graph.evaluation.datasets.source import Source
from vic_graph.evaluation.datasets.tables import Faults, RowFault, quoted
from vic_graph.evaluation.datasets.tables.row import some_of
from vic_graph.evaluation.questions import Picture, Question, bare_question


def load(
    benchmark: Benchmark, source: Source, images: Path | None, need_images: bool, unlabelled: bool
) -> list[Question]:
    if need_images and images and not images.is_dir():
        raise VicInputError(f"{images} is not a folder. Give --images the folder of images.")
    pictures, faults, notes = Pictures(benchmark, images), Faults(), Faults()
    questions: dict[str, Question] = {}
    first_rows: dict[str, int] = {}
    by_index: dict[str, tuple[Picture, ...]] = {}
    borrowers: list[tuple[Path, int, str, str]] = []
    skipped: list[int] = []
    for row in benchmark.rows(source):
        with faults.of(row):
            question = benchmark.question(row)
            if not question.answer:
                skipped.append(row.number)
                if not unlabelled:
                    continue
            for note in row.notes:
                notes.add(row.file, row.number, note)
            if question.id in questions:
                raise RowFault(
                    f"row {first_rows[question.id]} has the id {quoted(question.id)} too"
                )
            named = benchmark.image(row) if need_images else ""
            if named is None:
                continue
            questions[question.id], first_rows[question.id] = question, row.number
            if need_images and (index := reference_in(row)):
                borrowers.append((row.file, row.number, question.id, index))
            elif need_images:
                cells = [embedded_in(row) or named] if isinstance(named, str) else named or [""]
                found = by_index[row.get("index")] = tuple(pictures.of(row, c) for c in cells)
                questions[question.id] = replace(question, pictures=found)
    for file, number, id_, index in borrowers:
        if index in by_index:
            questions[id_] = replace(questions[id_], pictures=by_index[index])
        else:
            faults.add(file, number, f"no row {quoted(index)} to take the image from")
    faults.raise_any(
        f"Check that this is {benchmark.name} data and mend those rows"
        + ("; --images names an image folder that lies elsewhere." if need_images else ".")
    )
    if skipped and not any(question.answer for question in questions.values()):
        raise VicInputError(f"{source.path} has no gold answer in any row. Fill in 'answer'.")
    if skipped:
        rows = "rows" if skipped[1:] else "row"
        said = f"Skipped {len(skipped):,} {rows} with an empty answer: {rows} {some_of(skipped)}."
        warnings.warn(said, stacklevel=1)
    if not questions:
        raise VicInputError(f"{source.path} holds no {benchmark.name} questions. Check --data.")
    if text := str(notes):
        warnings.warn(f"{text}.", stacklevel=1)
    return benchmark.finish([_completed(question) for question in questions.values()])


def _completed(question: Question) -> Question:
    return replace(
        question,
        group=question.group or " ".join(each.key for each in question.pictures) or question.id,
        text=question.text or bare_question(question.prompt),
    )
