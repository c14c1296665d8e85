"""Public functions for single files: read one, or convert it to an image that any model takes."""

from collections.abc import Sequence

from vic_graph.errors import BadImageError
from vic_graph.images.attachments import Attachment, Files
from vic_graph.images.blocks import ImageBlock, picked_pages, to_block
from vic_graph.images.convert import encode
from vic_graph.images.documents import file_block
from vic_graph.images.formats import check_file
from vic_graph.images.limits import DECODING, MAX_IMAGES, check_bytes
from vic_graph.images.pages import Page
from vic_graph.images.picking import Pages, pick_pages
from vic_graph.images.pictures import make_pictures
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
    with attachment.named_in_errors("The image"):
        data = attachment.data
        if data is None:
            data = _lossless_file(attachment)
        numbers = picked_pages(source)
        if pages is not None:
            data, numbers = pick_pages(attachment, data, pages)
        check_bytes(len(data))
        check_file(data)
    return file_block(data, source, numbers)


def prepare_images(
    sources: Sequence[object], *, max_side: int, trust_inputs: bool
) -> list[ImageBlock]:
    """Make each source one upright PNG or JPEG with no metadata: of a document, its first page."""
    if len(sources) > MAX_IMAGES:
        raise BadImageError(f"Got {len(sources)} images. Send at most {MAX_IMAGES} at a time.")
    read: Files = {}
    attachments = (Attachment(source, trusted=trust_inputs, files=read) for source in sources)
    pages = {number: Page(attachment, 0) for number, attachment in enumerate(attachments, 1)}
    pictures = make_pictures(pages, max_side=max_side, min_side=1, most=len(pages)).pictures
    return [
        ImageBlock(type="image", base64=p["base64"], mime_type=p["mime_type"]) for p in pictures
    ]


def thumbnail(source: ImageSource, side: int) -> ImageBlock:
    """A small upright JPEG, of a document's first page. Like `load_image`, it trusts its source."""
    page = Page(Attachment(source, trusted=True), 0)
    with page.attachment.named_in_errors("The image"):
        page.size()  # Download first, so that no slot for decoding waits on a server.
        with DECODING:
            return to_block(encode(page.decode(side, []).image, lossy=True), "image/jpeg")


def _lossless_file(attachment: Attachment) -> bytes:
    page = Page(attachment, 0)
    with DECODING:
        return encode(page.decode(max(page.size()), []).image, lossy=False)
