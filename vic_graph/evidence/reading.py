"""Reading a turn's images, once each: a PDF's own text, else OCR or the user's reader."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor, Future
from functools import cache, partial
from typing import Any, cast
from weakref import WeakValueDictionary

from langchain_core.runnables.config import ContextThreadPoolExecutor
from PIL import Image

from vic_graph.errors import blaming
from vic_graph.evidence import ocr
from vic_graph.evidence.lines import ImageReading, Line, Reading
from vic_graph.evidence.pdf_text import drawn_text
from vic_graph.images.blocks import Picture, by_number
from vic_graph.images.limits import DECODING
from vic_graph.images.originals import open_original, original_pdf, picture_key
from vic_graph.recent import Recent
from vic_graph.views.turning import turn_pieces

ReadFunction = Callable[[Image.Image], Iterable[Mapping[str, Any]] | None]
"""From a picture to [{"text": "TOTAL 47.85", "box": [left, top, right, bottom]}], a line each."""

_KEPT_LINES = 100_000
_PICTURE_NOT_READ = "holds a picture, whose words only the `ocr` extra or a `reader` could check."


@cache
def reading_pool() -> Executor:
    """First come, first served. Reading takes seconds, and would fill an event loop's threads."""
    return ContextThreadPoolExecutor(min(os.cpu_count() or 1, 4), thread_name_prefix="vic-reading")


if hasattr(os, "register_at_fork"):  # A child has none of its parent's threads.
    os.register_at_fork(after_in_child=reading_pool.cache_clear)


class Reader:
    """Keeps what it has read."""

    def __init__(self, function: ReadFunction | None = None) -> None:
        self._function = function
        self._readings: Recent[Reading] = Recent(_KEPT_LINES)
        self._started: dict[str, Future[list[ImageReading]]] = {}
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def start(
        self,
        pictures: Sequence[Picture],
        originals: Mapping[str, Any],
        earlier: Sequence[ImageReading] = (),
    ) -> Future[list[ImageReading]]:
        """Begin to read in the pool. To start again is to get the same reading, at no cost.

        Without the `ocr` extra this waits, so that a picture which needs it fails before any call.

        Args:
            pictures: The turn's.
            originals: The state key.
            earlier: What the thread holds, which another process may have read.
        """
        for reading in earlier:
            own = {
                name: value for name, value in reading.items() if name in Reading.__annotations__
            }
            self._keep(reading["key"], cast(Reading, own))
        images = [(_key_of(pieces, originals), pieces) for pieces in by_number(pictures).values()]
        name = str([(each["number"], each.get("page"), len(each["base64"])) for each in pictures])
        name += str([key for key, _ in images])
        future: Future[list[ImageReading]] = Future()
        future.set_running_or_notify_cancel()  # Runs share it, so none may cancel it.
        if (started := self._started.setdefault(name, future)) is not future:
            return started

        def read_all() -> None:
            try:
                future.set_result([self._read_image(*image, originals) for image in images])
            except BaseException as error:
                future.set_exception(error)

        future.add_done_callback(lambda _: self._started.pop(name))
        if all(self._readings.get(key) for key, _ in images):
            read_all()
        else:
            reading_pool().submit(read_all)
        if self._function is None and not ocr.is_installed():
            future.result()
        return future

    def _read_image(
        self, key: str, pieces: Sequence[Picture], originals: Mapping[str, Any]
    ) -> ImageReading:
        read = self._readings.get(key) or self.read(
            key, partial(open_original, pieces, originals), original_pdf(pieces, originals)
        )
        turned = turn_pieces(pieces, read["turn"]) if read["turn"] else []
        number, page = pieces[0]["number"], pieces[0].get("page")
        return ImageReading(**read, key=key, image=number, page=page, turned=turned)

    def read(
        self, key: str, open_image: Callable[[], Image.Image], pdf: tuple[bytes, int] | None
    ) -> Reading:
        """Read one picture, from within the pool. `pdf` is a page's file and its index there."""
        with self._lock:
            lock = self._locks.setdefault(key, threading.Lock())
        with lock:  # Questions that come together wait for one reading.
            reading = self._readings.get(key) or self._read(open_image, pdf)
            self._keep(key, reading)
        return reading

    def _read(
        self, open_image: Callable[[], Image.Image], pdf: tuple[bytes, int] | None
    ) -> Reading:
        reading_pool().submit(int)  # This raises once Python is exiting, as after Ctrl-C.
        if pdf and (reading := drawn_text(*pdf, self._read_pasted)):
            return reading
        with DECODING:
            image = open_image()
        return self._read_picture(image)

    def _read_pasted(self, image: Image.Image) -> Reading:
        if self._function is None and not ocr.is_installed():
            return Reading(lines=[], turn=0, is_partial=True, warnings=[_PICTURE_NOT_READ])
        return self._read_picture(image)

    def _read_picture(self, image: Image.Image) -> Reading:
        if self._function is None:
            return ocr.read_picture(image)
        with blaming("reader", self._function):
            lines = [*map(_checked, self._function(image.convert("RGB")) or ())]
        return Reading(lines=[line for line in lines if line["text"]], turn=0)

    def _keep(self, key: str, reading: Reading) -> None:
        self._readings.put(key, reading, 10 + len(reading["lines"]))


OCR_READER = Reader()
"""Shared by all graphs, since `ask` builds one for each question."""


def _key_of(pieces: Sequence[Picture], originals: Mapping[str, Any]) -> str:
    if original := originals.get(picture_key(pieces[0]["base64"])):
        return f"{original['file']}:{original['frame']}"
    # Two long pictures may begin alike.
    return ":".join(picture_key(piece["base64"]) for piece in pieces)


def _checked(line: Mapping[str, Any]) -> Line:
    left, top, right, bottom = box = [float(edge) for edge in line["box"]]
    # Engines let a box reach a little past the picture's edge.
    if not (-0.05 <= left <= right <= 1.05 and -0.05 <= top <= bottom <= 1.05):
        raise ValueError(f"A box is left, top, right and bottom from 0 to 1, not {box}.")
    box = [round(min(1.0, max(0.0, edge)), 4) for edge in box]
    return Line(text=" ".join(line["text"].split()), box=box)
