"""Writing PNG and JPEG files, within the bytes that providers take."""

import io
from collections.abc import Sequence

from PIL import Image

from vic_graph.images.formats import open_image
from vic_graph.images.limits import DECODING, MAX_SENT_BYTES, MIN_SIDE
from vic_graph.images.pixels import as_seen, at_least

_JPEG_QUALITY = 90


def encode(image: Image.Image, *, lossy: bool) -> bytes:
    file = io.BytesIO()
    if lossy:
        image.save(file, "JPEG", quality=_JPEG_QUALITY, icc_profile=image.info.get("icc_profile"))
    else:
        image.save(file, "PNG", compress_level=3)
    return file.getvalue()


def byte_limit(files: Sequence[bytes], total: int) -> int:
    """The most that any one file may take: an equal share of what the smaller ones leave."""
    for done, size in enumerate(sorted(min(len(file), MAX_SENT_BYTES) for file in files)):
        share = total // (len(files) - done)
        if size > share:
            return share
        total -= size
    return MAX_SENT_BYTES


def shrink(file: bytes, max_bytes: int) -> bytes:
    """A JPEG of at most `max_bytes`, which gives up pixels only if it must."""
    with DECODING:
        image = open_image(file)
        side, least = max(image.size), min(MIN_SIDE, *image.size)
        while True:
            data = encode(at_least(as_seen(image, side), least, side), lossy=True)
            if len(data) <= max_bytes or side <= MIN_SIDE:
                return data
            side = max(MIN_SIDE, int(side * 0.95 * (max_bytes / len(data)) ** 0.5))
            image.info.pop("icc_profile", None)  # A profile keeps its size as the picture shrinks.
