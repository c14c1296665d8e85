"""One page of an attachment: its size, pixels and file. A plain image has one page."""

from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image

from vic_graph.images import pdf
from vic_graph.images.attachments import Attachment
from vic_graph.images.formats import PDF, TIFF
from vic_graph.images.limits import UnusableImage
from vic_graph.images.metadata import strip_jpeg, strip_png
from vic_graph.images.pixels import as_seen, fit, has_transparency, orientation

_PHOTO_FORMATS = ("JPEG", "MPO", "AVIF", "HEIF")
_PNG_BIT_DEPTH_OFFSET = 24


class Decoded(NamedTuple):
    image: Image.Image
    full_size: tuple[int, int]
    """Upright, before any scaling."""
    lossy: bool
    """Whether JPEG suits it."""


@dataclass(frozen=True, eq=False)
class Page:
    attachment: Attachment
    index: int

    @property
    def frame(self) -> int:
        if self.index >= len(self.attachment.frames):
            raise UnusableImage("is a page that its file no longer has.")
        return self.attachment.frames[self.index]

    @property
    def pdf(self) -> bytes | None:
        return self.attachment.data if self.attachment.mime_type == PDF else None

    def size(self) -> tuple[int, int]:
        """As the header states it, before any EXIF rotation."""
        if self.pdf:
            return pdf.page_size(self.pdf, self.frame)
        return self.attachment.open(self.frame).size

    def unconverted(self, notes: list[str]) -> bytes | None:
        """The file less its metadata, if it is whole and any provider would show it rightly."""
        data = self.attachment.data
        if data is None or self.attachment.mime_type not in ("image/jpeg", "image/png"):
            return None
        image = self.attachment.open()
        if image.format == "JPEG":
            stripped = strip_jpeg(data) if image.mode in ("RGB", "L") else None
        elif data[_PNG_BIT_DEPTH_OFFSET] <= 8 and b"IDAT" in data and not has_transparency(image):
            stripped = strip_png(data)
        else:
            return None
        # Asking a PNG for its EXIF decodes it, so ask only a file that had metadata.
        if stripped is None or (stripped is not data and orientation(image) != 1):
            return None
        notes += _animation_notes(image)
        return stripped

    def decode(self, max_side: int, notes: list[str]) -> Decoded:
        """The page as a person sees it, no larger than `max_side`."""
        if self.pdf:
            size = self.size()
            if fonts := pdf.missing_fonts(self.pdf, self.frame):
                notes.append(
                    f"has text that could not be drawn, in {', '.join(fonts)}. Install such a "
                    "font, or send a PDF that embeds its fonts."
                )
            # As PNG, a scanned page takes ten times as long to encode, and five times the bytes.
            return Decoded(pdf.render(self.pdf, self.frame, fit(size, max_side)), size, lossy=True)
        image, data = self.attachment.open(self.frame), self.attachment.data
        width, height = image.size
        if data is not None:
            # JPEG can be decoded at a half, a quarter or an eighth of its size.
            image.draft(None, fit(image.size, max_side))
            notes += [] if self.attachment.mime_type == TIFF else _animation_notes(image)
        seen = as_seen(image, max_side, notes=notes, in_place=data is not None)
        is_lossy_webp = image.format == "WEBP" and data is not None and b"VP8L" not in data[:1024]
        return Decoded(
            seen,
            (height, width) if orientation(image) > 4 else (width, height),
            lossy=image.format in _PHOTO_FORMATS or is_lossy_webp,
        )


def _animation_notes(image: Image.Image) -> list[str]:
    if image.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(image, "is_animated", False):
        return ["is animated, and only its first frame was sent."]
    return []
