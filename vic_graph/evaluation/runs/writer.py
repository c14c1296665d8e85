"""Writing a run folder so that a kill at any moment loses only what was in flight."""

import base64
import hashlib
import json
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from vic_graph.errors import VicInputError
from vic_graph.evaluation.questions import RULES_VERSION, Question
from vic_graph.evaluation.runs import folder as run_folder
from vic_graph.evaluation.runs.folder import (
    LOCK,
    MANIFEST,
    QUESTIONS,
    RESULTS,
    THUMBNAILS,
    ResultRow,
)
from vic_graph.evaluation.runs.setup import FolderRefusedError, Setup, check_same_setup
from vic_graph.images import ImageBlock, thumbnail

THUMBNAIL_SIDE = 384
_UNFINISHED = ".tmp"


class RunWriter:
    """A folder that this process has locked. `open_run` makes one."""

    def __init__(self, path: Path, manifest: dict[str, Any]) -> None:
        self.path = path
        self._manifest = manifest
        self._lock = threading.Lock()
        self._closed = False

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

    def keep_thumbnail(self, question: Question, image: ImageBlock) -> None:
        path = run_folder.thumbnail_path(self.path, _image_digest(question))
        if not path.exists():
            small = base64.b64decode(thumbnail(image, THUMBNAIL_SIDE)["base64"])
            # Questions that share an image may be here at once, so each thread has its own draft.
            _replace(path, [small], draft=str(threading.get_ident()))

    def record_model(self, role: str, name: str) -> None:
        """Note a server's model or planner, which only its traces name."""
        with self._lock:
            if self._manifest[role] is None and not self._closed:
                self._manifest[role] = name
                _write_manifest(self.path, self._manifest)
        if self._manifest[role] != name:
            raise FolderRefusedError(self.path, f"its {role} is {self._manifest[role]}, not {name}")


@contextmanager
def open_run(
    path: Path, setup: Setup, questions: Sequence[Question], methods: Sequence[str]
) -> Iterator[RunWriter]:
    """Start a run or go on with one. A folder that is refused is left as it was."""
    _check_is_ours(path)
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / LOCK, blocking=False).acquire()
    except Timeout:
        raise VicInputError(
            f"{path} is in use by another process. Wait for it, or choose another --out."
        ) from None
    with lock:
        manifest = {"format": 1, "rules": RULES_VERSION, **setup, "methods": list(methods)}
        recorded = 0
        if _has_replies(path):
            recorded = len(run_folder.read_run(path).questions)
            manifest = _continued(path, setup, methods)
        else:
            # Nothing was bought, as after a mistyped model name: the folder starts afresh.
            (path / RESULTS).unlink(missing_ok=True)
        _write_manifest(path, manifest)
        # One seed's samples nest, so the larger one holds every question.
        if len(questions) > recorded:
            _replace(path / QUESTIONS, map(_question_line, questions))
        (path / THUMBNAILS).mkdir(exist_ok=True)
        (path / RESULTS).touch()
        _keep_latest_rows(path / RESULTS)
        with closing(RunWriter(path, manifest)) as writer:
            yield writer


def _check_is_ours(path: Path) -> None:
    if (path / MANIFEST).exists():
        run_folder.read_manifest(path)
    elif path.is_file():
        raise VicInputError(f"{path} is a file. --out takes a folder.")
    elif path.exists():
        names = {entry.name for entry in path.iterdir() if not entry.name.startswith(".")}
        if names - {LOCK, MANIFEST + _UNFINISHED}:
            raise VicInputError(
                f"{path} holds other files and no {MANIFEST}. Give --out a new or empty folder."
            )


def _has_replies(path: Path) -> bool:
    if not (path / RESULTS).exists():
        return False
    with (path / RESULTS).open("rb") as file:
        return any(b'"response":' in line for line in file)


def _continued(path: Path, setup: Setup, methods: Sequence[str]) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads((path / MANIFEST).read_bytes())
    check_same_setup(path, manifest, setup)
    manifest["router"] = manifest["router"] or setup["router"]
    manifest["methods"] = list(dict.fromkeys([*manifest["methods"], *methods]))
    return manifest


def _keep_latest_rows(results: Path) -> None:
    """Drop torn lines and the error rows that a later row replaced."""
    with results.open("rb") as file:
        keep = set(run_folder.latest_offsets(file).values())

    def kept_lines() -> Iterator[bytes]:
        offset = 0
        with results.open("rb") as file:
            for line in file:
                if offset in keep:
                    yield line.rstrip() + b"\n"
                offset += len(line)

    if sum(map(len, kept_lines())) != results.stat().st_size or not _ends_a_line(results):
        _replace(results, kept_lines())


def _ends_a_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 1, 0))
        return file.read() in (b"", b"\n")


def _write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    _replace(folder / MANIFEST, [json.dumps(manifest, indent=2).encode(), b"\n"])


def _replace(path: Path, parts: Iterable[bytes], draft: str = "") -> None:
    """Write the file whole or not at all."""
    unfinished = path.with_name(path.name + draft + _UNFINISHED)
    with unfinished.open("wb") as file:
        file.writelines(parts)
    unfinished.replace(path)


def _line(record: object) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _question_line(question: Question) -> bytes:
    return _line(run_folder.question_to_json(question) | {"image": _image_digest(question)})


def _image_digest(question: Question) -> str:
    assert question.picture is not None
    return hashlib.sha256(question.picture.key.encode()).hexdigest()[:24]
