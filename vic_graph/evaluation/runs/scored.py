"""Scored predictions as a method in a run folder, so that a report can compare them."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import cast

from vic_graph.evaluation.questions import RULES_VERSION, Graded, Question, Scorer, verdict_to_json
from vic_graph.evaluation.runs.fingerprints import fingerprint
from vic_graph.evaluation.runs.folder import RESULTS, ResultRow, read_rows
from vic_graph.evaluation.runs.manifest import Manifest
from vic_graph.evaluation.runs.methods import checked_name
from vic_graph.evaluation.runs.models import sampling
from vic_graph.evaluation.runs.progress import say
from vic_graph.evaluation.runs.resuming import find_start
from vic_graph.evaluation.runs.writer import RunWriter, locked, write_lines
from vic_graph.models import ModelHandle


def write_scored(
    out: Path,
    *,
    benchmark: str,
    name: str,
    questions: Sequence[Question],
    rows: Iterable[tuple[Graded, str]],
    judge: ModelHandle | None,
    scorer: Scorer | None = None,
) -> None:
    """Make a run folder, or join one of the same data and grading.

    `rows` are verdicts with their replies. They replace any predictions scored under that name.
    """
    now = Manifest(
        benchmark=benchmark,
        judge=judge.name if judge else None,
        scorer=None if scorer is None else fingerprint(scorer),
        rules=RULES_VERSION,
        sampling=sampling("judge", judge),
        methods=[checked_name(name)],
        definitions={name: {"predictions": name}},
    )
    scored = {graded.question.id: (graded, reply) for graded, reply in rows}
    with locked(out):
        models = {"judge": judge} if judge else {}
        start = find_start(out, now, questions, questions, models)
        if start.manifest.seed is not None:  # A run's sample stays as it is.
            start = find_start(out, now, questions, [], models)
        if outside := scored.keys() - start.questions.keys():
            say(f"{len(outside)} predictions are for questions that {out} lacks, and are left out.")
        new = (
            cast(
                ResultRow, {"id": id, "method": name, "response": reply, **verdict_to_json(graded)}
            )
            for id, (graded, reply) in scored.items()
            if id in start.questions
        )
        with closing(RunWriter(out, start)):
            others = (row for row in read_rows(out) if row["method"] != name)
            write_lines(out / RESULTS, chain(others, new))
        for note in start.new_notes:
            say(note)
