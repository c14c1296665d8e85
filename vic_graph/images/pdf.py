"""Counting, rendering and picking the pages of a PDF. Pages are counted from 0 here."""

import io
import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.util import find_spec
from typing import Any

from PIL import Image

from vic_graph.errors import MissingExtraError
from vic_graph.images.limits import HOW_TO_PICK, MAX_IMAGES, UnusableImage

# A page has no pixels of its own, so these say what "full resolution" is. The second keeps a
# long page, such as a till roll, legible.
_LONG_SIDE, _SHORT_SIDE, _MOST_PIXELS = 4000, 1400, 40_000_000

# PDFium is not thread-safe, even across documents. So each object is also closed under this
# lock, and none is left to the garbage collector.
_PDFIUM = threading.Lock()


def is_installed() -> bool:
    return find_spec("pypdfium2") is not None


def count_pages(data: bytes) -> int:
    with _opened(data) as document:
        return len(document)


def check_pages(count: int) -> None:
    if count > MAX_IMAGES:
        raise UnusableImage(
            f"is a PDF of {count:,} pages, over the limit of {MAX_IMAGES} images. {HOW_TO_PICK}"
        )


def page_size(data: bytes, index: int) -> tuple[int, int]:
    """The upright page's size in pixels, at full resolution."""
    with _opened(data) as document:
        width, height = document.get_page_size(index)
    scale = max(_LONG_SIDE / max(width, height), _SHORT_SIDE / min(width, height))
    scale = min(scale, math.sqrt(_MOST_PIXELS / (width * height)))
    return max(1, round(width * scale)), max(1, round(height * scale))


def render(data: bytes, index: int, size: tuple[int, int]) -> Image.Image:
    with _opened(data) as document, closing(document[index]) as page:
        # pypdfium2 rounds the sides up.
        scale = min(side / points for side, points in zip(size, page.get_size(), strict=True))
        with closing(page.render(scale=scale * (1 - 1e-9))) as bitmap:
            image: Image.Image = bitmap.to_pil()  # A copy, as the bitmap is BGR.
    return image if image.size == size else _with_size(image, size)


def pick(data: bytes, indexes: Sequence[int]) -> bytes:
    """A new PDF of these pages."""
    with _opened(data) as document, closing(type(document).new()) as picked:
        if document.formenv:  # A form's fields belong to its document, and would be left behind.
            for index in indexes:
                with closing(document[index]) as page:
                    page.flatten()
        picked.import_pages(document, list(indexes))
        file = io.BytesIO()
        picked.save(file)
    return file.getvalue()


def _with_size(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Make up for rounding with a white margin, since scaling by a pixel would blur the print."""
    page = Image.new("RGB", size, "white")
    page.paste(image)
    return page


@contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    with _PDFIUM:
        try:
            import pypdfium2
        except ImportError:
            raise MissingExtraError("Reading a PDF", "pdf") from None
        locked = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        try:
            with closing(pypdfium2.PdfDocument(data)) as document:
                document.init_forms()
                yield document
        except pypdfium2.PdfiumError as error:
            if error.err_code in locked:
                raise UnusableImage(
                    "is a PDF that is locked with a password. Send an unlocked copy."
                ) from None
            raise UnusableImage(
                "is a PDF that is cut off or damaged. Save or send it again."
            ) from None
