"""What must stay the same for new rows to be comparable with those that a folder holds."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vic_graph.errors import VicInputError
from vic_graph.evaluation.questions import Question
from vic_graph.evaluation.runs import upgrade
from vic_graph.evaluation.runs.folder import (
    RESULTS,
    ResultRow,
    Run,
    image_digests,
    read_manifest,
    read_rows,
    read_run,
)
from vic_graph.evaluation.runs.manifest import Manifest
from vic_graph.evaluation.runs.methods import Definition, in_effect, plans
from vic_graph.models import ModelHandle

_CODE = ("router", "function")

Todo = dict[str, dict[tuple[str, int], ResultRow | None]]
"""Question id -> method and repeat -> the error row of an earlier try, if there was one."""


class FolderRefusedError(VicInputError):
    def __init__(self, folder: Path, reason: str, otherwise: str = "choose another --out") -> None:
        super().__init__(f"Cannot resume {folder}: {reason}. Run it as before, or {otherwise}.")


@dataclass(frozen=True)
class Start:
    """Where a run starts from. Working it out writes nothing."""

    manifest: Manifest
    questions: dict[str, Question]
    """The folder's and this run's."""
    stored: Run | None = None
    """None where the folder holds no reply."""
    incomplete: set[str] = field(default_factory=set)
    """The questions that an earlier version asked without all their images, or their plan."""
    new_notes: list[str] = field(default_factory=list)
    failed: list[ResultRow] = field(default_factory=list)
    """The error rows of a folder with no reply, without which a run could never pass them."""

    def rows(self) -> Iterator[ResultRow]:
        """The stored rows, as today's rules grade them against today's reading of the data."""
        if self.stored is None:
            yield from self.failed
            return
        for row in read_rows(self.stored.path):
            question = self.questions.get(row["id"])
            if question and row["id"] in self.incomplete and self._lacked_something(row, question):
                yield ResultRow(id=row["id"], method=row["method"], error=upgrade.ASKED_AGAIN)
            else:
                yield self.stored.as_of_today(row, question) if question else row

    def todo(self, questions: Sequence[Question], methods: Collection[str], repeats: int) -> Todo:
        keys = [(method, repeat) for repeat in range(repeats) for method in methods]
        todo: Todo = {question.id: dict.fromkeys(keys) for question in questions}
        for row in self.rows():
            if (key := (row["method"], row.get("repeat", 0))) in todo.get(row["id"], ()):
                if "error" in row:
                    todo[row["id"]][key] = row
                else:
                    del todo[row["id"]][key]
        return todo

    def _lacked_something(self, row: ResultRow, question: Question) -> bool:
        assert self.stored is not None
        definition = self.stored.definitions.get(row["method"], {})
        lacked_images = self.stored.all_images[question.id] != image_digests(question)
        return "strategy" in definition and (lacked_images or plans(definition["strategy"]))


def find_start(
    folder: Path,
    now: Manifest,
    data: Sequence[Question],
    asked: Sequence[Question],
    models: Mapping[str, ModelHandle],
) -> Start:
    """Join this run to what the folder holds, or refuse.

    Args:
        folder: It need not exist.
        now: This run alone.
        data: The whole data set.
        asked: This run's sample of it.
        models: This run's model, planner and judge, by role.
    """
    if not _has_replies(folder):  # As after a mistyped model name.
        by_id = {question.id: question for question in asked}
        rows = read_rows(folder) if (folder / RESULTS).is_file() else ()
        failed = [row for row in rows if row["id"] in by_id and row["method"] in now.methods]
        return Start(now, by_id, failed=failed)
    stored, before = read_run(folder), read_manifest(folder)
    upgrade.rename_models(before, models)
    is_unchecked = upgrade.renew_fingerprints(before, now)
    manifest = _joined(folder, before, now)
    wanted = stored.questions.keys() | {question.id for question in asked}
    questions = {question.id: question for question in data if question.id in wanted}
    # Scored predictions also cover text-only rows, which a run leaves out.
    questions |= {
        id: question
        for id, question in stored.questions.items()
        if id not in questions and not stored.all_images[id]
    }
    incomplete = _check_questions(stored, questions, exactly=before.rules == now.rules)
    is_reworded = stored.is_outdated and any(
        was.prompt != questions[id].prompt for id, was in stored.questions.items()
    )
    notes = [upgrade.REGRADED] * stored.is_outdated + [upgrade.NEW_WORDING] * is_reworded
    notes += [upgrade.ASKED_AGAIN] * bool(incomplete) + [upgrade.UNCHECKED] * is_unchecked
    manifest.notes = list(dict.fromkeys(manifest.notes + notes))
    new_notes = [note for note in manifest.notes if note not in before.notes]
    return Start(manifest, questions, stored, incomplete, new_notes)


def _check_questions(stored: Run, questions: Mapping[str, Question], *, exactly: bool) -> set[str]:
    """Refuse changed data, and return the ids that have gained images or a plan.

    Other rules read the same row differently, so it cannot be compared `exactly`.
    """
    incomplete = set()
    for id, was in stored.questions.items():
        if (now := questions.get(id)) is None:
            raise FolderRefusedError(stored.path, f"its data differs: question {id} is gone")
        images, new_images = stored.all_images[id], image_digests(now)
        asked_alike = was.chain == now.chain and images == new_images
        if not images or not new_images:  # Predictions are scored without images.
            same = upgrade.same_question(was, now)
        elif exactly:
            same = asked_alike and _content(was) == _content(now)
        else:
            same = images[0] in new_images and upgrade.same_question(was, now)
            incomplete |= set() if asked_alike else {id}
        if not same:
            raise FolderRefusedError(
                stored.path, f"its data differs: question {id}, its answer or its image changed"
            )
    return incomplete


def _joined(folder: Path, before: Manifest, now: Manifest) -> Manifest:
    """The folder's manifest with this run's methods added."""
    known: dict[str, Any] = {}
    for name in ("benchmark", "server", "model", "planner", "judge", "scorer", "seed"):
        was, given = getattr(before, name), getattr(now, name)
        may_be_unknown = name not in ("judge", "scorer") and None in (was, given)
        if not (may_be_unknown or was == before.same_code.get(given, given)):
            reason = f"its {name} is {_shown(was)}, not {_shown(given)}"
            if name == "server":
                reason = f"it was run {'with' if was else 'without'} --server"
            raise FolderRefusedError(folder, reason)
        known[name] = given if was is None else was
    for role in ("model", "planner", "judge"):
        change = _change(before.sampling_of(role), now.sampling_of(role))
        if change and getattr(before, role) and getattr(now, role):
            raise FolderRefusedError(folder, f"its settings differ: {change}")
    if None not in (before.seed, now.seed) and before.response_format != now.response_format:
        raise FolderRefusedError(folder, "its schema differs")
    for name in before.definitions.keys() & now.definitions.keys():
        _check_method(folder, name, before, now.definitions[name])
    prompts = now.default_prompts or before.default_prompts
    new_prompts = any(prompts.get(name) != was for name, was in before.default_prompts.items())
    return Manifest(
        **known,
        first_format=before.first_format,
        rules=now.rules,
        aliases=before.aliases | now.aliases,
        sampling=before.sampling | now.sampling,
        response_format=before.response_format or now.response_format,
        settings=before.settings or now.settings,
        default_prompts=prompts,
        methods=list(dict.fromkeys(before.methods + now.methods)),
        definitions=now.definitions | before.definitions,
        same_code=before.same_code,
        repeats=before.repeats
        | {name: max(count, before.repeats.get(name, 1)) for name, count in now.repeats.items()},
        notes=before.notes + [upgrade.NEW_PROMPTS] * new_prompts,
    )


def _check_method(folder: Path, name: str, before: Manifest, now: Definition) -> None:
    was = before.definitions[name]
    now = now | {key: before.same_code.get(now[key], now[key]) for key in _CODE if key in now}
    if ("strategy" in was) != ("strategy" in now):
        change = "it is another kind of method"
    elif was.get("router") != now.get("router") and was.get("strategy") == now.get("strategy"):
        change = f"its router is {was.get('router')}, not {now.get('router')}"
    else:
        change = _change(in_effect(was), in_effect(now))
    if change:
        raise FolderRefusedError(
            folder,
            f"the method {name!r} differs: {change}",
            "give the method another name, or choose another --out",
        )


def _change(before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    for name in {**before, **after}:
        if before.get(name) != after.get(name):
            if name.endswith(("_prompt", "_schema")):
                return f"{name} has changed"
            return f"{name} was {_shown(before.get(name))}, and is now {_shown(after.get(name))}"
    return ""


def _content(question: Question) -> object:
    return question.prompt, question.expected, question.answers


def _has_replies(folder: Path) -> bool:
    if not (folder / RESULTS).is_file():
        return False
    with (folder / RESULTS).open("rb") as file:
        return any(b'"response":' in line for line in file)


def _shown(value: object) -> str:
    return "none" if value is None else str(value)
