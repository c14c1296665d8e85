"""How much is accepted, and the error that says why an image is not."""

import os
import threading

MAX_IMAGES = 16
# With `evidence`, where the text chooses which pages are shown. OCR takes seconds a page.
MAX_PAGES, MAX_SCANNED_PAGES = 500, 50
HOW_TO_PICK = "Pick pages with load_image(path, pages=[1, 2, 3])."
HOW_TO_SEARCH = "Or set evidence=True (--evidence), and the text chooses the pages."
MAX_BYTES = 50 * 2**20
MAX_PIXELS = 120_000_000

# Gemini takes about 20 MB a request, and base64 adds a third.
MAX_REQUEST_BYTES = 14_000_000
# Claude on Bedrock and Google Cloud takes 5 MB of base64 an image.
MAX_SENT_BYTES = 3_750_000
# Qwen-VL refuses a shorter side.
MIN_SIDE = 32

_SLOTS = threading.BoundedSemaphore(min(os.cpu_count() or 1, 4))


class _Decoding(threading.local):
    """One slot for a thread, however often it enters: waiting for a second would deadlock."""

    depth = 0

    def __enter__(self) -> None:
        if not self.depth:
            _SLOTS.acquire()
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1
        if not self.depth:
            _SLOTS.release()


DECODING = _Decoding()
"""Hold this while an image is decoded: its pixels take ten times the memory of its file."""


class UnusableImage(Exception):
    """Says why, as the end of a sentence. `named_in_errors` adds the image's name."""


def check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise UnusableImage(f"is over the limit of {MAX_BYTES >> 20} MB. Send a smaller copy.")


def check_pages(count: int, most: int) -> None:
    if count > most:
        advice = HOW_TO_PICK if count > MAX_PAGES else f"{HOW_TO_PICK} {HOW_TO_SEARCH}"
        raise UnusableImage(f"is a PDF of {count:,} pages, over the limit of {most}. {advice}")


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnusableImage(
            f"is {width} x {height}, over the limit of {MAX_PIXELS // 10**6} megapixels. "
            "Send a smaller copy."
        )
    if not width * height:
        raise UnusableImage("is empty: it has no pixels.")
