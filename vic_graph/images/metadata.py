"""Cutting the metadata out of a JPEG or PNG file without touching its pixels.

A place can be stored in EXIF, XMP, IPTC, a comment or a second picture after the first, so only
the parts that are needed for drawing are kept. The walk also shows whether the file is whole.
"""

import re
from zlib import crc32

_JPEG_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")
_JPEG_SCAN, _JPEG_END, _JPEG_FIRST_APP = 0xDA, 0xD9, 0xE0
_JPEG_COLOUR_SEGMENTS = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe")
_PNG_DRAWING_CHUNKS = frozenset(
    b"IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB iCCP cICP sBIT bKGD pHYs".split()
)


def strip_jpeg(data: bytes) -> bytes | None:
    """The file without its metadata, or None if it is not whole."""
    view = memoryview(data)
    kept = [view[:2]]
    marker = _JPEG_MARKER.search(data, 2)
    while marker:
        start = marker.start()
        kind = data[start + 1]
        if kind == _JPEG_END:
            return _joined([*kept, view[start : start + 2]], data)
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        marker = _JPEG_MARKER.search(data, end)
        if kind == _JPEG_SCAN and marker:
            end = marker.start()  # A scan's length counts its header only.
        if kind < _JPEG_FIRST_APP or data.startswith(_JPEG_COLOUR_SEGMENTS, start + 4):
            kept.append(view[start:end])
    return None


def strip_png(data: bytes) -> bytes | None:
    """The file without its metadata and later frames, or None if it is not whole."""
    view = memoryview(data)
    kept = [view[:8]]
    start = 8
    while start + 12 <= len(data):
        end = start + 12 + int.from_bytes(data[start : start + 4])
        kind = data[start + 4 : start + 8]
        if kind in _PNG_DRAWING_CHUNKS:
            chunk = view[start:end]
            if crc32(chunk[4:-4]) != int.from_bytes(chunk[-4:]):
                return None
            kept.append(chunk)
        if kind == b"IEND":
            return _joined(kept, data)
        start = end
    return None


def _joined(kept: list[memoryview], data: bytes) -> bytes:
    """The very same object if nothing was cut, so that its base64 can be reused."""
    return data if sum(map(len, kept)) == len(data) else b"".join(kept)
