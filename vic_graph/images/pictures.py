"""From a conversation's numbered images to the pictures that a model is sent."""

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, cast

from vic_graph.errors import VicInputError
from vic_graph.images import pieces
from vic_graph.images.blocks import ImageBlock, Picture, viewing_options
from vic_graph.images.convert import byte_limit, encode, shrink
from vic_graph.images.documents import LongDocument
from vic_graph.images.formats import mime_type, open_image
from vic_graph.images.limits import DECODING, MAX_IMAGES, MAX_REQUEST_BYTES, MIN_SIDE
from vic_graph.images.originals import OriginalKeeper
from vic_graph.images.pages import Page
from vic_graph.images.pixels import at_least
from vic_graph.trace import Resize


@dataclass
class Prepared:
    """Pictures, and what the state and the trace should say of them."""

    pictures: list[Picture] = field(default_factory=list)
    wholes: list[ImageBlock] = field(default_factory=list)
    """One block for each image, to record in a message. Only if it was asked for."""
    originals: dict[str, Any] = field(default_factory=dict)
    resized: list[Resize] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    documents: list[LongDocument] = field(default_factory=list)
    """Those whose pages are still to be chosen. Until then, `pictures` has the first of each."""
    has_pages_left_out: bool = False


@dataclass
class _Converted:
    page: Page
    full_size: tuple[int, int]
    size: tuple[int, int]
    files: list[bytes]
    boxes: list[list[float]] = field(default_factory=list)
    whole: bytes | None = None
    notes: list[str] = field(default_factory=list)
    is_shrunk: bool = False


def make_pictures(
    pages: Mapping[int, Page],
    *,
    max_side: int,
    min_side: int = MIN_SIDE,
    optional: Container[int] = (),
    most: int = MAX_IMAGES,
    max_bytes: int = MAX_REQUEST_BYTES,
    originals: Mapping[str, Any] | None = None,
    record: bool = False,
) -> Prepared:
    """Make upright PNGs and JPEGs with no metadata, within the providers' limits. This blocks.

    Args:
        pages: By their numbers in the conversation.
        max_side: In pixels, of each picture.
        min_side: Smaller pictures are enlarged.
        optional: Numbers that are passed over with a warning if they are unusable.
        most: How many pictures may be made, counting each piece of a long image.
        max_bytes: Of all the files together.
        originals: Those already stored, or None to store none.
        record: Whether to make `wholes`, for a message.
    """
    prepared = Prepared()

    @contextmanager
    def working_on(number: int) -> Iterator[Page]:
        try:
            with pages[number].attachment.named_in_errors(f"Image {number}"):
                yield pages[number]
        except VicInputError as error:
            if number not in optional:
                raise
            prepared.warnings.append(f"An earlier image was passed over. {error}")

    # Read every header first, so that an image over a limit is refused before any is decoded.
    sizes = {}
    for number in pages:
        with working_on(number) as page:
            sizes[number] = page.size()

    images = {}
    for number, count in pieces.share_pieces(sizes, max_side, most).items():
        with working_on(number) as page, DECODING:
            images[number] = _convert(page, sizes[number], min_side, max_side, count, record=record)

    limit = byte_limit([file for image in images.values() for file in image.files], max_bytes)
    keeper = None if originals is None else OriginalKeeper(originals, prepared.originals)
    for number, image in images.items():
        with working_on(number):
            _shrink(image, limit)
            _add(prepared, number, image, keeper, record=record)
    return prepared


def _convert(
    page: Page, size: tuple[int, int], min_side: int, max_side: int, count: int, *, record: bool
) -> _Converted:
    notes = [] if page.index else list(page.attachment.notes)
    min_side = min(min_side, max_side)
    if min_side <= min(size) <= max(size) <= max_side and (file := page.unconverted(notes)):
        return _Converted(page, size, size, [file], notes=notes)

    length = pieces.length_for(size, max_side, count) if count > 1 else max_side
    seen, full_size, lossy = page.decode(length, notes)
    seen = at_least(seen, min_side, length)
    if count < pieces.pieces_needed(size, max_side):
        notes.append(
            f"is long, and was shrunk to {seen.width} x {seen.height} to keep within "
            f"{MAX_IMAGES} images. Its print may not be legible."
        )
    if count == 1:
        return _Converted(page, full_size, seen.size, [encode(seen, lossy=lossy)], notes=notes)

    boxes = pieces.piece_boxes(seen.size, max_side, count)
    files = [encode(seen.crop(box), lossy=lossy) for box in boxes]
    shares = [[edge / side for edge, side in zip(box, seen.size * 2, strict=True)] for box in boxes]
    whole = None
    if record:
        whole = (seen.size == size and page.unconverted([])) or encode(seen, lossy=lossy)
    return _Converted(page, full_size, seen.size, files, shares, whole, notes)


def _shrink(image: _Converted, limit: int) -> None:
    if all(len(file) <= limit for file in image.files):
        return
    image.files = [shrink(file, limit) if len(file) > limit else file for file in image.files]
    image.is_shrunk = True
    width, height = min(open_image(file).size for file in image.files)
    if not image.boxes:
        image.size = width, height
    image.notes.append(
        f"was shrunk to fit the bytes that providers take: to a JPEG of {width} x {height}"
        f"{' for a piece' if image.boxes else ''}."
    )


def _add(
    prepared: Prepared,
    number: int,
    image: _Converted,
    keeper: OriginalKeeper | None,
    *,
    record: bool,
) -> None:
    page, blocks = image.page, [_block(image.page, file) for file in image.files]
    whole = _block(page, image.whole) if image.whole else blocks[0]
    in_file = page.attachment.page_numbers[page.index : page.index + 1]
    if keeper:
        # A page is always known by its file, under which its text may have been read already.
        is_page = bool(page.pdf) or len(page.attachment.frames) > 1
        is_needed = is_page or image.is_shrunk or max(image.size) < max(image.full_size)
        keeper.keep(page, image.full_size, [blocks[0], whole], needs_file=is_needed)
    if record:
        extras = cast(Picture, whole).get("extras", {}) | {"page_numbers": in_file}
        prepared.wholes.append(cast(ImageBlock, {**whole, "extras": extras}) if in_file else whole)
    places = [{"box": box} for box in image.boxes] or [{}]
    numbers = {"number": number} | ({"page": in_file[0]} if in_file else {})
    for block, place in zip(blocks, places, strict=True):
        prepared.pictures.append(cast(Picture, {**block, **numbers, **place}))
    if image.size != image.full_size and not page.pdf:  # A PDF has no size in pixels.
        prepared.resized.append(
            Resize(image=number, original=[*image.full_size], sent=[*image.size])
        )
    prepared.warnings += [f"Image {number} {note}" for note in image.notes]


def _block(page: Page, file: bytes) -> ImageBlock:
    block = {
        "type": "image",
        "base64": page.attachment.base64_of(file),
        "mime_type": mime_type(file),
    }
    return cast(ImageBlock, block | viewing_options(page.attachment.source))
