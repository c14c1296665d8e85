"""Which of a turn's images a request has room for."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from vic_graph.errors import BadImageError
from vic_graph.images.formats import PDF, TIFF
from vic_graph.images.limits import HOW_TO_PICK, MAX_IMAGES
from vic_graph.images.numbering import NumberedImage


def within_limit(images: Sequence[NumberedImage]) -> tuple[list[NumberedImage], list[str]]:
    """The images to keep, and warnings of the rest.

    The user's own come first, and of those only a TIFF's later pages may be left out. The newest
    of the tools' and the assistant's fill what room is left.
    """
    if len(images) <= MAX_IMAGES:
        return list(images), []
    users = [image for image in images if image.sender == "human"]
    spare = [image for image in users if image.index and _mime_type(image) == TIFF]
    kept = set(users).difference(spare)
    if len(kept) > MAX_IMAGES:
        advice = f"Got {len(kept)} images. Send at most {MAX_IMAGES} at a time."
        if any(image.index and _mime_type(image) == PDF for image in kept):
            advice += f" Each page of a PDF counts as one. {HOW_TO_PICK}"
        raise BadImageError(advice)

    others = [image for image in images if image.sender != "human"]
    spare.sort(key=lambda image: image.index)
    others.sort(key=lambda image: (-image.message, -image.block, image.index))
    kept.update([*spare, *others][: MAX_IMAGES - len(kept)])

    warnings = []
    if pages := [image for image in spare if image not in kept]:
        warnings.append(
            f"Only the first pages of a TIFF were sent: {len(pages)} were left out, to keep "
            f"within {MAX_IMAGES} images. {HOW_TO_PICK}"
        )
    if dropped := [image.number for image in others if image not in kept]:
        warnings.append(
            f"Only the newest images from tools and the assistant were sent, to keep within "
            f"{MAX_IMAGES}. Left out: {listed(dropped)}."
        )
    return [image for image in images if image in kept], warnings


def listed(numbers: Iterable[int]) -> str:
    """Such as "Image 2" or "Images 1 to 4, 7"."""
    ordered = sorted(numbers)
    parts: list[str] = []
    for _, group in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in group]
        parts += run if len(run) < 3 else [f"{run[0]} to {run[-1]}"]
    return f"Image{'s' * (len(ordered) > 1)} {', '.join(parts)}"


def _mime_type(image: NumberedImage) -> str | None:
    with image.attachment.blamed(f"Image {image.number}"):
        return image.attachment.mime_type
