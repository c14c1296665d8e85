"""The full-resolution images behind the pictures that a model was sent.

The state key `originals` is one flat dict, so that a write merges into it. It holds each file's
base64 under the file's digest, and an `Original` under the digest of each picture made from it.
"""

import hashlib
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pybase64
from PIL import Image
from typing_extensions import TypedDict

from vic_graph.images import pdf
from vic_graph.images.attachments import Attachment
from vic_graph.images.blocks import Base64, ImageBlock, Picture, by_number
from vic_graph.images.convert import encode
from vic_graph.images.formats import is_pdf, mime_type, open_image
from vic_graph.images.limits import DECODING
from vic_graph.images.metadata import strip_jpeg, strip_png
from vic_graph.images.pages import Page
from vic_graph.images.pixels import TO_UPRIGHT, as_seen, orientation


class Original(TypedDict):
    """Where a picture came from."""

    file: str
    frame: int
    size: list[int]
    """Of the upright image."""
    orientation: int
    """From EXIF that was cut out of the stored file, along with any location. Otherwise 1."""


class OriginalKeeper:
    """Adds to `new` what `stored` lacks, so that a thread holds one copy of each file."""

    def __init__(self, stored: Mapping[str, Any], new: dict[str, Any]) -> None:
        self._known = ChainMap(new, dict(stored))
        self._files: dict[Attachment, tuple[str, int]] = {}

    def keep(
        self,
        page: Page,
        size: tuple[int, int],
        copies: Sequence[ImageBlock],
        *,
        needs_file: bool,
    ) -> None:
        """Let each of the `copies` made from `page` find the fullest image that there is."""
        located = page.attachment.located
        original: Original | None = None
        if isinstance(located, Base64) and self._known:  # It may be an earlier turn's copy.
            original = self._known.get(picture_key(located.text))
        if original is None and needs_file:
            if page.attachment not in self._files:
                self._files[page.attachment] = self.store(page)
            file, turned = self._files[page.attachment]
            original = Original(file=file, frame=page.frame, size=[*size], orientation=turned)
        for text in {copy["base64"] for copy in copies} if original else ():
            if self._known.get(key := picture_key(text)) != original:
                self._known[key] = original

    def store(self, page: Page) -> tuple[str, int]:
        """The key of the page's file, and the orientation that was cut out of it."""
        with DECODING:
            data, turned = _without_metadata(page)
        key = f"file:{hashlib.sha256(data).hexdigest()[:32]}"
        if key not in self._known:
            self._known[key] = page.attachment.base64_of(data)
        return key, turned


@dataclass(frozen=True)
class OriginalImages:
    """A turn's images at full resolution, for the user's own functions."""

    pictures: Sequence[Picture]
    originals: Mapping[str, Any]

    @cached_property
    def by_number(self) -> dict[int, Image.Image]:
        """Upright and in RGB. They are decoded on first use, which blocks."""
        with DECODING:
            return {
                number: open_original(pieces, self.originals).convert("RGB")
                for number, pieces in by_number(self.pictures).items()
            }


def open_original(pictures: Sequence[Picture], originals: Mapping[str, Any]) -> Image.Image:
    """The upright RGB or grey image at full resolution. Hold `DECODING` while you use it.

    Args:
        pictures: One picture, or all the pieces of a long one.
        originals: The state key. Where it has nothing, the pictures are all that there is.
    """
    original: Original | None = originals.get(picture_key(pictures[0]["base64"]))
    if original is None:
        return _joined(pictures) if "box" in pictures[0] else _decoded(open_picture(pictures[0]))
    data = stored_file(original["file"], originals)
    if is_pdf(data):
        width, height = original["size"]
        return pdf.render(data, original["frame"], (width, height))
    image = _decoded(open_image(data, original["frame"]))
    turn = TO_UPRIGHT.get(original["orientation"])
    return image if turn is None else image.transpose(turn)


def original_pdf(
    pictures: Sequence[Picture], originals: Mapping[str, Any]
) -> tuple[bytes, int] | None:
    """The PDF that the pictures are a page of, and that page's index. None for any other."""
    original: Original | None = originals.get(picture_key(pictures[0]["base64"]))
    if original is None:
        return None
    data = stored_file(original["file"], originals)
    return (data, original["frame"]) if is_pdf(data) else None


def original_size(pictures: Sequence[Picture], originals: Mapping[str, Any]) -> tuple[int, int]:
    """The size of what `open_original` gives, without decoding any pixels."""
    if original := originals.get(picture_key(pictures[0]["base64"])):
        width, height = original["size"]
        return width, height
    return _whole_size(pictures[0])


def stored_file(key: str, originals: Mapping[str, Any]) -> bytes:
    return pybase64.b64decode(originals[key], validate=True)


def open_picture(picture: ImageBlock) -> Image.Image:
    return open_image(pybase64.b64decode(picture["base64"], validate=True))


def picture_key(base64: str) -> str:
    return f"picture:{hashlib.sha256(base64.encode()).hexdigest()[:32]}"


def _without_metadata(page: Page) -> tuple[bytes, int]:
    """The page's file, and the orientation that was cut out of it. Other formats stay as given."""
    data = page.attachment.data
    if data is None:
        image, _, lossy = page.decode(max(page.size()), [])
        return encode(image, lossy=lossy), 1
    strip = {"image/jpeg": strip_jpeg, "image/png": strip_png}.get(mime_type(data))
    stripped = strip(data) if strip else None
    if stripped is None or stripped is data:
        return data, 1
    return stripped, orientation(open_image(data))


def _whole_size(picture: Picture) -> tuple[int, int]:
    width, height = open_picture(picture).size
    left, top, right, bottom = picture.get("box", (0, 0, 1, 1))
    return round(width / (right - left)), round(height / (bottom - top))


def _joined(pieces: Sequence[Picture]) -> Image.Image:
    whole = Image.new("RGB", _whole_size(pieces[0]))
    for piece in pieces:
        left, top, _, _ = piece["box"]
        whole.paste(open_picture(piece), (round(left * whole.width), round(top * whole.height)))
    return whole


def _decoded(image: Image.Image) -> Image.Image:
    return as_seen(image, max(image.size), in_place=True)
