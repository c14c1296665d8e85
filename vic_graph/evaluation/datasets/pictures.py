"""Finds and checks each row's images and PDFs, and keeps none of them in memory."""

import base64
import hashlib
import io
import os
import re
import tempfile
import threading
import weakref
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import IO

from PIL import Image

from vic_graph.errors import MissingExtraError
from vic_graph.evaluation.datasets.base import Benchmark
from vic_graph.evaluation.datasets.tables import Row, RowFault, cell_text, quoted
from vic_graph.evaluation.questions import Picture
from vic_graph.images import thumbnail
from vic_graph.images.formats import check_file
from vic_graph.images.limits import MAX_BYTES, UnusableImage, check_bytes

_LONGEST_REFERENCE = 64
_BASE64 = re.compile(r"data:[^,]{0,100};base64,|(?=[A-Za-z0-9+/]{64})(?=[^.]*+\Z)")
_PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")


class Pictures:
    """The images of one data set: files beside its table, bytes inside it, or URLs."""

    def __init__(self, benchmark: Benchmark, folder: Path | None) -> None:
        self._benchmark = benchmark
        self._folder = folder
        self._known: dict[str, Picture] = {}
        self._spool = _Spool()

    def of(self, row: Row, cell: object) -> Picture:
        if (content := _content(cell)) is not None:
            return self._inside(content)
        if not (name := path_of(cell)):
            is_in_excel = Path(row.file).suffix.lower() == ".xlsx"
            raise RowFault("no image" + " (a merged cell fills only its first row)" * is_in_excel)
        if re.match(r"(?i)https?://", name):
            return Picture(key_of(name.encode(errors="replace")), lambda: name)
        if "://" in name:
            raise RowFault(f"the image {quoted(name)} is not a path or an http(s) URL")
        return self._beside(row, name)

    def _inside(self, content: bytes) -> Picture:
        key = key_of(content)
        if key not in self._known:
            self._check(content, "the image")
            self._known[key] = Picture(key, partial(self._spool.read, *self._spool.add(content)))
        return self._known[key]

    def _beside(self, row: Row, name: str) -> Picture:
        try:
            path = next(filter(Path.is_file, self._places(row, name)), None)
            if path is None:
                raise RowFault(f"no image file {quoted(name)}")
            whole_path = str(path.absolute())
            if whole_path not in self._known:
                with path.open("rb") as file:
                    content = file.read(MAX_BYTES + 1)
                self._check(content, quoted(name))
                self._known[whole_path] = Picture(key_of(content), partial(_read, whole_path))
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
            check_file(content)
            if self._benchmark.decodes_images:
                thumbnail(content, 64)
        except MissingExtraError:
            raise
        except UnusableImage as reason:
            raise RowFault(f"{name} {str(reason).rstrip('.')}") from None
        except Exception as error:  # Each of Pillow's decoders has its own kinds of error.
            raise RowFault(f"{name} is cut off or damaged") from error


def embedded_in(row: Row) -> object | None:
    """The image that a benchmark's row holds itself."""
    cell = row.cells.get("decoded_image") or row.cells.get("image")
    if isinstance(cell, list) and len(cell) == 1:
        cell = cell[0]
    return cell if is_content(cell) else None


def is_content(cell: object) -> bool:
    """Whether a cell is an image itself, and not the path of one."""
    if isinstance(cell, dict):
        cell = cell.get("bytes")
    if isinstance(cell, str):
        return len(cell) > _LONGEST_REFERENCE and bool(_BASE64.match(cell))
    return isinstance(cell, bytes | bytearray | Image.Image)


def is_vlmevalkit(row: Row) -> bool:
    # Base64 has no dot, and a path nearly always has one.
    cell = row.cells.get("image")
    is_export = row.file.suffix.lower() in (".tsv", "") and "index" in row.cells
    return is_export and isinstance(cell, str) and "." not in cell


def reference_in(row: Row) -> str | None:
    """VLMEvalKit stores a shared image once: the other rows hold that row's index."""
    cell = row.get("image") if is_vlmevalkit(row) else ""
    return cell if 0 < len(cell) <= _LONGEST_REFERENCE else None


def path_in(row: Row, *columns: str) -> str:
    """The first of these cells that holds a path, and not an image or a reference to one."""
    columns = tuple(name for name in columns if name != "image" or not is_vlmevalkit(row))
    return next(filter(None, (path_of(row.cells.get(name)) for name in columns)), "")


def path_of(cell: object) -> str:
    if isinstance(cell, dict):
        cell = cell.get("path") or cell.get("url")
    is_path = isinstance(cell, str | int | float | os.PathLike) and not is_content(cell)
    return cell_text(cell) if is_path else ""


def key_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _content(cell: object) -> bytes | None:
    if not is_content(cell):
        return None
    content = cell["bytes"] if isinstance(cell, dict) else cell
    try:
        if isinstance(content, Image.Image):
            return _encoded(content)
        if isinstance(content, str):
            return base64.b64decode(content.rpartition(",")[2])
    except (ValueError, OSError) as error:
        raise RowFault(f"the image cannot be decoded ({error})") from error
    assert isinstance(content, bytes | bytearray)
    return bytes(content)


def _encoded(image: Image.Image) -> bytes:
    """Without loss, and with the orientation and colour profile that the image came with."""
    file = io.BytesIO()
    image_format = "PNG" if image.mode in _PNG_MODES else "TIFF"
    profile = image.info.get("icc_profile")
    image.load()
    image.save(file, image_format, compress_level=1, exif=image.getexif(), icc_profile=profile)
    return file.getvalue()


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
