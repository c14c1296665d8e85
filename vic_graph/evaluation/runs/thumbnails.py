"""The pages that a run's report shows, kept large enough to read."""

import io
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from vic_graph.evaluation.questions import Question
from vic_graph.evaluation.runs.folder import image_digests
from vic_graph.images import ImageSource
from vic_graph.images.attachments import Attachment
from vic_graph.images.limits import DECODING
from vic_graph.images.pages import Page

# A limit on the area, unlike one on the longer side, leaves a till roll legible.
_PIXELS, _LONGEST_SIDE = 2_000_000, 8000


def named_pages(question: Question, images: Sequence[ImageSource]) -> list[tuple[str, Page]]:
    """Each page after its thumbnail's name, in the order in which a trace numbers them."""
    pages = []
    for digest, image in zip(image_digests(question), images, strict=True):
        attachment = Attachment(image, trusted=True)
        with attachment.named_in_errors("The image"):
            for index in range(len(attachment.frames)):
                name = f"{digest}-{index + 1}" if index else digest
                pages.append((name, Page(attachment, index)))
    return pages


def images_in(traced: Mapping[str, Any]) -> Iterator[int]:
    """The number of each image that a trace, or a part of one, looked at or read a value on."""
    yield from traced.get("images", ())
    yield from (source["image"] for source in traced.get("sources", ()))
    listed = (*traced.get("items", ()), *traced.get("claims", ()))
    for part in (*traced.get("fields", {}).values(), *listed):
        yield from images_in(part)


def jpeg_of(page: Page) -> bytes:
    file = io.BytesIO()
    with page.attachment.named_in_errors("The image"):
        size = page.size()
        side = min(_LONGEST_SIDE, round(math.sqrt(_PIXELS * max(size) / min(size))))
        with DECODING:
            page.decode(side, []).image.save(file, "JPEG", quality=70)
    return file.getvalue()
