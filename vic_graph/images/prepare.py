"""Public functions for single files: read one, or convert it to an image that any model takes."""

import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import SupportsIndex, TypeAlias

from vic_graph.errors import BadImageError
from vic_graph.images import pdf
from vic_graph.images.attachments import Attachment, Files
from vic_graph.images.blocks import ImageBlock, picked_pages, to_block
from vic_graph.images.convert import encode
from vic_graph.images.documents import file_block
from vic_graph.images.formats import PDF, check_file
from vic_graph.images.limits import DECODING, MAX_IMAGES, MAX_PAGES, UnusableImage, check_bytes
from vic_graph.images.pages import Page
from vic_graph.images.pictures import make_pictures
from vic_graph.images.sources import ImageSource

Pages: TypeAlias = int | str | Iterable[int]
"""Counted from 1: `3`, `[1, 4]`, `range(1, 6)` or `"1-5, 9"`."""

_RANGE = re.compile(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?")


def load_image(source: ImageSource, *, pages: Pages | None = None) -> ImageBlock:
    """Read an image or a PDF into one standard content block, for a message or `images`.

    A file's bytes are kept as they are, metadata included: the graph converts them, once.
    Any path or address is opened, so do not pass a string that a stranger wrote.

    Args:
        source: A path, an http(s) or data URL, bytes, a PIL image or a content block.
        pages: Of a PDF or TIFF, counted from 1: `3`, `[1, 4]`, `range(1, 6)` or `"1-5, 9"`.
            The default is all.

    Raises:
        VicInputError: It cannot be read, is not an image or a PDF, or is over a limit.
    """
    attachment = Attachment(source, trusted=True)
    with attachment.named_in_errors("The image"):
        data = attachment.data
        if data is None:
            data = _lossless_file(attachment)
        numbers = picked_pages(source)
        if pages is not None:
            data, numbers = pick_pages(attachment, data, pages)
        check_bytes(len(data))
        check_file(data)
    return file_block(data, source, numbers)


def prepare_images(
    sources: Sequence[object], *, max_side: int, trust_inputs: bool
) -> list[ImageBlock]:
    """Make each source one upright PNG or JPEG with no metadata: of a document, its first page."""
    if len(sources) > MAX_IMAGES:
        raise BadImageError(f"Got {len(sources)} images. Send at most {MAX_IMAGES} at a time.")
    read: Files = {}
    attachments = (Attachment(source, trusted=trust_inputs, files=read) for source in sources)
    pages = {number: Page(attachment, 0) for number, attachment in enumerate(attachments, 1)}
    pictures = make_pictures(pages, max_side=max_side, min_side=1, most=len(pages)).pictures
    return [
        ImageBlock(type="image", base64=p["base64"], mime_type=p["mime_type"]) for p in pictures
    ]


def thumbnail(source: ImageSource, side: int) -> ImageBlock:
    """A small upright JPEG, of a document's first page. Like `load_image`, it trusts its source."""
    page = Page(Attachment(source, trusted=True), 0)
    with page.attachment.named_in_errors("The image"):
        page.size()  # Download first, so that no slot for decoding waits on a server.
        with DECODING:
            return to_block(encode(page.decode(side, []).image, lossy=True), "image/jpeg")


def _lossless_file(attachment: Attachment) -> bytes:
    page = Page(attachment, 0)
    with DECODING:
        return encode(page.decode(max(page.size()), []).image, lossy=False)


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
