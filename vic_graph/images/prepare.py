"""The ways in for single files: read one, or make it one image that any model takes."""

from collections.abc import Sequence
from typing import Any, cast

from vic_graph.errors import BadImageError
from vic_graph.images import pdf
from vic_graph.images.attachments import Attachment, Files
from vic_graph.images.blocks import ImageBlock, to_block, viewing_options
from vic_graph.images.convert import byte_limit, encode, shrink
from vic_graph.images.formats import PDF, check_file, mime_type
from vic_graph.images.limits import DECODING, MAX_IMAGES, MAX_REQUEST_BYTES, check_bytes
from vic_graph.images.pages import Page
from vic_graph.images.picking import Pages, pick_pages
from vic_graph.images.pixels import fit
from vic_graph.images.sources import ImageSource


def load_image(source: ImageSource, *, pages: Pages | None = None) -> ImageBlock:
    """Read an image or a PDF into one standard content block, for a message or `images`.

    A file's bytes are kept as they are, metadata included: the graph converts them, once.
    Any path or address is opened, so do not pass a string that a stranger wrote.

    Args:
        source: A path, an http(s) or data URL, bytes, a PIL image or a content block.
        pages: Of a PDF or TIFF, counted from 1: `3`, `[1, 4]`, `range(1, 6)` or `"1-5, 9"`.
            The default is all.

    Raises:
        VicInputError: It cannot be read, is not an image or a PDF, or is over a limit.
    """
    attachment = Attachment(source, trusted=True)
    with attachment.blamed("The image"):
        data = attachment.data
        if data is None:
            data = _lossless_file(attachment)
        if pages is not None:
            data = pick_pages(attachment, data, pages)
        check_bytes(len(data))
        check_file(data)
    block: dict[str, Any] = {**to_block(data, mime_type(data)), **viewing_options(source)}
    if block["mime_type"] == PDF:
        # OpenAI refuses a file with no name, and the real one could tell a model what to expect.
        block |= {"type": "file", "extras": {**block.get("extras", {}), "filename": "document.pdf"}}
    return cast(ImageBlock, block)


def prepare_images(
    sources: Sequence[object], *, max_side: int, trust_inputs: bool
) -> list[ImageBlock]:
    """Make each source one upright PNG or JPEG with no metadata: of a document, its first page."""
    if len(sources) > MAX_IMAGES:
        raise BadImageError(f"Got {len(sources)} images. Send at most {MAX_IMAGES} at a time.")
    read: Files = {}
    pages = [Page(Attachment(source, trusted=trust_inputs, files=read), 0) for source in sources]

    # Open all before decoding any, so that a limit refuses at once.
    sizes = []
    for number, page in enumerate(pages, 1):
        with page.attachment.blamed(f"Image {number}"):
            sizes.append(page.size())

    files = []
    for number, (page, size) in enumerate(zip(pages, sizes, strict=True), 1):
        with page.attachment.blamed(f"Image {number}"), DECODING:
            file = page.unconverted([]) if max(size) <= max_side else None
            if file is None:
                image, _, lossy = page.decode(max_side, [])
                file = encode(image, lossy=lossy)
            files.append(file)

    limit = byte_limit(files, MAX_REQUEST_BYTES)
    for index, page in enumerate(pages):
        if len(files[index]) > limit:
            with page.attachment.blamed(f"Image {index + 1}"):
                files[index] = shrink(files[index], limit)
    return [to_block(file, mime_type(file)) for file in files]


def thumbnail(source: ImageSource, side: int) -> ImageBlock:
    """A small upright JPEG, of a document's first page. Like `load_image`, it trusts its source."""
    page = Page(Attachment(source, trusted=True), 0)
    with page.attachment.blamed("The image"):
        document = page.pdf  # Any download is done before a turn at decoding is taken.
        with DECODING:
            if document:
                image = pdf.render(document, 0, fit(pdf.page_size(document, 0), side))
            else:
                image = page.decode(side, []).image
            return to_block(encode(image, lossy=True), "image/jpeg")


def _lossless_file(attachment: Attachment) -> bytes:
    page = Page(attachment, 0)
    with DECODING:
        return encode(page.decode(max(page.size()), []).image, lossy=False)
