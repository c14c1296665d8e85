"""Telling a file's format from its bytes, and opening it without decoding it."""

import io
import pkgutil
import re

from PIL import Image

from vic_graph.errors import MissingExtraError
from vic_graph.images import pdf
from vic_graph.images.limits import MAX_PAGES, UnusableImage, check_pages, check_pixels

PDF, TIFF = "application/pdf", "image/tiff"

# Naming the reader keeps strangers' files away from Pillow's other formats (EPS runs
# Ghostscript), imports one plugin and not forty, and changes none of Pillow's global settings.
_FORMATS = {
    "image/jpeg": (rb"\xff\xd8\xff", "PIL.JpegImagePlugin:JpegImageFile"),
    "image/png": (rb"\x89PNG", "PIL.PngImagePlugin:PngImageFile"),
    "image/webp": (rb"RIFF....WEBP", "PIL.WebPImagePlugin:WebPImageFile"),
    "image/gif": (rb"GIF8[79]a", "PIL.GifImagePlugin:GifImageFile"),
    "image/bmp": (rb"BM", "PIL.BmpImagePlugin:BmpImageFile"),
    TIFF: (rb"II[*+]\0|MM\0[*+]", "PIL.TiffImagePlugin:TiffImageFile"),
    "image/avif": (rb"....ftyp(....){0,6}avi[fs]", "PIL.AvifImagePlugin:AvifImageFile"),
    "image/heic": (rb"....ftyp(he[iv][cxms]|m[is]f1)", "pillow_heif:HeifImageFile"),
}

_LOOKALIKES = {
    rb"\A\Z": "is empty.",
    rb"\A%PDF": "is a PDF that is cut off or damaged. Save or send it again.",
    rb"<(!doctype html|html|head|body)\b": "is an HTML page, not an image. Check its source.",
    rb"<svg\b": "is an SVG drawing. Save it as PNG or JPEG.",
    rb"\A\s*<": "is HTML or XML text, not an image. Check its source.",
    rb"\A\s*[{\[]": "is JSON text, not an image. Check its source.",
    rb"\Aversion https://git-lfs": "is a Git LFS pointer, not the image. Run: git lfs pull",
}


def recognise(data: bytes) -> str | None:
    """The media type of a file that can be read, from its first kilobyte."""
    for mime, (signature, _) in _FORMATS.items():
        if re.match(signature, data, re.DOTALL):
            return mime
    # Readers allow stray bytes before the header, which some servers and mailers leave.
    return PDF if b"%PDF-" in data[:1024] else None


def mime_type(data: bytes) -> str:
    if mime := recognise(data):
        return mime
    for pattern, reason in _LOOKALIKES.items():
        if re.search(pattern, data[:1024], re.IGNORECASE):
            raise UnusableImage(reason)
    raise UnusableImage("is not a PNG, JPEG, WebP, GIF, BMP, TIFF, AVIF, HEIC or PDF file.")


def is_pdf(data: bytes) -> bool:
    return recognise(data) == PDF


def check_file(data: bytes) -> None:
    """Check an image or a PDF as far as can be done without decoding it."""
    if is_pdf(data):
        check_pages(pdf.count_pages(data), MAX_PAGES)
    else:
        open_image(data)


def open_image(data: bytes, frame: int = 0) -> Image.Image:
    """Read the header only, and check the size that it states."""
    if is_pdf(data):
        raise UnusableImage("is a PDF, not an image.")
    _, reader_name = _FORMATS[mime_type(data)]
    try:
        reader = pkgutil.resolve_name(reader_name)
    except ImportError:
        raise MissingExtraError("Reading HEIC", "heic") from None
    image: Image.Image = reader(io.BytesIO(data))
    if frame:
        image.seek(frame)
    check_pixels(*image.size)
    return image
