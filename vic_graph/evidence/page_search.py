"""Searching long documents for the few pages that a model should be shown.

A PDF's text layer is quick to get, but may hold hidden text. So it only proposes pages, and
each is then read as any picture is. A page is chosen only for the text that it really draws.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from PIL import Image

from vic_graph.errors import BadImageError
from vic_graph.evidence.page_ranking import Choice, best_pages
from vic_graph.evidence.reading import Reader
from vic_graph.evidence.relevance import relevance, words
from vic_graph.evidence.text_layer import text_layers
from vic_graph.images.documents import LongDocument, pages_of
from vic_graph.images.limits import HOW_TO_PICK, MAX_SCANNED_PAGES
from vic_graph.images.pages import Page
from vic_graph.recent import Recent

_LAYERS: Recent[list[str | None]] = Recent(8_000_000)
"""By a file's digest, and sized in characters."""


class PageSearch:
    """Refuses too many scans as it is made, before any is read. Its methods block."""

    def __init__(
        self, documents: Sequence[LongDocument], originals: Mapping[str, Any], reader: Reader
    ) -> None:
        self.pages: dict[int, Page] = {}
        """By their numbers in the conversation."""
        self.scans: set[int] = set()
        self._reader = reader
        self._files: dict[int, str] = {}
        self._texts: dict[int, str] = {}
        self._read: set[int] = set()
        for document in documents:
            pages = pages_of(document, originals)
            self.pages |= pages
            self._files |= dict.fromkeys(pages, document["file"])
            for number, text in zip(pages, _layers_of(document, pages), strict=True):
                self._texts[number] = text or ""
                self.scans.update([number] if text is None else [])
        self._check_scans()

    def read_scans(self) -> None:
        self._read_all(sorted(self.scans))

    def choose(self, sought: Sequence[str], context: str, most: int) -> Choice:
        """As `best_pages`, by what the pages really draw."""
        self.read_scans()
        choice = best_pages(self._texts, sought, context, most)
        proposed = choice.pages
        while self._read_all(proposed):
            choice = best_pages(self._texts, sought, context, most)
            if self._read.issuperset(choice.pages):
                break
            # Hidden text may be on every page: read twice as many each time, to stay linear.
            unread = {n: text for n, text in self._texts.items() if n not in self._read}
            scores = relevance(" ".join(sought), list(unread.values()))
            likeliest = sorted(zip(scores, unread, strict=True), reverse=True)[: len(self._read)]
            proposed = [*choice.pages, *(number for _, number in likeliest)]
        return choice

    def _read_all(self, numbers: Iterable[int]) -> bool:
        """Replace these pages' text with what they draw, and say whether any word changed."""
        is_changed = False
        for number in numbers:
            before = self._texts[number]
            if number not in self._read and (before.strip() or number in self.scans):
                after = self._drawn_text(number)
                if set(words(after)) != set(words(before)):
                    self._texts[number], is_changed = after, True
            self._read.add(number)
        return is_changed

    def _drawn_text(self, number: int) -> str:
        page = self.pages[number]

        def open_scan() -> Image.Image:
            self.scans.add(number)
            self._check_scans()
            with page.attachment.named_in_errors(f"Image {number}"):
                return page.decode(max(page.size()), []).image

        in_pdf = (page.pdf, page.frame) if page.pdf else None
        reading = self._reader.read(f"{self._files[number]}:{page.frame}", open_scan, in_pdf)
        return "\n".join(line["text"] for line in reading["lines"])

    def _check_scans(self) -> None:
        if len(self.scans) > MAX_SCANNED_PAGES:
            raise BadImageError(
                f"Got {len(self.scans):,} scanned pages, which need OCR. "
                f"Send at most {MAX_SCANNED_PAGES} at a time. {HOW_TO_PICK}"
            )


def _layers_of(document: LongDocument, pages: Mapping[int, Page]) -> list[str | None]:
    if (layers := _LAYERS.get(document["file"])) is None:
        first = pages[document["first"]]
        with first.attachment.named_in_errors(f"Image {document['first']}"):
            layers = text_layers(first.pdf) if first.pdf else [None for _ in pages]
        _LAYERS.put(document["file"], layers, sum(len(text or "") + 50 for text in layers))
    return layers
