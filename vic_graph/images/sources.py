"""Reading a path, URL or inline source into bytes, and naming it in an error."""

import binascii
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import unquote, unquote_to_bytes

import pybase64
from PIL import Image

from vic_graph.images.blocks import Base64, unwrap
from vic_graph.images.limits import MAX_BYTES, UnusableImage, check_bytes

ImageSource: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | Mapping[str, Any]
"""A path, an http(s) or data URL, a file's bytes, a PIL image or a content block."""

_SCHEME = re.compile(r"\s*(data(?=:)|[a-z][a-z0-9+.-]{1,15}(?=://))", re.IGNORECASE)
_LONGEST_NAME = 120
_HEAD_LENGTH = 1600


def locate(source: object) -> object:
    """The source without its content block, if it came in one."""
    return unwrap(source) if isinstance(source, Mapping) else source


def read(source: object, *, trusted: bool) -> bytes:
    """The bytes of a located source. Only a trusted string may name a file or a private host."""
    if isinstance(source, bytes | bytearray | memoryview):
        check_bytes(len(source))
        return bytes(source)
    if isinstance(source, Base64):
        return _decode(source.text, is_base64=True)
    # A Path cannot arrive as JSON, so the program itself made it.
    if isinstance(source, os.PathLike):
        return _read_file(Path(source))
    if not isinstance(source, str):
        raise UnusableImage(
            f"is of type {type(source).__name__}. "
            "Give a path, a URL, bytes, a PIL image or a content block."
        )
    match _scheme(source):
        case "data":
            header, _, text = source.partition(",")
            return _decode(text, is_base64=header.lower().endswith(";base64"))
        case "http" | "https":
            from vic_graph.images.fetch import fetch

            return fetch(source.strip(), allow_private=trusted)
        case None | "file" if not source.strip():
            raise UnusableImage("is an empty string.")
        case None | "file" if not trusted:
            raise UnusableImage(
                "is not an http(s) or data URL, and a path in the input is not opened. "
                "Pass load_image(path), or build the graph with trust_inputs=True."
            )
        case None:
            return _read_file(Path(source))
        case "file":
            from urllib.request import url2pathname

            return _read_file(Path(url2pathname(source.strip()[len("file://") :])))
        case scheme:
            raise UnusableImage(f"is a {scheme}:// URL. Only http(s) and data URLs are read.")


def is_inline(source: object) -> bool:
    """Whether a located source holds its file, and does not just say where it is."""
    if isinstance(source, str):
        return _scheme(source) == "data"
    return not isinstance(source, os.PathLike)


def first_bytes(source: object) -> bytes:
    """Enough of an inline source to tell its format."""
    match source:
        case Base64(text):
            return read(Base64(_whole_groups(text[:_HEAD_LENGTH])), trusted=False)
        case str(url):
            header, _, text = url[:_HEAD_LENGTH].partition(",")
            if header.lower().endswith(";base64"):
                return first_bytes(Base64(text))
            return unquote_to_bytes(text)
        case bytes() | bytearray() | memoryview():
            return bytes(source[:_HEAD_LENGTH])
    return b""


def describe(source: object) -> str | None:
    """A located source's path, or its URL without the parts that may hold a secret."""
    if isinstance(source, os.PathLike):
        name = str(Path(source))
    elif isinstance(source, str) and _scheme(source) != "data":
        name = _without_secrets(source.strip())
    else:
        return None
    if len(name) > _LONGEST_NAME:
        name = f"{name[: _LONGEST_NAME // 2]}...{name[-_LONGEST_NAME // 2 :]}"
    return "".join(char if char.isprintable() else "?" for char in name) or None


def _without_secrets(text: str) -> str:
    """Cut what may be a URL's query or credentials, even if it is too malformed to parse."""
    has_credentials = "@" in text and ":" in text
    start = text.rfind("@") + 1 if has_credentials else 0
    return (text.partition("#")[0] if "://" in text else text).partition("?")[0][start:]


def _scheme(text: str) -> str | None:
    found = _SCHEME.match(text)
    return found[1].lower() if found else None


def _read_file(path: Path) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            check_bytes(os.fstat(file.fileno()).st_size)
            data = file.read(MAX_BYTES + 1)  # A pipe has no size.
    except OSError as error:
        raise UnusableImage(f"cannot be read: {error.strerror}.") from None
    except (ValueError, RuntimeError):
        raise UnusableImage("is not a valid path.") from None
    check_bytes(len(data))
    return data


def _whole_groups(text: str) -> str:
    text = "".join(unquote(text).split())
    return text[: len(text) // 4 * 4]


def _decode(text: str, *, is_base64: bool) -> bytes:
    # Line breaks add up to 3% to base64, so the exact size is known only afterwards.
    check_bytes(len(text) * 7 // 10)
    try:
        data = _from_base64(text) if is_base64 else unquote_to_bytes(text)
    except ValueError:
        raise UnusableImage("is cut off, or is not valid base64.") from None
    check_bytes(len(data))
    return data


def _from_base64(text: str) -> bytes:
    try:
        return pybase64.b64decode(text, validate=True)  # Only the strict decoder uses SIMD.
    except ValueError:
        # Line breaks, escapes, the URL-safe alphabet and missing padding are all common.
        encoded = unquote_to_bytes(text).replace(b"-", b"+").replace(b"_", b"/")
        return binascii.a2b_base64(encoded + b"==")
