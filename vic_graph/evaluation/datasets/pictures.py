"""Finds and checks each row's image, and keeps none of them in memory."""

import base64
import hashlib
import tempfile
import threading
import weakref
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import IO

from vic_graph.errors import MissingExtraError
from vic_graph.evaluation.datasets.base import Benchmark
from vic_graph.evaluation.datasets.tables import Row, RowFault, cell_text, quoted
from vic_graph.evaluation.questions import Picture
from vic_graph.images import thumbnail
from vic_graph.images.formats import open_image
from vic_graph.images.limits import MAX_BYTES, UnusableImage, check_bytes

_LONGEST_REFERENCE = 64


class Pictures:
    """The images of one data set: files beside its table, or bytes inside it."""

    def __init__(self, benchmark: Benchmark, folder: Path | None) -> None:
        self._benchmark = benchmark
        self._folder = folder
        self._known: dict[str, Picture] = {}
        self._spool = _Spool()

    def inside(self, row: Row) -> Picture | None:
        content = _content(row)
        if content is None:
            return None
        key = _key(content)
        if key not in self._known:
            self._check(content, "the image")
            self._known[key] = Picture(key, partial(self._spool.read, *self._spool.add(content)))
        return self._known[key]

    def beside(self, row: Row, name: str) -> Picture:
        if not name:
            raise RowFault("no image")
        if "://" in name:
            raise RowFault("the image is a URL (download it, and give the file's path)")
        try:
            path = next(filter(Path.is_file, self._places(row, name)), None)
            if path is None:
                raise RowFault(f"no image file {quoted(name)}")
            whole_path = str(path.absolute())
            if whole_path not in self._known:
                with path.open("rb") as file:
                    content = file.read(MAX_BYTES + 1)
                self._check(content, quoted(name))
                self._known[whole_path] = Picture(_key(content), partial(_read, whole_path))
        except OSError as error:
            raise RowFault(f"cannot read {quoted(name)} ({error.strerror})") from error
        return self._known[whole_path]

    def _places(self, row: Row, name: str) -> Iterator[Path]:
        root, path = self._folder or row.file.parent, Path(name.replace("\\", "/"))
        usual = self._benchmark.image_folders
        yield root / path
        for folder in usual:
            yield root / folder / path
            yield root / path.parent / folder / path.name
        if self._folder and path.parts and path.parts[0] in (self._folder.name, *usual):
            yield root.joinpath(*path.parts[1:])

    def _check(self, content: bytes, name: str) -> None:
        try:
            check_bytes(len(content))
            open_image(content)
            if self._benchmark.decodes_images:
                thumbnail(content, 64)
        except MissingExtraError:
            raise
        except UnusableImage as reason:
            raise RowFault(f"{name} {str(reason).rstrip('.')}") from None
        except Exception as error:  # Each of Pillow's decoders has its own kinds of error.
            raise RowFault(f"{name} is cut off or damaged") from error


def reference_in(row: Row) -> str | None:
    """VLMEvalKit stores a shared image once: the other rows hold that row's index."""
    cell = row.get("image") if _is_vlmevalkit(row) else ""
    return cell if 0 < len(cell) <= _LONGEST_REFERENCE else None


def path_in(row: Row, *columns: str) -> str:
    """The first of these cells that holds a path, and not an image or a reference to one."""
    for column in columns:
        cell = None if column == "image" and _is_vlmevalkit(row) else row.cells.get(column)
        if isinstance(cell, dict):
            cell = cell.get("path")
        if isinstance(cell, str | int | float) and (path := cell_text(cell)):
            return path
    return ""


def _is_vlmevalkit(row: Row) -> bool:
    # Base64 has no dot, and a path nearly always has one.
    cell = row.cells.get("image")
    is_export = row.file.suffix.lower() == ".tsv" and "index" in row.cells
    return is_export and isinstance(cell, str) and "." not in cell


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


def _read(path: str) -> bytes:
    return Path(path).read_bytes()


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
