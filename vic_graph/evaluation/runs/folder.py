"""A run folder's files, and reading them. A folder is whole by itself: it needs no data set.

- run.json: the format (2), benchmark, seed, models, aliases, judge, scorer, rules, and each
  method's definitions and repeats.

- results.jsonl: a line for each id, method and repeat, with response, extracted, correct, trace,
  seconds and dollars, or error. The last one counts.

- questions.jsonl: each question's id, prompt, expected, answer, group, categories, facts, extra
  and image digest.

- thumbnails/: each page that was used, at up to 2 megapixels.

- plans.sqlite: the plans, which methods share. Each repeat has its own.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NotRequired, TypedDict, cast

from vic_graph.errors import VicInputError
from vic_graph.evaluation.questions import (
    RULES_VERSION,
    Question,
    question_from_json,
)
from vic_graph.evaluation.runs import upgrade
from vic_graph.evaluation.runs.manifest import FORMAT, Manifest
from vic_graph.evaluation.runs.manifest import MANIFEST as MANIFEST
from vic_graph.evaluation.runs.methods import METHODS, Definition
from vic_graph.trace import Trace

QUESTIONS = "questions.jsonl"
RESULTS = "results.jsonl"
THUMBNAILS = "thumbnails"
EARLIER_RESULTS = "results.earlier.jsonl"
LOCK = "lock"

RowKey = tuple[str, str, int]
"""A question's id, a method and a repeat."""


class ResultRow(TypedDict):
    """One method's reply to one question. With `error` it is not scored, whatever else it holds."""

    id: str
    method: str
    repeat: NotRequired[int]
    """Counted from 0, which is left out."""
    response: NotRequired[str]
    extracted: NotRequired[str | None]
    correct: NotRequired[bool]
    fields: NotRequired[dict[str, bool]]
    score: NotRequired[float]
    trace: NotRequired[Trace]
    """Scored predictions have none, and a user's own function need not give one."""
    seconds: NotRequired[float]
    dollars: NotRequired[float]
    """What its own calls cost, where their prices are known."""
    thumbnails: NotRequired[dict[str, str]]
    """With a document of several pages, the thumbnail's name for each image number in the trace."""
    error: NotRequired[str]


@dataclass(frozen=True)
class Run:
    """What a folder holds. A run that was stopped has questions with no row yet."""

    path: Path
    benchmark: str
    model: str
    planner: str
    judge: str | None
    scorer: str | None
    grading: dict[str, Any]
    """The judge, scorer and rules. Verdicts are comparable only where these are equal."""
    methods: list[str]
    definitions: dict[str, Definition] = field(repr=False)
    """All that defines each method: its models, settings and code."""
    direct_definition: Definition = field(repr=False)
    """What `direct` would be, had it run here."""
    repeats: dict[str, int]
    notes: list[str]
    questions: dict[str, Question] = field(repr=False)
    images: dict[str, str] = field(repr=False)
    """The digest of each question's first image, which also names its thumbnail."""
    all_images: dict[str, tuple[str, ...]] = field(repr=False)
    is_outdated: bool
    """Whether the stored verdicts come from other rules, so that `rows` grades them again."""
    rules: int = RULES_VERSION
    """Those behind the stored verdicts."""

    def thumbnails(self, id: str) -> list[Path]:
        """The question's images as JPEGs, of a document the first page, if it has been asked."""
        paths = (thumbnail_path(self.path, each) for each in self.all_images[id] if each.isalnum())
        return [path for path in paths if path.is_file()]

    def thumbnail(self, id: str) -> Path | None:
        return next(iter(self.thumbnails(id)), None)

    def rows(self) -> Iterator[ResultRow]:
        """The latest row of each id, method and repeat, streamed."""
        for row in read_rows(self.path):
            question = self.questions.get(row["id"])
            yield self.as_of_today(row, question) if question else row

    def as_of_today(self, row: ResultRow, question: Question) -> ResultRow:
        """The row with the verdict of today's rules."""
        if not self.is_outdated:
            return row
        was, judged = self.questions[row["id"]], self.judge is not None
        regraded = upgrade.regraded(row, question, was=was, judged=judged, rules=self.rules)
        return cast(ResultRow, regraded)


def read_run(path: str | Path) -> Run:
    """Open a folder that `vic eval` wrote or is writing."""
    path = Path(path)
    manifest = read_manifest(path)
    questions, images = {}, {}
    try:
        with (path / QUESTIONS).open("rb") as file:
            for record in map(json.loads, file):
                questions[record["id"]] = question_from_json(record)
                images[record["id"]] = tuple(filter(None, record.get("images", [record["image"]])))
        (path / RESULTS).stat()
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise VicInputError(f"The run folder {path} is damaged: {error!r}") from error
    is_outdated = manifest.rules != RULES_VERSION and manifest.scorer is None
    graders = {"judge": manifest.judge, "scorer": manifest.scorer, "rules": RULES_VERSION}
    return Run(
        path=path,
        benchmark=manifest.benchmark,
        model=manifest.model or "unknown",
        planner=manifest.planner or manifest.model or "unknown",
        judge=manifest.judge,
        scorer=manifest.scorer,
        grading=graders | manifest.sampling_of("judge"),
        methods=manifest.methods,
        definitions={
            name: manifest.complete(manifest.definitions.get(name, METHODS.get(name, {})))
            for name in manifest.methods
        },
        direct_definition=manifest.complete(manifest.settings | METHODS["direct"]),
        repeats={name: manifest.repeats.get(name, 1) for name in manifest.methods},
        notes=list(dict.fromkeys(manifest.notes + [upgrade.REGRADED] * is_outdated)),
        questions=questions,
        images={id: next(iter(digests), "") for id, digests in images.items()},
        all_images=images,
        is_outdated=is_outdated,
        rules=manifest.rules,
    )


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise VicInputError(
            f"{folder} has no {MANIFEST}. Name a folder that `vic eval --out` wrote."
        )
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] <= FORMAT:
            return Manifest(**(upgrade.from_format_1(stored) if stored["format"] == 1 else stored))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise VicInputError(f"{path} is damaged, or was not written by `vic eval`.") from error
    raise VicInputError(
        f"{folder} has format {stored['format']}, and this version reads up to {FORMAT}. "
        "Upgrade vic-graph."
    )


def read_rows(folder: Path) -> Iterator[ResultRow]:
    with (folder / RESULTS).open("rb") as file:
        for offset in sorted(latest_offsets(file).values()):
            file.seek(offset)
            yield json.loads(file.readline())


def key_of(row: ResultRow) -> RowKey:
    return row["id"], row["method"], row.get("repeat", 0)


def latest_offsets(results: IO[bytes]) -> dict[RowKey, int]:
    """Where the last whole row of each key starts. A torn line counts as not written."""
    offsets, offset = {}, 0
    for line in results:
        try:  # noqa: SIM105 (`suppress` is slow in a loop)
            offsets[key_of(json.loads(line))] = offset
        except (ValueError, KeyError, TypeError):
            pass
        offset += len(line)
    return offsets


def image_digests(question: Question) -> tuple[str, ...]:
    return tuple(hashlib.sha256(each.key.encode()).hexdigest()[:24] for each in question.pictures)


def plans_path(folder: Path, repeat: int) -> Path:
    return folder / (f"plans-{repeat}.sqlite" if repeat else "plans.sqlite")


def thumbnail_path(folder: Path, name: str) -> Path:
    return folder / THUMBNAILS / f"{name}.jpg"
