"""Numbering the images of a conversation. Each page of a document counts as one."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

from langchain_core.messages import BaseMessage

from vic_graph.errors import VicInputError
from vic_graph.images import blocks
from vic_graph.images.attachments import Attachment
from vic_graph.images.formats import PDF, TIFF, recognise
from vic_graph.images.limits import MAX_IMAGES, MAX_PAGES, UnusableImage
from vic_graph.images.pages import Page
from vic_graph.images.sources import first_bytes, is_inline
from vic_graph.recent import Recent

_DOCUMENTS = {"pdf", "tif", "tiff"}
_PICTURES = {"avif", "bmp", "gif", "heic", "heif", "jpeg", "jpg", "png", "webp", *_DOCUMENTS}
_OTHER_FILES = {"csv", "doc", "docx", "htm", "html", "json", "md", "ppt", "pptx", "txt", "xls"}
_OTHER_FILES |= {"xlsx", "mov", "mp3", "mp4", "wav", "zip"}

# How many pages each URL or path had, so that later numbers stay the same after a link expires.
# It is not in the graph's state, which a subgraph or a tool does not keep between turns.
_PAGE_COUNTS: Recent[int] = Recent(20_000)


@dataclass(frozen=True, eq=False)
class NumberedImage(Page):
    number: int
    page_count: int
    """Of its attachment."""
    message: int
    block: int
    """Positions in the conversation and in that message's content."""
    sender: str
    """The message's type: "human", "ai" or "tool"."""


class ConversationImages:
    """Every image of a conversation, in order, and the attachments that are no images."""

    def __init__(
        self,
        messages: Sequence[BaseMessage],
        *,
        trusted: bool,
        can_search: bool = False,
        read_from: int | None = None,
    ) -> None:
        """Links before the message `read_from` are fetched only if their pages must be counted."""
        most_pages = MAX_PAGES if can_search else MAX_IMAGES
        self._attachment = partial(Attachment, trusted=trusted, files={}, most_pages=most_pages)
        self.images: list[NumberedImage] = []
        self.passed_over: list[tuple[int, str]] = []
        """The position of a message, and a warning of what it holds."""
        for position, index, block in attachments_in(messages):
            attachment = self._attachment(block)
            is_needed = read_from is not None and position >= read_from
            count = count_images(attachment, block, is_needed=is_needed)
            self.images += _numbered(
                attachment, count, len(self.images), position, index, messages[position].type
            )
            if not count:
                self.passed_over.append((position, _passed_over(block)))

    def attached(self, sources: Sequence[object], message: int) -> list[NumberedImage]:
        """The images of one more user message. Anything unusable among them counts as one."""
        images: list[NumberedImage] = []
        for index, source in enumerate(sources):
            attachment = self._attachment(source)
            before = len(self.images) + len(images)
            images += _numbered(
                attachment, _pages(attachment) or 1, before, message, index, "human"
            )
        return images


def listed(numbers: Iterable[int]) -> str:
    """Such as "Image 2" or "Images 1 to 4, 7"."""
    ordered = sorted(numbers)
    parts: list[str] = []
    for _, group in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in group]
        parts += run if len(run) < 3 else [f"{run[0]} to {run[-1]}"]
    return f"Image{'s' * (len(ordered) > 1)} {', '.join(parts)}"


def attachments_in(messages: Sequence[BaseMessage]) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Each attachment, after its message's position and its own."""
    for position, message in enumerate(messages):
        if message.type in ("human", "ai", "tool") and not isinstance(message.content, str):
            for index, block in enumerate(message.content):
                if isinstance(block, dict) and blocks.is_attachment(block):
                    yield position, index, block


def is_picture_block(block: Mapping[str, Any]) -> bool:
    """Whether an attachment is an image or a PDF, going by its label, first bytes or name."""
    if not blocks.may_hold_pictures(block):
        return False
    if blocks.is_image_block(block) or block["type"] == "image_generation_call":
        return True
    if blocks.stated_type(block) == PDF:
        return not blocks.is_file_id(block)
    try:
        located = blocks.unwrap(block)
    except UnusableImage:
        return False
    return bool(_inline_type(located) if is_inline(located) else _endings(str(located)) & _PICTURES)


def count_images(attachment: Attachment, block: Mapping[str, Any], *, is_needed: bool) -> int:
    """How many numbers a block takes: 0 if it is no image or PDF, and 1 if it is a bad one."""
    at_least = int(is_picture_block(block))
    try:
        located = attachment.located
    except UnusableImage:
        return at_least
    if is_inline(located):
        if not at_least or _inline_type(located) not in (PDF, TIFF):
            return at_least
        pages = _pages(attachment) or 1
        if not is_needed:
            attachment.release()
        return pages

    # A link with no label may lead to a PDF, unless its name says otherwise.
    address = str(located)
    if not at_least and (not blocks.may_hold_pictures(block) or _endings(address) & _OTHER_FILES):
        return 0
    may_have_pages = (
        not blocks.is_image_block(block)
        or blocks.stated_type(block) == TIFF
        or _endings(address) & _DOCUMENTS
    )
    key = hashlib.sha256(
        repr((address, attachment.trusted, attachment.most_pages)).encode()
    ).digest()
    count = _PAGE_COUNTS.get(key)
    if is_needed or (count is None and may_have_pages):
        count = _pages(attachment) or count or 0
        _PAGE_COUNTS.put(key, count)
    return count or at_least


def _endings(address: str) -> set[str]:
    """Of the file names in a path or URL. A download link may have one in its query."""
    parts = address.lower().replace("#", "?").replace("&", "?").split("?")
    return {part.rpartition(".")[2] for part in parts if "." in part}


def _inline_type(located: object) -> str | None:
    try:
        return recognise(first_bytes(located))
    except (UnusableImage, ValueError):
        return None


def _pages(attachment: Attachment) -> int | None:
    try:
        with attachment.named_in_errors("The image"):
            return len(attachment.frames)
    except VicInputError:  # The error is raised again if the image is shown.
        return None


def _numbered(
    attachment: Attachment, count: int, before: int, message: int, block: int, sender: str
) -> list[NumberedImage]:
    return [
        NumberedImage(attachment, index, before + index + 1, count, message, block, sender)
        for index in range(count)
    ]


def _passed_over(block: Mapping[str, Any]) -> str:
    kind = blocks.stated_type(block) or block["type"]
    reason = "only images and PDFs that can be opened are read"
    if blocks.is_file_id(block):
        reason = "a provider's file id cannot be read"
    return f"An attachment ({kind}) was passed over: {reason}."
