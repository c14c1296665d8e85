"""A whole PDF's text as it is stored, hidden text included. No page is rendered."""

import unicodedata
from contextlib import closing
from typing import Any

from vic_graph.evidence.letters import without_radicals
from vic_graph.images import pdf

# A stamp is shorter than this, and a page whose letters are outlines has more paths.
_STAMP_CHARACTERS, _OUTLINE_PATHS = 100, 500


def text_layers(data: bytes) -> list[str | None]:
    """Each page's text, or None for a page that needs OCR."""
    with pdf.opened(data) as document:
        return [_text_layer(document, index) for index in range(len(document))]


def _text_layer(document: Any, index: int) -> str | None:
    from pypdfium2 import raw

    page = pdf.load_page(document, index)
    if raw.FPDFPage_GetAnnotCount(page):
        page = pdf.flattened(document, index, page)
    with closing(page), closing(page.get_textpage()) as text_page:
        text = without_radicals(text_page.get_text_range())
        middle = text_page.count_chars() // 2
        shown = (raw.FPDFText_GetTextObject(text_page, middle + step) for step in range(4))
        is_visible = raw.FPDF_TEXTRENDERMODE_INVISIBLE not in map(
            raw.FPDFTextObj_GetTextRenderMode, shown
        )
        if is_visible and len(text) > _STAMP_CHARACTERS:
            return None if _is_garbled(text) else text
        return None if _is_scan(page, has_text=bool(text.strip())) else text


def _is_garbled(text: str) -> bool:
    sample = "".join(text[:: max(1, len(text) // 200)].split())
    return sum(unicodedata.category(letter)[0] == "C" for letter in sample) > len(sample) / 10


def _is_scan(page: Any, *, has_text: bool) -> bool:
    from pypdfium2 import raw

    paths = sum(1 for _ in page.get_objects([raw.FPDF_PAGEOBJ_PATH]))
    return pdf.share_of_images(page) > has_text / 2 or paths > _OUTLINE_PATHS
