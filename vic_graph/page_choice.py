"""Putting the right pages of long documents among a turn's pictures."""

from collections.abc import Sequence
from typing import Any

from vic_graph.conversation.image_names import images_named, pages_named, without_image_names
from vic_graph.conversation.numbering import listed
from vic_graph.evidence.page_search import PageSearch
from vic_graph.images.documents import LongDocument, numbers_of
from vic_graph.images.limits import MAX_IMAGES, MAX_REQUEST_BYTES
from vic_graph.images.pages import Page
from vic_graph.images.pictures import make_pictures
from vic_graph.prompts.standard import FIELDS_QUESTION
from vic_graph.resources import Resources
from vic_graph.runtime import Update
from vic_graph.settings import settings_of

_LEAST_BYTES = 2_000_000


def pages_for_question(state: Any, resources: Resources) -> Update:
    """Where a plan comes first, its steps will choose, but scans are read before any call."""
    if state["path"] == "vic":
        PageSearch(state["long_documents"], state["originals"], resources.reader).read_scans()
        return {"warnings": []}
    if not (schema := resources.schema(state)):
        # A follow-up leans on the last exchange's words, but not on the pages that it named.
        context = pages_named(" ".join(state["recent_turns"][-2:]))[1]
        return _choose_pages(state, resources, [state["asked"]], context)
    fields = [f"{field.label} {field.description}" for field in schema.fields]
    context = "" if state["asked"] == FIELDS_QUESTION else state["asked"]
    return _choose_pages(state, resources, fields, context)


def pages_for_steps(state: Any, resources: Resources, steps: Sequence[str]) -> Update:
    return _choose_pages(state, resources, steps, "")


def _choose_pages(state: Any, resources: Resources, sought: Sequence[str], context: str) -> Update:
    """Replace the pages that are shown with those that the texts name or match. This blocks."""
    documents = state["long_documents"]
    search = PageSearch(documents, state["originals"], resources.reader)
    others = [picture for picture in state["pictures"] if picture["number"] not in search.pages]
    most = max(1, MAX_IMAGES - len(others))

    named, words = zip(*(_split(text, documents) for text in sought), strict=True)
    named_in_context, context = _split(context, documents)
    numbers = [number for each in (*named, named_in_context) for number in each]
    choice = search.choose(words, context, most)
    matched = [n for n in choice.pages if n in choice.unrivalled] if numbers else choice.pages
    pages = {n: search.pages[n] for n in sorted([*dict.fromkeys([*numbers, *matched])][:most])}

    used = sum(len(picture["base64"]) for picture in others) * 3 // 4
    made = make_pictures(
        pages,
        max_side=settings_of(state).max_image_side,
        most=most,
        max_bytes=max(MAX_REQUEST_BYTES - used, _LEAST_BYTES),
        originals=state["originals"],
    )
    # What a glance was sure of still stands on the pages that it was shown.
    earlier = state["unrivalled_images"] if state.get("first_draft") else []
    unrivalled = {*numbers, *choice.unrivalled}.intersection(pages)
    unrivalled.update(earlier, (picture["number"] for picture in others))
    resized = [resize for resize in state["resized"] if resize["image"] not in search.pages]
    shown = ", ".join(_name(number, page) for number, page in pages.items())
    return {
        "pictures": sorted([*others, *made.pictures], key=lambda picture: picture["number"]),
        "originals": made.originals,
        "resized": resized + made.resized,
        "unrivalled_images": sorted(unrivalled),
        "warnings": [f"Of {len(search.pages)} pages, the text chose {shown}.", *made.warnings],
    }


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
