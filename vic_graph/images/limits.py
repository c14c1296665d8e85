"""How much is accepted, and the error that says why an image is not."""

MAX_IMAGES = 16
MAX_BYTES = 50 * 2**20
MAX_PIXELS = 120_000_000

# Gemini takes about 20 MB a request, and base64 adds a third.
MAX_REQUEST_BYTES = 14_000_000


class UnusableImage(Exception):
    """Says why, as the end of a sentence. Whoever knows the image's name supplies the start."""


def check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise UnusableImage(f"is over the limit of {MAX_BYTES >> 20} MB. Send a smaller copy.")


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnusableImage(
            f"is {width} x {height}, over the limit of {MAX_PIXELS // 10**6} megapixels. "
            "Send a smaller copy."
        )
    if not width * height:
        raise UnusableImage("is empty: it has no pixels.")
