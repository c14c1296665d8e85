"""Content blocks: the one shape that is sent on, and the many that arrive."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pybase64
from typing_extensions import TypedDict

from vic_graph.images.limits import UnusableImage

_IMAGE_TYPES = ("image", "image_url", "input_image")
_FILE_TYPES = ("file", "input_file", "media", "document")
_OTHER_TYPES = ("audio", "input_audio", "audio_url", "video", "video_url", "text-plain")
_NESTING_KEYS = ("image_url", "source", "file")
_MIME_KEYS = ("mime_type", "mimeType", "media_type", "mediaType")
_DATA_KEYS = ("base64", "data", "file_data", "result")
_URL_KEYS = ("url", "image_url", "file_uri", "fileUri", "file_url", "image")
_SOURCE_KEYS = (*_DATA_KEYS, *_URL_KEYS)
_OPTION_KEYS = ("detail", "media_resolution")
_MIME_TYPE = re.compile(r"\s*(?:data:)?([a-z]{1,20}/[\w.+*-]{1,100})(?:[;,\s]|\Z)", re.IGNORECASE)


class ImageBlock(TypedDict):
    """LangChain's standard content block for an inline image, or for a PDF as a "file"."""

    type: Literal["image", "file"]
    base64: str
    mime_type: str


class Picture(ImageBlock, total=False):
    """An image of the conversation, or a piece of a long one, as a model is sent it."""

    number: int
    """In the conversation, from 1. Threads of release 0.1 lack it."""
    page: int
    """Only in a document: which page of the user's file, from 1."""
    box: list[float]
    """Only on a piece: its left, top, right and bottom in the whole, from 0 to 1."""
    extras: dict[str, Any]
    media_resolution: Any


@dataclass(frozen=True)
class Base64:
    """A block's data, marked as such without copying it."""

    text: str

    def is_plain_for(self, data: bytes) -> bool:
        """Whether the text that `data` was decoded from can be sent on as it is."""
        is_padded = len(self.text) == (len(data) + 2) // 3 * 4
        ends_right = self.text[-4:] == pybase64.b64encode_as_string(data[-(len(data) % 3 or 3) :])
        return is_padded and ends_right and "-" not in self.text and "_" not in self.text


def by_number(pictures: Sequence[Picture]) -> dict[int, list[Picture]]:
    """Each image's picture, or its pieces. Pictures in an older thread have no numbers."""
    images: dict[int, list[Picture]] = {}
    for position, picture in enumerate(pictures, 1):
        images.setdefault(picture.get("number", position), []).append(picture)
    return images


def to_block(data: bytes, mime_type: str) -> ImageBlock:
    return {"type": "image", "base64": pybase64.b64encode_as_string(data), "mime_type": mime_type}


def is_image_block(block: object) -> bool:
    """Whether a message's content block is meant as an image, usable or not."""
    if not isinstance(block, Mapping):
        return False
    if block.get("type") in _IMAGE_TYPES:
        return True
    return block.get("type") in _FILE_TYPES and stated_type(block).startswith("image/")


def is_attachment(block: object) -> bool:
    """Whether a content block holds a file of any kind."""
    if not isinstance(block, Mapping):
        return False
    if block.get("type") == "image_generation_call":
        return bool(block.get("result"))
    return block.get("type") in (*_IMAGE_TYPES, *_FILE_TYPES, *_OTHER_TYPES)


def stated_type(block: Mapping[str, Any]) -> str:
    """The media type that a block claims, or "" if it claims none that says anything."""
    fields = _flatten(block)
    labels = [fields.get(key) for key in _MIME_KEYS]
    urls = (fields.get(key) for key in _SOURCE_KEYS)
    labels += [url for url in urls if isinstance(url, str) and url[:5].lower() == "data:"]
    found = (_MIME_TYPE.match(label) for label in labels if isinstance(label, str))
    types = (match[1].lower() for match in found if match)
    return next((mime for mime in types if not mime.endswith("octet-stream")), "")


def may_hold_pictures(block: Mapping[str, Any]) -> bool:
    """Whether an attachment is not plainly audio, video, text or an office file."""
    if block.get("type") in _OTHER_TYPES:
        return False
    mime = stated_type(block)
    return is_image_block(block) or not mime or mime.endswith("pdf")


def is_file_id(block: Mapping[str, Any]) -> bool:
    """Whether the block only names a file that was uploaded to a provider."""
    fields = _flatten(block)
    has_id = fields.get("file_id") or fields.get("source_type") == "id"
    return bool(has_id) and not any(
        isinstance(fields.get(key), str | bytes) for key in _SOURCE_KEYS
    )


def viewing_options(block: object) -> dict[str, Any]:
    """OpenAI's `detail` and Gemini's `media_resolution`, each where LangChain looks for it."""
    fields = _flatten(block) if isinstance(block, Mapping) else {}
    options: dict[str, Any] = {}
    if detail := fields.get("detail"):
        options["extras"] = {"detail": detail}
    if resolution := fields.get("media_resolution"):
        options["media_resolution"] = getattr(resolution, "value", resolution)  # The SDK's enum.
    return options


def picked_pages(block: object) -> list[int]:
    """Which pages of the user's file a block holds, if `load_image` picked them."""
    extras = block.get("extras") if isinstance(block, Mapping) else None
    pages = extras.get("page_numbers") if isinstance(extras, Mapping) else None
    return pages if isinstance(pages, list) and all(type(page) is int for page in pages) else []


def unwrap(block: Mapping[str, Any]) -> str | bytes | Base64:
    """What a block of any shape holds: bytes, base64, a data URL, a URL or a path."""
    fields = _flatten(block)
    for key in _SOURCE_KEYS:
        match fields.get(key):
            case bytes(data) if data:
                return data
            case str(text) if text:
                return Base64(text) if key in _DATA_KEYS and ":" not in text[:8] else text
    if is_file_id(block):
        raise UnusableImage("is a provider's file id, which cannot be read. Send the file itself.")
    raise UnusableImage("is empty: the block has no base64 data and no URL.")


def _flatten(block: Mapping[str, Any]) -> dict[str, Any]:
    fields = dict(block)
    for key in _NESTING_KEYS:
        if isinstance(block.get(key), Mapping):
            fields.update(block[key])
    # An app's own extras may have a `url` too, such as of the page that a screenshot shows.
    extras = block.get("extras")
    if isinstance(extras, Mapping):
        fields = {key: extras[key] for key in _OPTION_KEYS if key in extras} | fields
    return fields
