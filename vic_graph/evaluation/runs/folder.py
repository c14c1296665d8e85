"""A run folder's files, and reading them. A folder is whole by itself: it needs no data set."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NotRequired, TypedDict

from vic_graph.errors import VicInputError
from vic_graph.evaluation.questions import Question, question_from_json
from vic_graph.evaluation.questions import question_to_json as question_to_json
from vic_graph.trace import Trace

FORMAT = 1
MANIFEST = "run.json"
QUESTIONS = "questions.jsonl"
RESULTS = "results.jsonl"
THUMBNAILS = "thumbnails"
PLANS = "plans.sqlite"
LOCK = "lock"


class ResultRow(TypedDict):
    """One method's go at one question. With `error` it is not scored, whatever else it holds."""

    id: str
    method: str
    response: NotRequired[str]
    extracted: NotRequired[str | None]
    correct: NotRequired[bool]
    trace: NotRequired[Trace]
    seconds: NotRequired[float]
    error: NotRequired[str]


@dataclass(frozen=True)
class Run:
    """What a folder holds. A run that was stopped has questions with no row yet."""

    path: Path
    benchmark: str
    model: str
    planner: str
    methods: list[str]
    questions: dict[str, Question] = field(repr=False)
    images: dict[str, str] = field(repr=False)
    """The digest of each question's image, which also names its thumbnail."""

    def thumbnail(self, id: str) -> Path | None:
        """The question's image as a small JPEG, if it has been asked."""
        path = thumbnail_path(self.path, self.images[id])
        return path if self.images[id].isalnum() and path.is_file() else None

    def rows(self) -> Iterator[ResultRow]:
        """The latest row of each id and method, streamed."""
        return read_rows(self.path)


def read_run(path: str | Path) -> Run:
    """Open a folder that `vic eval` wrote or is writing."""
    path = Path(path)
    manifest = read_manifest(path)
    try:
        with (path / QUESTIONS).open("rb") as file:
            questions, images = {}, {}
            for record in map(json.loads, file):
                questions[record["id"]] = question_from_json(record)
                images[record["id"]] = record["image"]
        (path / RESULTS).stat()
        return Run(
            path=path,
            benchmark=manifest["benchmark"],
            model=manifest["model"] or "unknown",
            planner=manifest["planner"] or manifest["model"] or "unknown",
            methods=manifest["methods"],
            questions=questions,
            images=images,
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise VicInputError(f"The run folder {path} is damaged: {error!r}") from error


def read_rows(folder: Path) -> Iterator[ResultRow]:
    with (folder / RESULTS).open("rb") as file:
        for offset in sorted(latest_offsets(file).values()):
            file.seek(offset)
            yield json.loads(file.readline())


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        raise VicInputError(
            f"{folder} has no {MANIFEST}. Name a folder that `vic eval --out` wrote."
        )
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        newer = manifest["format"] > FORMAT
    except (ValueError, KeyError, TypeError) as error:
        raise VicInputError(f"{path} is damaged, or was not written by `vic eval`.") from error
    if newer:
        raise VicInputError(
            f"{folder} has format {manifest['format']}, and this version reads up to {FORMAT}. "
            "Upgrade vic-graph."
        )
    return manifest


def latest_offsets(results: IO[bytes]) -> dict[tuple[str, str], int]:
    """Where the last whole row of each id and method starts. A torn line counts as not written."""
    offsets, offset = {}, 0
    for line in results:
        try:
            row = json.loads(line)
            offsets[row["id"], row["method"]] = offset
        except (ValueError, KeyError, TypeError):
            pass
        offset += len(line)
    return offsets


def thumbnail_path(folder: Path, image_digest: str) -> Path:
    return folder / THUMBNAILS / f"{image_digest}.jpg"
