"""From an opened image to a PNG or JPEG file, encoding it again only where that is needed."""

import io

from PIL import Image

from vic_graph.images.ground import shows_through
from vic_graph.images.metadata import strip_jpeg, strip_png
from vic_graph.images.pixels import as_seen, fit, orientation

_JPEG_QUALITY = 90
_PHOTO_FORMATS = ("JPEG", "MPO", "AVIF", "HEIF")
_PNG_BIT_DEPTH_OFFSET = 24


def convert(image: Image.Image, data: bytes | None, max_side: int) -> bytes:
    """The file to send for `image`. `data` is the file that it was opened from, if we hold it."""
    if data is not None:
        if max(image.size) <= max_side and (original := _if_fine(image, data)):
            return original
        # JPEG can be decoded at a half, a quarter or an eighth of its size.
        image.draft(None, fit(image.size, max_side))
    is_lossy_webp = image.format == "WEBP" and data is not None and b"VP8L" not in data[:1024]
    is_photo = image.format in _PHOTO_FORMATS or is_lossy_webp
    return encode(as_seen(image, max_side), lossy=is_photo)


def shrink(image: Image.Image, max_bytes: int) -> bytes:
    """A JPEG of at most `max_bytes`, which gives up pixels only if it must."""
    side = max(image.size)
    while len(data := encode(as_seen(image, side), lossy=True)) > max_bytes:
        side = int(side * 0.95 * (max_bytes / len(data)) ** 0.5)
        image.info.pop("icc_profile", None)  # It would not get smaller with the picture.
    return data


def encode(image: Image.Image, *, lossy: bool) -> bytes:
    file = io.BytesIO()
    if lossy:
        image.save(file, "JPEG", quality=_JPEG_QUALITY, icc_profile=image.info.get("icc_profile"))
    else:
        image.save(file, "PNG", compress_level=3)
    return file.getvalue()


def _if_fine(image: Image.Image, data: bytes) -> bytes | None:
    """The file less its metadata, if it is whole and any provider would show it rightly."""
    if image.format == "JPEG" and image.mode in ("RGB", "L"):
        stripped = strip_jpeg(data)
    elif image.format == "PNG" and data[_PNG_BIT_DEPTH_OFFSET] <= 8 and not shows_through(image):
        stripped = strip_png(data) if b"IDAT" in data else None
    else:
        return None
    # Asking a PNG for its EXIF decodes it, so ask only a file that had metadata.
    if stripped is None or (len(stripped) < len(data) and orientation(image) != 1):
        return None
    return stripped
