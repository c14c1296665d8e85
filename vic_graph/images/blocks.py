"""Content blocks: the one shape that is sent on, and the many that arrive."""

from collections.abc import Mapping
from typing import Any, Literal

import pybase64
from typing_extensions import TypedDict

from vic_graph.images.limits import UnusableImage

_IMAGE_TYPES = ("image", "image_url", "input_image")
_FILE_TYPES = ("file", "input_file", "media")
_NESTING_KEYS = ("image_url", "source", "file")
_MIME_KEYS = ("mime_type", "mimeType", "media_type", "mediaType")
_DATA_KEYS = ("base64", "data", "file_data")
_URL_KEYS = ("url", "image_url", "file_uri", "fileUri", "file_url", "image")


class ImageBlock(TypedDict):
    """LangChain's standard content block for an image given inline."""

    type: Literal["image"]
    base64: str
    mime_type: str


class Picture(ImageBlock, total=False):
    """An image of the conversation, or a piece of a long one, as a model is sent it."""

    number: int
    """In the conversation, from 1. Threads of release 0.1 lack it."""
    box: list[float]
    """Only on a piece: its left, top, right and bottom in the whole, from 0 to 1."""
    extras: dict[str, Any]
    media_resolution: Any


def to_block(data: bytes, mime_type: str) -> ImageBlock:
    return {"type": "image", "base64": pybase64.b64encode_as_string(data), "mime_type": mime_type}


def is_image_block(block: object) -> bool:
    """Whether a message's content block is meant as an image, usable or not."""
    if not isinstance(block, Mapping):
        return False
    if block.get("type") in _IMAGE_TYPES:
        return True
    if block.get("type") not in _FILE_TYPES:
        return False
    fields = _flatten(block)
    labels = (fields.get(key) for key in (*_MIME_KEYS, *_DATA_KEYS, *_URL_KEYS))
    return any(
        isinstance(label, str) and label[:11].lower().startswith(("image/", "data:image/"))
        for label in labels
    )


def unwrap(block: Mapping[str, Any]) -> str | bytes:
    """What a block of any shape holds: bytes, a data URL, a URL or a path."""
    fields = _flatten(block)
    for key in (*_DATA_KEYS, *_URL_KEYS):
        match fields.get(key):
            case bytes(data) if data:
                return data
            case str(text) if text:
                is_bare_base64 = key in _DATA_KEYS and ":" not in text[:8]
                return f"data:;base64,{text}" if is_bare_base64 else text
    if "file_id" in fields or fields.get("source_type") == "id":
        raise UnusableImage("is a provider's file id, which cannot be read. Send the image itself.")
    raise UnusableImage("is empty: the block has no base64 data and no URL.")


def _flatten(block: Mapping[str, Any]) -> dict[str, Any]:
    fields = dict(block)
    for key in _NESTING_KEYS:
        if isinstance(block.get(key), Mapping):
            fields.update(block[key])
    return fields
