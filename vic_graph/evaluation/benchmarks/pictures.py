"""Finds and checks each row's image, and keeps none of them in memory."""

import base64
import hashlib
import tempfile
import threading
import weakref
from collections.abc import Sequence
from functools import cached_property, partial
from io import BytesIO
from pathlib import Path
from typing import IO

from PIL import Image

from vic_graph.evaluation.questions import Picture
from vic_graph.evaluation.tables import Row, RowFault, cell_text, quoted

_LONGEST_REFERENCE = 64


class Pictures:
    """The images of one data set: files beside its table, or bytes inside it."""

    def __init__(self, folder: Path | None, usual_folders: Sequence[str]) -> None:
        self._folder = folder
        self._usual_folders = ("", *usual_folders)
        self._known: dict[Path | str, Picture] = {}
        self._spool = _Spool()

    def inside(self, row: Row) -> Picture | None:
        content = _content(row)
        if content is None:
            return None
        key = _key(content)
        if key not in self._known:
            _check(content, "the image")
            self._known[key] = Picture(key, partial(self._spool.read, *self._spool.add(content)))
        return self._known[key]

    def beside(self, row: Row, name: str) -> Picture:
        if not name:
            raise RowFault("no image")
        if "://" in name:
            raise RowFault("the image is a URL: download it, and give the file's path")
        root, relative = self._folder or row.file.parent, Path(name.replace("\\", "/"))
        paths = [root / usual / relative for usual in self._usual_folders]
        if self._folder:
            paths.append(root / relative.name)
        try:
            path = next((path for path in paths if path in self._known or path.is_file()), None)
            if path is None:
                raise RowFault(f"no image file {quoted(name)}")
            if path not in self._known:
                content = path.read_bytes()
                _check(content, quoted(name))
                self._known[path] = Picture(_key(content), path.absolute().read_bytes)
        except OSError as error:
            raise RowFault(f"cannot read {quoted(name)} ({error.strerror})") from error
        return self._known[path]


def reference_in(row: Row) -> str | None:
    """VLMEvalKit stores a shared image once: the other rows hold that row's index."""
    cell = row.get("image") if _is_vlmevalkit(row) else ""
    return cell if 0 < len(cell) <= _LONGEST_REFERENCE else None


def path_in(row: Row, *columns: str) -> str:
    """The first of these cells that holds a path, and not an image or a reference to one."""
    for column in columns:
        cell = row.cells.get(column)
        if isinstance(cell, dict):
            cell = cell.get("path")
        if isinstance(cell, str | int | float) and not (column == "image" and _is_vlmevalkit(row)):
            if text := cell_text(cell):
                return text
    return ""


def _is_vlmevalkit(row: Row) -> bool:
    # Base64 has no dot, and a path nearly always has one.
    cell = row.cells.get("image")
    return "index" in row.cells and isinstance(cell, str) and "." not in cell


def _content(row: Row) -> bytes | None:
    cell = row.cells.get("decoded_image") or row.cells.get("image")
    if isinstance(cell, list) and len(cell) == 1:
        cell = cell[0]
    if isinstance(cell, dict):
        cell = cell.get("bytes")
    if isinstance(cell, str) and _is_vlmevalkit(row) and len(cell) > _LONGEST_REFERENCE:
        try:
            return base64.b64decode(cell)
        except ValueError as error:
            raise RowFault("the image is not valid base64") from error
    return cell if isinstance(cell, bytes) else None


def _key(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _check(content: bytes, name: str) -> None:
    try:
        Image.open(BytesIO(content)).close()
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise RowFault(f"{name} cannot be opened as an image") from error


class _Spool:
    """A nameless temporary file. Parquet has no cheap way back to one row's image."""

    def __init__(self) -> None:
        self._lock = threading.Lock()

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as its pictures)
        weakref.finalize(self, file.close)
        return file

    def add(self, content: bytes) -> tuple[int, int]:
        return self._file.tell(), self._file.write(content)

    def read(self, start: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)
