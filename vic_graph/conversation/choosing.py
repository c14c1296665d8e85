"""Choosing the images that a turn is about, and bringing in earlier ones."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from vic_graph.conversation.numbering import NumberedImage, listed
from vic_graph.errors import BadImageError, VicInputError
from vic_graph.images.attachments import Attachment
from vic_graph.images.blocks import Picture, by_number, picked_pages
from vic_graph.images.documents import file_block, keep_document
from vic_graph.images.formats import PDF, TIFF
from vic_graph.images.limits import (
    HOW_TO_PICK,
    HOW_TO_SEARCH,
    MAX_IMAGES,
    MAX_PAGES,
    MAX_REQUEST_BYTES,
)
from vic_graph.images.originals import OriginalKeeper
from vic_graph.images.pictures import Prepared, make_pictures

# Kept free in a request, for earlier images that a plan may ask for.
_SPARE_BYTES, _SPARE_PICTURES = 2_000_000, 2


@dataclass(frozen=True)
class Chooser:
    images: Sequence[NumberedImage]
    """All of the conversation's."""
    max_side: int
    originals: Mapping[str, Any] | None
    """Those already stored, or None to store none."""
    can_search: bool = False
    """Whether documents may have more pages than are shown. It needs `originals`."""

    def attached(self, images: Sequence[NumberedImage], *, record: bool) -> Prepared:
        """Images from outside the conversation. Only those that are kept get numbers."""
        kept, warnings = self._within_limit(images)
        numbered = [replace(image, number=n) for n, image in enumerate(kept, len(self.images) + 1)]
        return self._prepare(numbered, warnings, others=bool(self.images), record=record)

    def this_turn(self, images: Sequence[NumberedImage]) -> Prepared:
        """An unusable image is an error here, or the question would be put to an older one."""
        kept, warnings = self._within_limit(images)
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
        prepared = self._prepare([self.images[index] for index in indexes], [])
        return replace(prepared, has_pages_left_out=False)  # The caller chose them.

    def latest_usable(self, turns: Sequence[int], before: int) -> Prepared:
        """For a follow-up: those of the latest turn that has any. Bad ones are passed over.

        Args:
            turns: Each message's turn.
            before: The position of the first message that is not to be searched.
        """
        warnings: list[str] = []
        earlier = [image for image in self.images if image.message < before]
        for _, group in groupby(reversed(earlier), lambda image: turns[image.message]):
            kept = self._newest_that_fit(list(group)[::-1], warnings)
            prepared = self._prepare(kept, warnings, [image.number for image in kept])
            if prepared.pictures:
                return prepared
            warnings = prepared.warnings
        return Prepared(warnings=warnings)

    def bring_in(
        self, pictures: Sequence[Picture], numbers: Sequence[int], *, keep: Collection[int]
    ) -> Prepared:
        """`pictures` with these images among them. Past the limit, the last not in `keep` go."""
        staying, warnings = list(pictures), []
        present = list(dict.fromkeys(picture["number"] for picture in staying))
        leaving = []
        for number in reversed(present[1:]):
            if number not in keep and len(staying) + len(numbers) > MAX_IMAGES:
                staying = [picture for picture in staying if picture["number"] != number]
                leaving.append(number)
        free = MAX_IMAGES - len(staying)
        if left_out := [*leaving, *numbers[free:]]:
            warnings.append(f"Left out, to keep within {MAX_IMAGES} images: {listed(left_out)}.")

        used = sum(len(picture["base64"]) for picture in staying) * 3 // 4
        added = make_pictures(
            {number: self.images[number - 1] for number in sorted(numbers[:free])},
            max_side=self.max_side,
            optional=numbers,
            most=free,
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
        searched = self._searched(images)
        prepared = make_pictures(
            {i.number: i for i in images if not (i.index and i.attachment in searched)},
            max_side=self.max_side,
            optional=optional,
            most=MAX_IMAGES - others * _SPARE_PICTURES,
            max_bytes=MAX_REQUEST_BYTES - others * _SPARE_BYTES,
            originals=self.originals,
            record=record,
        )
        if searched:
            _keep_whole(prepared, searched.values(), self.originals or {})
        counts = Counter(image.attachment for image in images)
        prepared.has_pages_left_out = any(counts[i.attachment] < i.page_count for i in images)
        return replace(prepared, warnings=warnings + prepared.warnings)

    def _searched(self, images: Sequence[NumberedImage]) -> dict[Attachment, NumberedImage]:
        """The first page of each document, if the text is to choose among their pages."""
        if not self.can_search or len(images) <= MAX_IMAGES:
            return {}
        return {i.attachment: i for i in images if not i.index and i.page_count > 1}

    def _within_limit(
        self, images: Sequence[NumberedImage]
    ) -> tuple[list[NumberedImage], list[str]]:
        """The images to keep, and warnings of the rest. A searched document takes one place."""
        if not (searched := self._searched(images)):
            return _those_that_fit(images)
        firsts, warnings = _those_that_fit([image for image in images if not image.index])
        kept = {image.attachment for image in firsts}
        count = sum(page.page_count for page in searched.values() if page.attachment in kept)
        if count > MAX_PAGES:
            raise BadImageError(
                f"Got {count:,} pages. Send at most {MAX_PAGES} at a time. {HOW_TO_PICK}"
            )
        return [image for image in images if image.attachment in kept], warnings

    def _newest_that_fit(
        self, images: list[NumberedImage], warnings: list[str]
    ) -> list[NumberedImage]:
        """An earlier turn may open with a message that was refused for having too many."""
        reasons = []
        while True:
            try:
                kept, dropped = self._within_limit(images)
            except BadImageError as error:
                reasons.append(f"An earlier message's images were passed over. {error}")
                images = [image for image in images if image.message > images[0].message]
            else:
                warnings += reasons[:1] + dropped
                return kept


def _keep_whole(
    prepared: Prepared, first_pages: Iterable[NumberedImage], originals: Mapping[str, Any]
) -> None:
    """Store each of these documents as one file, and record that in place of its first page."""
    keeper, shown = (
        OriginalKeeper(originals, prepared.originals),
        list(by_number(prepared.pictures)),
    )
    for page in (page for page in first_pages if page.number in shown):
        prepared.documents.append(keep_document(page, page.number, keeper))
        source, data = page.attachment.source, page.attachment.data
        if prepared.wholes and data:
            prepared.wholes[shown.index(page.number)] = file_block(
                data, source, picked_pages(source)
            )


def _those_that_fit(images: Sequence[NumberedImage]) -> tuple[list[NumberedImage], list[str]]:
    """The images to keep, and warnings of the rest.

    The user's own come first, and of those only a TIFF's later pages may be left out. The newest
    of the tools' and the assistant's fill the places that are left.
    """
    if len(images) <= MAX_IMAGES:
        return list(images), []
    users = [image for image in images if image.sender == "human"]
    spare = [image for image in users if image.index and _mime_type(image) == TIFF]
    kept = set(users).difference(spare)
    if len(kept) > MAX_IMAGES:
        advice = f"Got {len(kept)} images. Send at most {MAX_IMAGES} at a time."
        if any(image.index and _mime_type(image) == PDF for image in kept):
            advice += f" Each page of a PDF counts as one. {HOW_TO_PICK} {HOW_TO_SEARCH}"
        raise BadImageError(advice)

    others = [image for image in images if image.sender != "human"]
    spare.sort(key=lambda image: image.index)
    others.sort(key=lambda image: (-image.message, -image.block, image.index))
    kept.update([*spare, *others][: MAX_IMAGES - len(kept)])

    warnings = []
    if pages := [image for image in spare if image not in kept]:
        warnings.append(
            f"Only the first pages of a TIFF were sent: {len(pages)} were left out, to keep "
            f"within {MAX_IMAGES} images. {HOW_TO_PICK} {HOW_TO_SEARCH}"
        )
    if dropped := [image.number for image in others if image not in kept]:
        warnings.append(
            f"Only the newest images from tools and the assistant were sent, to keep within "
            f"{MAX_IMAGES}. Left out: {listed(dropped)}."
        )
    return [image for image in images if image in kept], warnings


def _mime_type(image: NumberedImage) -> str | None:
    with image.attachment.named_in_errors(f"Image {image.number}"):
        return image.attachment.mime_type
