"""MME: two yes-or-no questions an image, in fourteen subtasks of 200 points each."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets.base import Benchmark, HubFiles
from vic_graph.evaluation.datasets.cells import YES_NO, gold_yes_no, prompt_for
from vic_graph.evaluation.datasets.metrics import accuracy, pair_accuracy
from vic_graph.evaluation.datasets.source import Source, exports
from vic_graph.evaluation.datasets.tables import Row, reading
from vic_graph.evaluation.questions import Graded, Question

_COGNITION = (
    "commonsense_reasoning",
    "numerical_calculation",
    "text_translation",
    "code_reasoning",
)
_PERCEPTION = (
    *("existence", "count", "position", "color", "posters"),
    *("celebrity", "scene", "landmark", "artwork", "OCR"),
)
_SUBTASKS = (*_PERCEPTION, *_COGNITION)


def _rows(source: Source) -> Iterator[Row]:
    asked: Counter[tuple[str, str]] = Counter()
    for row in _rows_of_layout(source):
        image = row.get("image_path", "question_id").replace("\\", "/")
        row.cells["image_name"] = PurePosixPath(image).name
        pair = row.get("category"), row.get("image_name")
        row.cells["turn"] = asked[pair]
        asked[pair] += 1
        yield row


def _rows_of_layout(source: Source) -> Iterator[Row]:
    data = source.path
    if data.suffix == ".txt":
        yield from _lines(data, data.stem)
    elif folders := [path for path in _subtask_paths(data) if path.is_dir()]:
        for folder in folders:
            yield from _subtask_folder(folder)
    elif sheets := [path for name in _SUBTASKS if (path := data / f"{name}.txt").is_file()]:
        for sheet in sheets:
            yield from _lines(sheet, sheet.stem)
    elif data.is_dir() and not any(any(data.glob(pattern)) for pattern in exports()):
        raise VicInputError(
            f"{data} holds no MME subtasks. Give --data the folder that holds existence, count "
            "and the others, or a parquet or TSV file."
        )
    else:
        yield from source.rows(*exports())


def _subtask_paths(data: Path) -> list[Path]:
    return [data] if data.name in _SUBTASKS else [data / name for name in _SUBTASKS]


def _subtask_folder(folder: Path) -> Iterator[Row]:
    """Images and their questions side by side, or in a folder each."""
    files = [*folder.glob("[!.]*.*"), *folder.glob("*/[!.]*.*")]
    images = {file.stem: file for file in files if file.suffix != ".txt"}
    usual_suffix = ".png" if folder.name in _COGNITION else ".jpg"  # Scoring needs no images.
    for file in sorted(file for file in files if file.suffix == ".txt"):
        image = images[file.stem].absolute() if file.stem in images else file.stem + usual_suffix
        for number, cells in _split(file):
            named = dict(zip(("question", "answer"), cells, strict=False))
            yield Row(file, number, {"category": folder.name, "image_path": str(image), **named})


def _lines(sheet: Path, subtask: str) -> Iterator[Row]:
    """The evaluation tool's layout: a file a subtask, whose lines name their image."""
    for number, cells in _split(sheet):
        named = dict(zip(("image_path", "question", "answer"), cells, strict=False))
        yield Row(sheet, number, {"category": subtask, **named})


def _split(file: Path) -> Iterator[tuple[int, list[str]]]:
    with reading(file):
        lines = file.read_text(encoding="utf-8-sig").split("\n")
    return ((number, line.split("\t")) for number, line in enumerate(lines, 1) if line.strip())


def _question(row: Row) -> Question:
    subtask = row.need("category")
    row.need("image_path", "question_id")
    pair = f"{subtask}/{row.get('image_name')}"
    return Question(
        id=f"{pair}/{row.get('turn')}",
        prompt=prompt_for(row.need("question"), YES_NO),
        expected=YES_NO,
        answer=gold_yes_no(row.need("answer")),
        group=pair,
        categories=(subtask,),
    )


def _image(row: Row) -> str:
    path = row.get("image_path", "question_id")
    return path if Path(path).is_absolute() else f"{row.get('category')}/{row.get('image_name')}"


def _subtask_scores(graded: Sequence[Graded], pair_weight: float = 1.0) -> dict[str, float]:
    subtasks = defaultdict(list)
    for item in graded:
        subtasks[item.question.categories[0]].append(item)
    return {
        name: 100 * (accuracy(items) + pair_weight * pair_accuracy(items))
        for name, items in subtasks.items()
    }


def _metrics(graded: Sequence[Graded]) -> dict[str, float]:
    metrics = {"accuracy": accuracy(graded)}
    # The paper divides the right pairs by questions, not by images, which halves that term.
    for prefix, pair_weight in (("", 1.0), ("paper_", 0.5)):
        scores = _subtask_scores(graded, pair_weight)
        cognition = sum(scores.pop(name, 0.0) for name in _COGNITION)
        perception = sum(scores.values(), 0.0)
        metrics[f"{prefix}total"] = perception + cognition
        metrics[f"{prefix}perception"] = perception
        metrics[f"{prefix}cognition"] = cognition
    return metrics


BENCHMARK = Benchmark(
    name="mme",
    title="MME",
    hub=HubFiles("lmms-lab/MME", "data/test-*.parquet"),
    headline="total",
    metrics=_metrics,
    rows=_rows,
    question=_question,
    image=_image,
    image_folders=("images",),
    details=lambda graded: {"subtasks": _subtask_scores(graded)},
)
