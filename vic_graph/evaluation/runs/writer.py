"""Writing a run folder so that a kill at any moment loses only what was in flight."""

import json
import shutil
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from vic_graph.errors import VicInputError
from vic_graph.evaluation.questions import Question, question_to_json
from vic_graph.evaluation.runs.folder import (
    EARLIER_RESULTS,
    LOCK,
    QUESTIONS,
    RESULTS,
    THUMBNAILS,
    ResultRow,
    image_digests,
    latest_offsets,
    read_manifest,
    thumbnail_path,
)
from vic_graph.evaluation.runs.manifest import MANIFEST, Manifest
from vic_graph.evaluation.runs.resuming import FolderRefusedError, Start
from vic_graph.evaluation.runs.thumbnails import jpeg_of
from vic_graph.images.pages import Page

_UNFINISHED = ".tmp"


class RunWriter:
    """Writes to a folder that this process has `locked`."""

    def __init__(self, path: Path, start: Start) -> None:
        self.path = path
        self._manifest = start.manifest
        self._lock = threading.Lock()
        self._closed = False
        if start.stored is None:
            # First, since only a manifest marks the folder as ours.
            write_manifest(path, start.manifest)
            write_lines(path / RESULTS, start.rows())
        elif start.stored.is_outdated or start.incomplete:
            if start.incomplete and not (path / EARLIER_RESULTS).exists():
                shutil.copy(path / RESULTS, path / EARLIER_RESULTS)
            write_lines(path / RESULTS, start.rows())
        write_lines(path / QUESTIONS, (_record(q, start) for q in start.questions.values()))
        # Last, so that an upgrade that is killed is made again.
        write_manifest(path, start.manifest)
        (path / THUMBNAILS).mkdir(exist_ok=True)
        _keep_latest_rows(path / RESULTS)

    def append(self, row: ResultRow) -> None:
        with self._lock:
            if not self._closed:
                with (self.path / RESULTS).open("ab") as file:
                    file.write(_line(row))

    def close(self) -> None:
        """Replies that come later are dropped: by then another process may own the folder."""
        with self._lock:
            self._closed = True
        _keep_latest_rows(self.path / RESULTS)

    def keep_thumbnail(self, name: str, page: Page) -> None:
        if not (path := thumbnail_path(self.path, name)).exists():
            # Questions that share an image may be here at once, so each has its own draft.
            _write_whole(path, [jpeg_of(page)], draft=str(threading.get_ident()))

    def record_model(self, role: str, name: str, *, is_alias: bool = False) -> None:
        """Note a server's model, planner or alias, which only its traces name."""
        names = self._manifest.aliases if is_alias else vars(self._manifest)
        with self._lock:
            if names.get(role) is None and not self._closed:
                names[role] = name
                write_manifest(self.path, self._manifest)
        if names.get(role, name) != name:
            raise FolderRefusedError(self.path, f"its {role} is {names[role]}, not {name}")

    def record_same_code(self, fingerprints: Mapping[str, str]) -> None:
        """Note each function's fingerprint after the run, which differs if it keeps a log."""
        same = self._manifest.same_code
        with self._lock:
            same |= {now: same.get(was, was) for was, now in fingerprints.items() if now != was}
            write_manifest(self.path, self._manifest)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    check_is_ours(path)
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / LOCK, blocking=False).acquire()
    except Timeout:
        raise VicInputError(
            f"{path} is in use by another process. Wait for it, or choose another --out."
        ) from None
    with lock:
        yield


def check_is_ours(path: Path) -> None:
    if (path / MANIFEST).exists():
        read_manifest(path)
    elif path.is_file():
        raise VicInputError(f"{path} is a file. --out takes a folder.")
    elif path.exists():
        names = {entry.name for entry in path.iterdir() if not entry.name.startswith(".")}
        if names - {LOCK, MANIFEST + _UNFINISHED}:
            raise VicInputError(
                f"{path} holds other files and no {MANIFEST}. Give --out a new or empty folder."
            )


def _record(question: Question, start: Start) -> dict[str, object]:
    digests = image_digests(question)
    if not digests and start.stored and question.id in start.stored.questions:
        # Predictions are scored without the images that the folder's questions are grouped by.
        question = replace(question, group=start.stored.questions[question.id].group)
        digests = start.stored.all_images[question.id]
    several = {"images": digests} if len(digests) > 1 else {}
    return {**question_to_json(question), "image": next(iter(digests), ""), **several}


def write_manifest(folder: Path, manifest: Manifest) -> None:
    _write_whole(folder / MANIFEST, [json.dumps(manifest.model_dump(), indent=2).encode(), b"\n"])


def write_lines(path: Path, records: Iterable[object]) -> None:
    _write_whole(path, map(_line, records))


def _keep_latest_rows(results: Path) -> None:
    """Drop torn lines and the error rows that a later row replaced."""
    with results.open("rb") as file:
        keep = set(latest_offsets(file).values())

    def kept_lines() -> Iterator[bytes]:
        offset = 0
        with results.open("rb") as file:
            for line in file:
                if offset in keep:
                    yield line.rstrip() + b"\n"
                offset += len(line)

    if sum(map(len, kept_lines())) != results.stat().st_size or not _ends_a_line(results):
        _write_whole(results, kept_lines())


def _ends_a_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 1, 0))
        return file.read() in (b"", b"\n")


def _write_whole(path: Path, parts: Iterable[bytes], draft: str = "") -> None:
    """Write the file whole or not at all."""
    unfinished = path.with_name(path.name + draft + _UNFINISHED)
    with unfinished.open("wb") as file:
        file.writelines(parts)
    unfinished.replace(path)


def _line(record: object) -> bytes:
    return json.dumps(record).encode() + b"\n"
