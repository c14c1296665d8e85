"""A file as it was given: one image, or a document whose pages each count as one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import pybase64
from PIL import Image

from vic_graph.errors import BadImageError, MissingExtraError
from vic_graph.images import pdf
from vic_graph.images.blocks import Base64, picked_pages
from vic_graph.images.formats import PDF, TIFF, mime_type, open_image
from vic_graph.images.limits import MAX_PAGES, UnusableImage, check_pages, check_pixels
from vic_graph.images.sources import describe, is_inline, locate, read

_MOST_TIFF_FRAMES = 2000
_SUBFILE_TYPE, _PREVIEW_OR_MASK = 254, 0b101

Files = dict[object, bytes | UnusableImage]
"""What one run has read from each URL or path, so that none is fetched twice."""


class Attachment:
    """Nothing is read until it is needed. Use it inside `named_in_errors`."""

    def __init__(
        self,
        source: object,
        *,
        trusted: bool,
        files: Files | None = None,
        most_pages: int = MAX_PAGES,
    ) -> None:
        self.source = source
        self.trusted = trusted
        self.most_pages = most_pages
        self._files = {} if files is None else files
        self.notes: list[str] = []
        """What a user should know, each as the end of a sentence about the file."""

    @cached_property
    def located(self) -> object:
        return locate(self.source)

    @cached_property
    def data(self) -> bytes | None:
        """The file's bytes, or None for a PIL image."""
        if isinstance(self.located, Image.Image):
            return None
        if is_inline(self.located):
            return read(self.located, trusted=self.trusted)
        key = Path(self.located) if isinstance(self.located, os.PathLike) else self.located
        if key not in self._files:
            try:
                self._files[key] = read(self.located, trusted=self.trusted)
            except UnusableImage as reason:
                self._files[key] = reason
        if isinstance(file := self._files[key], UnusableImage):
            raise file
        return file

    @cached_property
    def mime_type(self) -> str | None:
        return None if self.data is None else mime_type(self.data)

    @cached_property
    def frames(self) -> list[int]:
        """Each page's frame in the file. Raises for a PDF of over `most_pages`."""
        if self.data and self.mime_type == PDF:
            check_pages(count := pdf.count_pages(self.data), self.most_pages)
            return list(range(count))
        return self._tiff_pages() if self.mime_type == TIFF else [0]

    @cached_property
    def page_numbers(self) -> list[int]:
        """Each page's number in the user's file. Empty for an image that is no document."""
        picked, count = picked_pages(self.source), len(self.frames)
        if len(picked) == count:
            return picked
        return list(range(1, count + 1)) if count > 1 or self.mime_type == PDF else []

    def open(self, frame: int = 0) -> Image.Image:
        """An image with only its header read. Not for a PDF."""
        if self.data is not None:
            return open_image(self.data, frame)
        assert isinstance(self.located, Image.Image)
        check_pixels(*self.located.size)
        return self.located

    def base64_of(self, file: bytes) -> str:
        """Encode a file made from this one, or share the caller's string if it is unchanged."""
        located = self.located
        if file is self.data and isinstance(located, Base64) and located.is_plain_for(file):
            return located.text
        return pybase64.b64encode_as_string(file)

    def release(self) -> None:
        """Free an inline file's bytes. They are decoded again if they are needed."""
        vars(self).pop("data", None)

    @contextmanager
    def named_in_errors(self, subject: str) -> Iterator[None]:
        """Turn whatever goes wrong with this file into an error that names it."""
        try:
            yield
        except MissingExtraError:
            kind, extra = ("a PDF", "pdf") if self.mime_type == PDF else ("HEIC", "heic")
            raise MissingExtraError(f"{self._name(subject)} is {kind}, which", extra) from None
        except UnusableImage as reason:
            raise BadImageError(f"{self._name(subject)} {reason}") from None
        except (MemoryError, ImportError):
            raise
        except Exception as error:  # Each of Pillow's decoders has its own kinds of error.
            raise BadImageError(
                f"{self._name(subject)} is cut off or damaged. Save or send it again."
            ) from error

    def _name(self, subject: str) -> str:
        try:
            name = describe(self.located)
        except UnusableImage:
            name = None
        return f"{subject} ({name})" if name else subject

    def _tiff_pages(self) -> list[int]:
        image, pages = self.open(), []
        for frame in range(_MOST_TIFF_FRAMES):
            try:
                image.seek(frame)
            except EOFError:
                break
            except Exception:
                self.notes.append("has later pages that are damaged, which were passed over.")
                break
            if not image.getexif().get(_SUBFILE_TYPE, 0) & _PREVIEW_OR_MASK:
                pages.append(frame)
        return pages or [0]
