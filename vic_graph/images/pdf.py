"""Counting, rendering and picking the pages of a PDF. Pages are counted from 0 here."""

import ctypes
import io
import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.util import find_spec
from typing import Any

from PIL import Image

from vic_graph.errors import MissingExtraError
from vic_graph.images.limits import UnusableImage

# A page has no pixels of its own, so these say what "full resolution" is. The least short side
# keeps a long page, such as a till roll, legible.
_LONG_SIDE, _SHORT_SIDE, _MOST_PIXELS = 4000, 1400, 40_000_000
_LONGEST_FONT_NAME = 128

# PDFium is not thread-safe, even across documents. So each object is also closed under this
# lock, and none is left to the garbage collector.
_PDFIUM = threading.Lock()


def is_installed() -> bool:
    return find_spec("pypdfium2") is not None


def count_pages(data: bytes) -> int:
    with opened(data, with_forms=False) as document:
        return len(document)


def page_size(data: bytes, index: int) -> tuple[int, int]:
    """The upright page's size in pixels, at full resolution."""
    with opened(data) as document:
        return full_size(*document.get_page_size(index))


def full_size(width: float, height: float) -> tuple[int, int]:
    """From a page's size in points."""
    scale = max(_LONG_SIDE / max(width, height), _SHORT_SIDE / min(width, height))
    scale = min(scale, math.sqrt(_MOST_PIXELS / (width * height)))
    return max(1, round(width * scale)), max(1, round(height * scale))


def render(data: bytes, index: int, size: tuple[int, int]) -> Image.Image:
    with opened(data) as document, closing(load_page(document, index)) as page:
        return draw(page, size)


def draw(page: Any, size: tuple[int, int]) -> Image.Image:
    # pypdfium2 rounds the sides up.
    scale = min(side / points for side, points in zip(size, page.get_size(), strict=True))
    with closing(page.render(scale=scale * (1 - 1e-9))) as bitmap:
        image: Image.Image = bitmap.to_pil()  # A copy, as the bitmap is BGR.
    return image if image.size == size else _with_size(image, size)


def load_page(document: Any, index: int) -> Any:
    """The page as a viewer shows it. The caller closes it."""
    from pypdfium2 import raw

    page = document[index]
    widgets = [
        _drop_empty_appearance(document, each)
        for each in _annotations(page)
        if raw.FPDFAnnot_GetSubtype(each) == raw.FPDF_ANNOT_WIDGET
    ]
    if any(widgets):  # PDFium draws those anew as it loads the page.
        page.close()
        page = document[index]
    # Splitting or merging a form may cut its widgets off from their fields. PDFium then draws
    # them only as part of the page.
    if document.get_formtype() == raw.FORMTYPE_NONE and widgets:
        return flattened(document, index, page)
    return page


def flattened(document: Any, index: int, page: Any) -> Any:
    """Close `page`, and load it again with its form fields and annotations as its own content."""
    from pypdfium2 import raw

    with closing(page):
        flags = [raw.FPDFAnnot_GetFlags(each) for each in _annotations(page)]
        for position in reversed(range(len(flags))):
            if flags[position] & raw.FPDF_ANNOT_FLAG_NOVIEW:  # Flattening would show it.
                raw.FPDFPage_RemoveAnnot(page, position)
        _keep_inherited(page)
        page.flatten()
    return document[index]


def share_of_images(page: Any) -> float:
    """How much of the page its images cover."""
    from pypdfium2 import raw

    covered = 0.0
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        while image.container:  # Only the outermost has its bounds in the page's own space.
            image = image.container
        left, bottom, right, top = image.get_bounds()
        covered += (right - left) * (top - bottom)
    return covered / float(math.prod(page.get_size()))


