"""Searching long documents for the few pages that a model should be shown.

A PDF's text layer is quick to get, but may hold hidden text. So it only proposes pages, and
each is then read as any picture is. A page is chosen only for the text that it really draws.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from PIL import Image

from vic_graph.errors import BadImageError
from vic_graph.evidence.lines import Line, rows_of, text_of
from vic_graph.evidence.page_ranking import ranked_pages
from vic_graph.evidence.page_rivals import unrivalled_lines
from vic_graph.evidence.reading import Reader
from vic_graph.evidence.relevance import words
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
        self._rows: dict[int, list[list[Line]]] = {}
        for document in documents:
            pages = pages_of(document, originals)
            self.pages |= pages
            self._files |= dict.fromkeys(pages, document["file"])
            for number, text in zip(pages, _layers_of(document, pages), strict=True):
                self._texts[number] = text or ""
                self.scans.update([number] if text is None else [])
        self._check_scans()
        self._words = {number: Counter(words(text)) for number, text in self._texts.items()}

    def read_scans(self) -> None:
        self._read_all(sorted(self.scans))

    def choose(self, sought: Sequence[str], context: str, most: int, least: float) -> list[int]:
        """As `ranked_pages`, by what the pages really draw."""
        self.read_scans()
        while True:
            chosen = ranked_pages(self._words, sought, context, least)[:most]
            if self._rows.keys() >= set(chosen):
                return chosen
            self._read_all(chosen)

    def unrivalled(self, shown: Collection[int], sought: Sequence[str], context: str) -> list[str]:
        """The lines that no page left out could overrule, as `unrivalled_lines` gives them."""
        rows = {number: self._rows[number] for number in shown if number in self._rows}
        left_out = [text for number, text in self._texts.items() if number not in shown]
        return [*unrivalled_lines(rows, left_out, sought, context)]

    def _read_all(self, numbers: Iterable[int]) -> None:
        """Replace these pages' text with what they draw."""
        for number in (number for number in numbers if number not in self._rows):
            is_blank = not self._texts[number].strip() and number not in self.scans
            self._rows[number] = [] if is_blank else rows_of(self._drawn_lines(number))
            self._texts[number] = "\n".join(map(text_of, self._rows[number]))
            self._words[number] = Counter(words(self._texts[number]))

    def _drawn_lines(self, number: int) -> list[Line]:
        page = self.pages[number]

        def open_scan() -> Image.Image:
            self.scans.add(number)
            self._check_scans()
            with page.attachment.named_in_errors(f"Image {number}"):
                return page.decode(max(page.size()), []).image

        in_pdf = (page.pdf, page.frame) if page.pdf else None
        return self._reader.read(f"{self._files[number]}:{page.frame}", open_scan, in_pdf)["lines"]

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
