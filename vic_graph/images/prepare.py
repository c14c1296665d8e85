"""The ways in: read one image, or make a run's images ready for a model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from PIL import Image

from vic_graph.errors import MissingExtraError, VicInputError
from vic_graph.images.blocks import ImageBlock, to_block
from vic_graph.images.convert import convert, encode, shrink
from vic_graph.images.formats import mime_type, open_image
from vic_graph.images.limits import (
    MAX_IMAGES,
    MAX_REQUEST_BYTES,
    UnusableImage,
    check_bytes,
    check_pixels,
)
from vic_graph.images.pixels import as_seen, fit
from vic_graph.images.sources import ImageSource, describe, locate, read


def load_image(source: ImageSource) -> ImageBlock:
    """Read an image into a standard content block, for a message or the graph's `images`.

    A file's bytes are kept as they are, metadata included: the graph converts them, once.
    Any path or address is opened, so do not pass a string that a stranger wrote.

    Args:
        source: A path, an http(s) or data URL, bytes, a PIL image or a content block.

    Raises:
        VicInputError: It cannot be read, is not an image, or is over a limit.
    """
    with _blame("The image", source):
        image, data = _open(locate(source), trusted=True)
        if data is None:
            data = encode(as_seen(image, max(image.size)), lossy=False)
            check_bytes(len(data))
        return to_block(data, mime_type(data))


def prepare_images(
    sources: Sequence[object], *, max_side: int, trust_inputs: bool
) -> list[ImageBlock]:
    """Make each image an upright PNG or JPEG with no metadata. This blocks."""
    if len(sources) > MAX_IMAGES:
        raise VicInputError(f"Got {len(sources)} images. Send at most {MAX_IMAGES} at a time.")

    # Open all before decoding any, so that a limit refuses at once.
    opened: dict[object, tuple[int, Image.Image, bytes | None]] = {}
    keys: list[object] = []
    for index, source in enumerate(sources):
        with _blame(f"Image {index + 1}", source):
            located = locate(source)
            # A URL that is given twice is fetched once.
            key: object = located if isinstance(located, str) else index
            keys.append(key)
            if key not in opened:
                opened[key] = index, *_open(located, trusted=trust_inputs)

    files: dict[object, bytes] = {}
    for key in list(opened):
        index, image, data = opened.pop(key)  # Holds one image's pixels at a time.
        with _blame(f"Image {index + 1}", sources[index]):
            files[key] = convert(image, data, max_side)

    return [to_block(file, mime_type(file)) for file in _fit_request([files[k] for k in keys])]


def thumbnail(source: ImageSource, side: int) -> ImageBlock:
    """A small upright JPEG for a page. Like `load_image`, it trusts its source."""
    with _blame("The image", source):
        image, data = _open(locate(source), trusted=True)
        if data is not None:
            image.draft(None, fit(image.size, side))
        return to_block(encode(as_seen(image, side), lossy=True), "image/jpeg")


def _open(located: object, *, trusted: bool) -> tuple[Image.Image, bytes | None]:
    if isinstance(located, Image.Image):
        check_pixels(*located.size)
        return located, None
    data = read(located, trusted=trusted)
    return open_image(data), data


def _fit_request(files: list[bytes]) -> list[bytes]:
    """Shrink the files that are over an equal share of what the smaller ones leave."""
    room = MAX_REQUEST_BYTES
    by_size = sorted(range(len(files)), key=lambda index: len(files[index]))
    for done, index in enumerate(by_size):
        share = room // (len(files) - done)
        if len(files[index]) > share:
            with _blame(f"Image {index + 1}", None):
                files[index] = shrink(open_image(files[index]), share)
        room -= len(files[index])
    return files


@contextmanager
def _blame(subject: str, source: object) -> Iterator[None]:
    """Turn whatever goes wrong with one image into an error that names it."""
    try:
        yield
    except MissingExtraError:
        raise MissingExtraError(f"{_name(subject, source)} is HEIC, which", "heic") from None
    except UnusableImage as reason:
        raise VicInputError(f"{_name(subject, source)} {reason}") from None
    except (MemoryError, ImportError):
        raise
    except Exception as error:  # Each of Pillow's decoders has its own kinds of error.
        raise VicInputError(
            f"{_name(subject, source)} is cut off or damaged. Save or send it again."
        ) from error


def _name(subject: str, source: object) -> str:
    try:
        name = describe(locate(source))
    except UnusableImage:
        name = None
    return f"{subject} ({name})" if name else subject
