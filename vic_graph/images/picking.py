"""Picking some pages of a PDF or TIFF, as a new file."""

import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import SupportsIndex, TypeAlias

from vic_graph.images import pdf
from vic_graph.images.attachments import Attachment
from vic_graph.images.blocks import picked_pages
from vic_graph.images.formats import PDF
from vic_graph.images.limits import DECODING, MAX_PAGES, UnusableImage

Pages: TypeAlias = int | str | Iterable[int]
"""Counted from 1: `3`, `[1, 4]`, `range(1, 6)` or `"1-5, 9"`."""

_RANGE = re.compile(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?")


def pick_pages(attachment: Attachment, data: bytes, pages: Pages) -> tuple[bytes, list[int]]:
    """The new file, and which pages of the user's file it holds."""
    is_pdf = attachment.mime_type == PDF
    count = pdf.count_pages(data) if is_pdf else len(attachment.frames)
    indexes = _indexes(pages, count)
    earlier = picked_pages(attachment.source)
    numbers = [earlier[index] if len(earlier) == count else index + 1 for index in indexes]
    if is_pdf:
        return pdf.pick(data, indexes), numbers
    return (data, earlier) if count == 1 else (_tiff_of(attachment, indexes), numbers)


def _tiff_of(attachment: Attachment, indexes: Sequence[int]) -> bytes:
    from PIL.TiffImagePlugin import AppendingTiffWriter

    file = io.BytesIO()
    with DECODING, AppendingTiffWriter(file, new=True) as writer:  # Holds one page at a time.
        for index in indexes:
            page = attachment.open(attachment.frames[index]).copy()
            page.save(writer, "TIFF", compression="tiff_adobe_deflate")
            writer.newFrame()
        return file.getvalue()


def _indexes(pages: Pages, count: int) -> list[int]:
    numbers: Iterable[object]
    if isinstance(pages, str):
        numbers = chain.from_iterable(map(_numbers_in, pages.split(",")))
    else:
        numbers = pages if isinstance(pages, Iterable) else [pages]
    indexes = []
    for number in islice(numbers, MAX_PAGES + 1):
        if not isinstance(number, SupportsIndex) or not 1 <= int(number) <= count:
            raise UnusableImage(
                f"has no page {number!r}: it has {count:,}, and they are counted from 1."
            )
        indexes.append(int(number) - 1)
    if not 1 <= len(indexes) <= MAX_PAGES:
        raise UnusableImage(f"needs `pages` to name between 1 and {MAX_PAGES} pages.")
    return list(dict.fromkeys(indexes))


def _numbers_in(part: str) -> Iterable[object]:
    found = _RANGE.fullmatch(part)
    return (found and range(int(found[1]), int(found[2] or found[1]) + 1)) or [part]
