"""A document as one file: in a message, and in the state while its pages are chosen."""

from collections.abc import Mapping
from typing import Any, cast

from typing_extensions import TypedDict

from vic_graph.images.attachments import Attachment
from vic_graph.images.blocks import ImageBlock, to_block, viewing_options
from vic_graph.images.formats import PDF, mime_type
from vic_graph.images.originals import OriginalKeeper, stored_file
from vic_graph.images.pages import Page


class LongDocument(TypedDict):
    """One with too many pages to show. Plain JSON: the file itself is in `originals`, once."""

    file: str
    first: int
    """The first page's number among the conversation's images."""
    page_numbers: list[int]
    """In the user's file."""
    options: dict[str, Any]


def file_block(data: bytes, source: object, page_numbers: list[int]) -> ImageBlock:
    """A file as it is, in a standard block, with the viewing options that its source had."""
    block: dict[str, Any] = {**to_block(data, mime_type(data)), **viewing_options(source)}
    extras = block.get("extras", {}) | ({"page_numbers": page_numbers} if page_numbers else {})
    if block["mime_type"] == PDF:
        # OpenAI refuses a file with no name, and the real one could tell a model what to expect.
        block["type"], extras["filename"] = "file", "document.pdf"
    return cast(ImageBlock, block | ({"extras": extras} if extras else {}))


def keep_document(first_page: Page, number: int, keeper: OriginalKeeper) -> LongDocument:
    attachment = first_page.attachment
    return LongDocument(
        file=keeper.store(first_page)[0],
        first=number,
        page_numbers=attachment.page_numbers,
        options=viewing_options(attachment.source),
    )


def numbers_of(document: LongDocument) -> range:
    """Its pages' numbers among the conversation's images."""
    return range(document["first"], document["first"] + len(document["page_numbers"]))


def pages_of(document: LongDocument, originals: Mapping[str, Any]) -> dict[int, Page]:
    """By their numbers in the conversation. They share one copy of the file's bytes."""
    options, data = document["options"], stored_file(document["file"], originals)
    extras = options.get("extras", {}) | {"page_numbers": document["page_numbers"]}
    attachment = Attachment({**options, "data": data, "extras": extras}, trusted=False)
    return {number: Page(attachment, index) for index, number in enumerate(numbers_of(document))}
