"""Putting the right pages of long documents among a turn's pictures."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

from vic_graph.conversation.image_names import images_named, pages_named, without_image_names
from vic_graph.conversation.numbering import listed
from vic_graph.evidence.page_search import PageSearch
from vic_graph.evidence.reading import Reader, reading_pool
from vic_graph.images.blocks import Picture
from vic_graph.images.documents import LongDocument, numbers_of
from vic_graph.images.limits import MAX_IMAGES, MAX_REQUEST_BYTES
from vic_graph.images.pages import Page
from vic_graph.images.pictures import make_pictures
from vic_graph.trace import Resize

USUAL_PAGES, PAGES_ON_DOUBT = 10, MAX_IMAGES
_USUAL_SHARE = 0.25
"""Of the best page's score, which another needs to be shown before there is doubt."""
_LEAST_BYTES = 2_000_000


class ChosenPages(NamedTuple):
    pictures: list[Picture]
    """All of the turn's, with the chosen pages in place of those that were shown before."""
    originals: dict[str, Any]
    """Only what is new."""
    resized: list[Resize]
    """Of the chosen pages."""
    unrivalled: list[int]
    """The images whose print no page that was left out could overrule: those asked about."""
    unrivalled_lines: list[str]
    """The same for single lines of the other pages."""
    warnings: list[str]


def read_scans(
    documents: Sequence[LongDocument], originals: Mapping[str, Any], reader: Reader
) -> Future[None]:
    """Where a plan's steps will choose, this lets a scan fail before the plan is paid for."""
    return reading_pool().submit(lambda: PageSearch(documents, originals, reader).read_scans())


def choose_pages(
    documents: Sequence[LongDocument],
    pictures: Sequence[Picture],
    originals: Mapping[str, Any],
    reader: Reader,
    *,
    sought: Sequence[str],
    context: str = "",
    max_side: int,
    count: int = USUAL_PAGES,
) -> Future[ChosenPages]:
    """Choose the pages that the texts name or match, in the reading pool.

    Args:
        documents: Those with too many pages to show.
        pictures: The turn's. Any that are not pages of `documents` stay.
        originals: The state key.
        reader: It keeps what it reads here, so the chosen pages are not read again.
        sought: Such as a question, the fields of a schema or the steps of a plan.
        context: Decides between pages that are alike, as "invoice 4711" does for "total".
        max_side: In pixels, of each picture.
        count: The most pages that their text may choose. On doubt, ask again for the same with
            `PAGES_ON_DOUBT`: the earlier pages stay, and the next best join them.
    """

    def choose() -> ChosenPages:
        search = PageSearch(documents, originals, reader)
        others = [picture for picture in pictures if picture["number"] not in search.pages]
        most = max(1, MAX_IMAGES - len(others))

        named, words = zip(*(_split(text, documents) for text in sought), strict=True)
        named_in_context, context_words = _split(context, documents)
        numbers = [number for each in (*named, named_in_context) for number in each]
        least = _USUAL_SHARE if count <= USUAL_PAGES else 0
        matched = search.choose(words, context_words, min(count, most), least)
        wanted = [*dict.fromkeys([*numbers, *matched])][: min(most, max(count, len({*numbers})))]
        pages = {number: search.pages[number] for number in sorted(wanted)}

        used = sum(len(picture["base64"]) for picture in others) * 3 // 4
        max_bytes = max(MAX_REQUEST_BYTES - used, _LEAST_BYTES)
        made = make_pictures(
            pages, max_side=max_side, most=most, max_bytes=max_bytes, originals=originals
        )
        unrivalled = set(numbers).intersection(pages)
        shown = ", ".join(_name(number, page) for number, page in pages.items())
        return ChosenPages(
            pictures=sorted([*others, *made.pictures], key=lambda picture: picture["number"]),
            originals=made.originals,
            resized=made.resized,
            unrivalled=sorted(unrivalled.union(picture["number"] for picture in others)),
            unrivalled_lines=search.unrivalled(pages, words, context_words),
            warnings=[f"Of {len(search.pages)} pages, the text chose {shown}.", *made.warnings],
        )

    return reading_pool().submit(choose)


def _split(text: str, documents: Sequence[LongDocument]) -> tuple[list[int], str]:
    """The pages that a text names, by their numbers in the conversation, and its other words."""
    for document in documents:  # This is what stands in a message in place of its file.
        text = text.replace(listed(numbers_of(document)), "")
    pages, words = pages_named(without_image_names(text).replace("[image]", ""))
    named = []
    for document in documents:
        numbers = numbers_of(document)
        by_page = dict(zip(document["page_numbers"], numbers, strict=True)) | {-1: numbers[-1]}
        named += [by_page[page] for page in pages if page in by_page]
        named += images_named([text], numbers)
    return named if len(named) <= MAX_IMAGES else [], words


def _name(number: int, page: Page) -> str:
    in_file = page.attachment.page_numbers[page.index]
    return f"page {in_file}" + (f" (Image {number})" if number != in_file else "")
