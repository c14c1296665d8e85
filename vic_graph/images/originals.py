"""The full-resolution images behind the pictures that a model was sent.

The state key `originals` is one flat dict, so that a write merges into it. It holds each file's
base64 under the file's digest, and an `Original` under the digest of each picture made from it.
"""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import pybase64
from PIL import Image
from typing_extensions import TypedDict

from vic_graph.images import pdf
from vic_graph.images.blocks import ImageBlock, Picture
from vic_graph.images.formats import is_pdf, open_image
from vic_graph.images.pixels import TO_UPRIGHT, as_seen


class Original(TypedDict):
    """Where a picture came from."""

    file: str
    frame: int
    size: list[int]
    """Of the upright image."""
    orientation: int
    """From EXIF that was cut out of the stored file, along with any location. Otherwise 1."""


def picture_key(picture: ImageBlock) -> str:
    return f"picture:{hashlib.sha256(picture['base64'].encode()).hexdigest()[:32]}"


def file_key(data: bytes) -> str:
    return f"file:{hashlib.sha256(data).hexdigest()[:32]}"


def open_original(pictures: Sequence[Picture], originals: Mapping[str, Any]) -> Image.Image:
    """The upright RGB or grey image at full resolution. Hold `DECODING` while you use it.

    Args:
        pictures: One picture, or all the pieces of a long one.
        originals: The state key. Where it has nothing, the pictures are all that there is.
    """
    original: Original | None = originals.get(picture_key(pictures[0]))
    if original is None:
        return _joined(pictures) if "box" in pictures[0] else _decoded(_opened(pictures[0]))
    data = pybase64.b64decode(originals[original["file"]], validate=True)
    if is_pdf(data):
        width, height = original["size"]
        return pdf.render(data, original["frame"], (width, height))
    image = _decoded(open_image(data, original["frame"]))
    turn = TO_UPRIGHT.get(original["orientation"])
    return image if turn is None else image.transpose(turn)


def original_size(pictures: Sequence[Picture], originals: Mapping[str, Any]) -> tuple[int, int]:
    """The size of what `open_original` gives, without decoding any pixels."""
    if original := originals.get(picture_key(pictures[0])):
        width, height = original["size"]
        return width, height
    return _whole_size(pictures[0])


def _whole_size(picture: Picture) -> tuple[int, int]:
    width, height = _opened(picture).size
    left, top, right, bottom = picture.get("box", (0, 0, 1, 1))
    return round(width / (right - left)), round(height / (bottom - top))


def _joined(pieces: Sequence[Picture]) -> Image.Image:
    whole = Image.new("RGB", _whole_size(pieces[0]))
    for piece in pieces:
        left, top, _, _ = piece["box"]
        whole.paste(_opened(piece), (round(left * whole.width), round(top * whole.height)))
    return whole


def _opened(picture: Picture) -> Image.Image:
    return open_image(pybase64.b64decode(picture["base64"], validate=True))


def _decoded(image: Image.Image) -> Image.Image:
    return as_seen(image, max(image.size), in_place=True)