def missing_fonts(data: bytes, index: int) -> list[str]:
    """The fonts that are not in the file, and whose letters no installed font can draw."""
    names = set()
    with (
        opened(data) as document,
        closing(document[index]) as page,
        closing(page.get_textpage()) as text,
    ):
        from pypdfium2 import raw

        letters = {letter: at for at, letter in enumerate(text.get_text_range())}
        for letter in filter(str.isalnum, letters):
            position = raw.FPDFText_GetCharIndexFromTextIndex(text, letters[letter])
            shown = raw.FPDFText_GetTextObject(text, position)
            font = raw.FPDFTextObj_GetFont(shown)
            if (
                raw.FPDFFont_GetIsEmbedded(font) == 0
                and raw.FPDFTextObj_GetTextRenderMode(shown) != raw.FPDF_TEXTRENDERMODE_INVISIBLE
                and not raw.FPDFFont_GetGlyphPath(font, ord(letter), 1)
            ):
                name = ctypes.create_string_buffer(_LONGEST_FONT_NAME)
                raw.FPDFFont_GetBaseFontName(font, name, len(name))
                names.add(name.value.decode(errors="replace"))
    return sorted("".join(c if c.isalnum() or c in "_+,-" else "?" for c in n) for n in names)


def pick(data: bytes, indexes: Sequence[int]) -> bytes:
    """The PDF with only these pages, each named once.

    The others are deleted, since a copy of a page loses its form and which layers are hidden.
    """
    kept = sorted(indexes)
    with opened(data, with_forms=False) as document:
        from pypdfium2 import raw

        for index in sorted(set(range(len(document))).difference(kept), reverse=True):
            document.del_page(index)
        if kept != list(indexes):
            for index in range(len(kept)):
                with closing(document[index]) as page:
                    _keep_inherited(page)
            order = (ctypes.c_int * len(kept))(*map(kept.index, indexes))
            if not raw.FPDF_MovePages(document, order, len(kept), 0):
                raise UnusableImage("has pages that cannot be moved. Name them in rising order.")
        file = io.BytesIO()
        document.save(file)
    return file.getvalue()


def _annotations(page: Any) -> Iterator[Any]:
    from pypdfium2 import raw

    for position in range(raw.FPDFPage_GetAnnotCount(page)):
        yield (annotation := raw.FPDFPage_GetAnnot(page, position))
        raw.FPDFPage_CloseAnnot(annotation)


def _drop_empty_appearance(document: Any, widget: Any) -> bool:
    """LibreOffice leaves a field's value for the viewer to draw, by a flag that merging loses."""
    from pypdfium2 import raw

    form, normal = document.formenv, raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL
    kinds = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
    has_value = raw.FPDFAnnot_GetFormFieldValue(form, widget, None, 0) > len(b"\0\0")
    if not (has_value and raw.FPDFAnnot_GetFormFieldType(form, widget) in kinds):
        return False
    parts = (
        raw.FPDFAnnot_GetObject(widget, n) for n in range(raw.FPDFAnnot_GetObjectCount(widget))
    )
    is_empty = all(raw.FPDFPageObj_GetType(part) == raw.FPDF_PAGEOBJ_PATH for part in parts)
    return is_empty and bool(raw.FPDFAnnot_SetAP(widget, normal, None))


def _keep_inherited(page: Any) -> None:
    """Write into the page what it may inherit, which PDFium loses as it flattens or moves one."""
    box = page.get_bbox()
    page.set_mediabox(*box)
    page.set_cropbox(*box)
    page.set_rotation(page.get_rotation())


def _with_size(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Make up for rounding with a white margin, since scaling by a pixel would blur the print."""
    page = Image.new("RGB", size, "white")
    page.paste(image)
    return page


@contextmanager
def opened(data: bytes, *, with_forms: bool = True) -> Iterator[Any]:
    """The document, under the lock. Close each page before leaving."""
    with _PDFIUM:
        try:
            import pypdfium2
        except ImportError:
            raise MissingExtraError("Reading a PDF", "pdf") from None
        locked = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        try:
            with closing(pypdfium2.PdfDocument(data)) as document:
                if with_forms:
                    # `init_forms` passes over a file that has lost its /AcroForm.
                    config = pypdfium2.raw.FPDF_FORMFILLINFO(version=2)
                    handle = pypdfium2.raw.FPDFDOC_InitFormFillEnvironment(document, config)
                    document.formenv = pypdfium2.PdfFormEnv(handle, config)
                yield document
        except pypdfium2.PdfiumError as error:
            if error.err_code in locked:
                raise UnusableImage(
                    "is a PDF that is locked with a password. Send an unlocked copy."
                ) from None
            raise UnusableImage(
                "is a PDF that is cut off or damaged. Save or send it again."
            ) from None
