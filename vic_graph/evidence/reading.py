"""Reading a turn's images, once each: a PDF's own text, else OCR or the user's reader."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from PIL import Image

from vic_graph.evidence.lines import ImageReading, Line, Reading
from vic_graph.evidence.ocr import read_picture
from vic_graph.evidence.pdf_text import drawn_text
from vic_graph.images.blocks import Picture, by_number
from vic_graph.images.limits import DECODING
from vic_graph.images.originals import open_original, original_pdf, picture_key
from vic_graph.recent import Recent
from vic_graph.user_functions import blaming
from vic_graph.views.turning import turn_pieces

ReadFunction = Callable[[Image.Image], Iterable[Mapping[str, Any]] | None]
"""From a picture to [{"text": "TOTAL 47.85", "box": [left, top, right, bottom]}], a line each."""

_KEPT_LINES = 100_000


class Reader:
    """Keeps what it has read. Its methods block."""

    def __init__(self, function: ReadFunction | None = None) -> None:
        self._function = function
        self._readings: Recent[Reading] = Recent(_KEPT_LINES)
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def read_images(
        self,
        pictures: Sequence[Picture],
        originals: Mapping[str, Any],
        earlier: Sequence[ImageReading] = (),
    ) -> list[ImageReading]:
        """`earlier` is what the thread holds, which another process may have read."""
        for reading in earlier:
            self._keep(reading["key"], Reading(lines=reading["lines"], turn=reading["turn"]))
        readings = []
        for number, pieces in by_number(pictures).items():
            key = picture_key(pieces[0]["base64"])
            if original := originals.get(key):
                key = f"{original['file']}:{original['frame']}"
            else:  # Two long pictures may begin alike.
                key = ":".join(picture_key(piece["base64"]) for piece in pieces)
            read = self._readings.get(key) or self.read(
                key, partial(open_original, pieces, originals), original_pdf(pieces, originals)
            )
            turned = turn_pieces(pieces, read["turn"]) if read["turn"] else []
            page = pieces[0].get("page")
            readings.append(ImageReading(**read, key=key, image=number, page=page, turned=turned))
        return readings

    def read(
        self, key: str, open_image: Callable[[], Image.Image], pdf: tuple[bytes, int] | None
    ) -> Reading:
        """Read one picture. If it is a PDF's page, `pdf` is the file and the page's index."""
        with self._lock:
            lock = self._locks.setdefault(key, threading.Lock())
        with lock:  # Questions that come together wait for one reading.
            reading = self._readings.get(key) or self._read(open_image, pdf)
            self._keep(key, reading)
        return reading

    def _read(
        self, open_image: Callable[[], Image.Image], pdf: tuple[bytes, int] | None
    ) -> Reading:
        if pdf and (reading := drawn_text(*pdf)):
            return reading
        with DECODING:
            image = open_image()
            if self._function is None:
                return read_picture(image)
        with blaming("reader", self._function):
            lines = [*map(_checked, self._function(image.convert("RGB")) or ())]
        return Reading(lines=[line for line in lines if line["text"]], turn=0)

    def _keep(self, key: str, reading: Reading) -> None:
        self._readings.put(key, reading, 10 + len(reading["lines"]))


OCR_READER = Reader()
"""Shared by all graphs, since `ask` builds one for each question."""


def _checked(line: Mapping[str, Any]) -> Line:
    left, top, right, bottom = box = [float(edge) for edge in line["box"]]
    # Engines let a box reach a little past the picture's edge.
    if not (-0.05 <= left <= right <= 1.05 and -0.05 <= top <= bottom <= 1.05):
        raise ValueError(f"A box is left, top, right and bottom from 0 to 1, not {box}.")
    box = [round(min(1.0, max(0.0, edge)), 4) for edge in box]
    return Line(text=" ".join(line["text"].split()), box=box)
