"""Choosing the images that a turn is about, and bringing in earlier ones."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from vic_graph.conversation.numbering import NumberedImage, listed
from vic_graph.errors import BadImageError, VicInputError
from vic_graph.images.blocks import Picture
from vic_graph.images.formats import PDF, TIFF
from vic_graph.images.limits import HOW_TO_PICK, MAX_IMAGES, MAX_REQUEST_BYTES
from vic_graph.images.pictures import Prepared, make_pictures

# What a turn leaves of a request, for earlier images that may join it.
_SPARE_BYTES, _SPARE_PICTURES = 2_000_000, 2


@dataclass(frozen=True)
class Chooser:
    images: Sequence[NumberedImage]
    """All of the conversation's."""
    max_side: int
    originals: Mapping[str, Any] | None
    """Those already stored, or None to store none."""

    def attached(self, images: Sequence[NumberedImage], *, record: bool) -> Prepared:
        """Images from outside the conversation. Only those that are kept get numbers."""
        kept, warnings = _within_limit(images)
        numbered = [replace(image, number=n) for n, image in enumerate(kept, len(self.images) + 1)]
        return self._prepare(numbered, warnings, others=bool(self.images), record=record)

    def this_turn(self, images: Sequence[NumberedImage]) -> Prepared:
        """A bad one is an error, so that no older image is taken for it."""
        kept, warnings = _within_limit(images)
        optional = [image.number for image in kept if image.sender == "ai"]
        return self._prepare(kept, warnings, optional)

    def by_number(self, numbers: object) -> Prepared:
        """Counted from 1, or back from the latest, which is -1."""
        count = len(self.images)
        if not isinstance(numbers, list | tuple) or any(type(n) is not int for n in numbers):
            raise VicInputError("image_numbers must be a list of whole numbers, such as [1, 3].")
        if missing := [number for number in numbers if not 1 <= abs(number) <= count]:
            raise VicInputError(f"There is no image {missing[0]}: the conversation has {count}.")
        indexes = sorted({number - 1 if number > 0 else count + number for number in numbers})
        if len(indexes) > MAX_IMAGES:
            raise VicInputError(f"Got {len(indexes)} image numbers. Give at most {MAX_IMAGES}.")
        return self._prepare([self.images[index] for index in indexes], [])

    def latest_usable(self, turns: Sequence[int], before: int) -> Prepared:
        """For a follow-up: those of the latest turn that has any. Bad ones are passed over.

        Args:
            turns: Each message's turn.
            before: The position of the first message that is not to be searched.
        """
        warnings: list[str] = []
        earlier = [image for image in self.images if image.message < before]
        for _, group in groupby(reversed(earlier), lambda image: turns[image.message]):
            kept = _newest_that_fit(list(group)[::-1], warnings)
            prepared = self._prepare(kept, warnings, [image.number for image in kept])
            if prepared.pictures:
                return prepared
            warnings = prepared.warnings
        return Prepared(warnings=warnings)

    def bring_in(
        self, pictures: Sequence[Picture], numbers: Sequence[int], *, keep: Collection[int]
    ) -> Prepared:
        """`pictures` with these images among them. To make room, the last not in `keep` go."""
        staying, warnings = list(pictures), []
        present = list(dict.fromkeys(picture["number"] for picture in staying))
        leaving = []
        for number in reversed(present[1:]):
            if number not in keep and len(staying) + len(numbers) > MAX_IMAGES:
                staying = [picture for picture in staying if picture["number"] != number]
                leaving.append(number)
        room = MAX_IMAGES - len(staying)
        if left_out := [*leaving, *numbers[room:]]:
            warnings.append(f"Left out, to keep within {MAX_IMAGES} images: {listed(left_out)}.")

        used = sum(len(picture["base64"]) for picture in staying) * 3 // 4
        added = make_pictures(
            {number: self.images[number - 1] for number in sorted(numbers[:room])},
            max_side=self.max_side,
            optional=numbers,
            room=room,
            max_bytes=max(MAX_REQUEST_BYTES - used, _SPARE_BYTES // 2),
            originals=self.originals,
        )
        if not added.pictures and leaving:
            return replace(added, pictures=list(pictures))
        merged = sorted([*staying, *added.pictures], key=lambda picture: picture["number"])
        return replace(added, pictures=merged, warnings=warnings + added.warnings)

    def _prepare(
        self,
        images: Sequence[NumberedImage],
        warnings: list[str],
        optional: Collection[int] = (),
        *,
        others: bool = False,
        record: bool = False,
    ) -> Prepared:
        others = others or len(images) < len(self.images)
        prepared = make_pictures(
            {image.number: image for image in images},
            max_side=self.max_side,
            optional=optional,
            room=MAX_IMAGES - others * _SPARE_PICTURES,
            max_bytes=MAX_REQUEST_BYTES - others * _SPARE_BYTES,
            originals=self.originals,
            record=record,
        )
        return replace(prepared, warnings=warnings + prepared.warnings)


def _newest_that_fit(images: list[NumberedImage], warnings: list[str]) -> list[NumberedImage]:
    """An earlier turn may open with a message that was refused for having too many."""
    reasons = []
    while True:
        try:
            kept, dropped = _within_limit(images)
        except BadImageError as error:
            reasons.append(f"An earlier message's images were passed over. {error}")
            images = [image for image in images if image.message > images[0].message]
        else:
            warnings += reasons[:1] + dropped
            return kept


def _within_limit(images: Sequence[NumberedImage]) -> tuple[list[NumberedImage], list[str]]:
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


def _mime_type(image: NumberedImage) -> str | None:
    with image.attachment.blamed(f"Image {image.number}"):
        return image.attachment.mime_type
