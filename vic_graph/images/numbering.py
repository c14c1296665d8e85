"""Numbering the images of a conversation. Each page of a document counts as one."""

import hashlib
import re
import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage

from vic_graph.errors import VicInputError
from vic_graph.images import blocks
from vic_graph.images.attachments import Attachment, Files
from vic_graph.images.formats import PDF, TIFF, recognise
from vic_graph.images.pages import Page
from vic_graph.images.sources import first_bytes, is_inline

_DOCUMENT_NAME = re.compile(r"\.(pdf|tiff?)(\Z|[?#&])", re.IGNORECASE)
_OTHER_NAME = re.compile(
    r"\.(csv|docx?|html?|json|md|mov|mp[34]|pptx?|txt|wav|xlsx?|zip)(\Z|[?#])", re.IGNORECASE
)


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
        self, messages: Sequence[BaseMessage], *, trusted: bool, read_from: int | None = None
    ) -> None:
        """Count pages. Before the message `read_from`, nothing is fetched that need not be."""
        self.trusted = trusted
        self.images: list[NumberedImage] = []
        self.passed_over: list[tuple[int, str]] = []
        """The position of a message, and a warning of what it holds."""
        self._files: Files = {}
        for position, index, block in attachments_in(messages):
            attachment = Attachment(block, trusted=trusted, files=self._files)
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
            attachment = Attachment(source, trusted=self.trusted, files=self._files)
            before = len(self.images) + len(images)
            images += _numbered(
                attachment, _pages(attachment) or 1, before, message, index, "human"
            )
        return images


def attachments_in(messages: Sequence[BaseMessage]) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Each attachment, after its message's position and its own."""
    for position, message in enumerate(messages):
        if message.type in ("human", "ai", "tool") and not isinstance(message.content, str):
            for index, block in enumerate(message.content):
                if isinstance(block, dict) and blocks.is_attachment(block):
                    yield position, index, block


def count_images(attachment: Attachment, block: Mapping[str, Any], *, is_needed: bool) -> int:
    """How many numbers a block takes: 0 if it is no image or PDF, and 1 if it is a bad one."""
    if not blocks.may_hold_pictures(block):
        return 0
    stated = blocks.stated_type(block)
    is_meant = blocks.is_image_block(block) or (stated == PDF and not blocks.is_file_id(block))
    try:
        with attachment.blamed("The image"):
            located = attachment.located
            kind = recognise(first_bytes(located)) if is_inline(located) else None
    except VicInputError:
        return int(is_meant)

    if is_inline(located):
        if kind not in (PDF, TIFF):
            return int(is_meant or kind is not None)
        count = _pages(attachment) or 1
        if not is_needed:
            attachment.release()
        return count

    address = str(located)
    if not is_meant and _OTHER_NAME.search(address):
        return 0
    known = _COUNTS.get(address, attachment.trusted)
    may_have_pages = not is_meant or stated in (PDF, TIFF) or _DOCUMENT_NAME.search(address)
    if is_needed or (known is None and may_have_pages):
        known = _pages(attachment) or known
        if known is None and _DOCUMENT_NAME.search(address):
            known = 1
        if known:
            _COUNTS.put(address, attachment.trusted, known)
    return known or int(is_meant)


def _pages(attachment: Attachment) -> int | None:
    try:
        with attachment.blamed("The image"):
            return len(attachment.frames)
    except VicInputError:  # Whoever looks at it will say why.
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


class _PageCounts:
    """What URLs and paths held, so that later numbers stay the same after a link has expired.

    It is not in the graph's state, which a subgraph or a tool does not keep between turns.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._counts: OrderedDict[bytes, int] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, address: str, trusted: bool) -> int | None:
        return self._counts.get(self._key(address, trusted))

    def put(self, address: str, trusted: bool, count: int) -> None:
        with self._lock:
            self._counts[self._key(address, trusted)] = count
            if len(self._counts) > self._size:
                self._counts.popitem(last=False)

    @staticmethod
    def _key(address: str, trusted: bool) -> bytes:
        return hashlib.sha256(repr((address, trusted)).encode()).digest()


_COUNTS = _PageCounts(20_000)
