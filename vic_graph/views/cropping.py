"""Closer views: which pictures have more to show, and cutting parts out of their originals."""

import io
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar, cast

from PIL import Image

from vic_graph.images.blocks import ImageBlock, Picture, by_number, to_block, viewing_options
from vic_graph.images.convert import encode, shrink
from vic_graph.images.formats import mime_type
from vic_graph.images.limits import DECODING, MAX_SENT_BYTES, MIN_SIDE
from vic_graph.images.originals import open_original, open_picture, original_size, picture_key
from vic_graph.models.profiles import Profile
from vic_graph.models.sizes import SizeLimit
from vic_graph.recent import Recent
from vic_graph.trace import Region
from vic_graph.views.grid import Box, grid_over
from vic_graph.views.regions import joined, split

WHOLE = [0.0, 0.0, 1.0, 1.0]

_Region = TypeVar("_Region", bound=Region)
# In pixels seen. A whole view takes no call to point, so less is worth it.
_WORTHWHILE_GAIN, _WORTHWHILE_WHOLE_GAIN = 1.5, 1.1
_MAGNIFICATION, _ROUNDING = 2, 0.999
_OVERLAP = 0.08
"""So that a word on the edge between two views is whole in one. A model's tiles only touch."""
_COARSER_QUALITY = 75
_KEPT_BYTES = 64 << 20
_LEAST_VIEW_BYTES = 100_000
_FRAME = 0.04


class View(NamedTuple):
    region: Region
    block: ImageBlock


def sent_size(picture: ImageBlock) -> tuple[int, int]:
    return open_picture(picture).size


def with_margin(picture: Picture) -> Picture:
    """The same picture a little smaller in its frame, so that a model sees other patches."""
    with DECODING:
        image = open_picture(picture).convert("RGB")
        framed = Image.new("RGB", image.size, image.getpixel((0, 0)))
        left, top = (round(side * _FRAME) for side in image.size)
        framed.paste(image.resize((image.width - 2 * left, image.height - 2 * top)), (left, top))
        max_bytes = max(_LEAST_VIEW_BYTES, min(MAX_SENT_BYTES, len(picture["base64"])))
        return {**picture, **_encoded(framed, picture, max_bytes)}


class RecentViews(Recent[list[tuple[list[float], ImageBlock]]]):
    """The views last cut, so that a run's calls, and questions on one picture, decode it once."""

    def __init__(self) -> None:
        super().__init__(_KEPT_BYTES)


@dataclass(frozen=True)
class Cropper:
    """Cuts one run's views for one model. Its methods block.

    A scale is the size at which the model sees something, where the original's is 1.
    """

    pictures: Sequence[Picture]
    originals: Mapping[str, Any]
    profile: Profile
    max_views: int
    max_side: float
    recent: RecentViews

    @property
    def most(self) -> int:
        """How many views one request may hold."""
        worthwhile = max(self.profile.most_views or self.max_views, len(self._images))
        return min(self.max_views, worthwhile)

    def worth_a_look(self) -> list[int]:
        """The numbers of the images whose originals hold more than the model makes out."""
        return [n for n in self._images if self.most and (self._gains_whole(n) or self._gains(n))]

    def whole_views(self) -> list[Region]:
        """Each image that is worth a look, whole, if the model can take more of every one."""
        worth = self.worth_a_look()
        if len(worth) > self.most or not all(map(self._gains_whole, worth)):
            return []
        return [Region(image=number, box=list(WHOLE)) for number in worth]

    def could_be_closer(self, region: Region) -> bool:
        """Whether it is seen at under twice the glance's size, or crops would show much more."""
        scale = self._scale(region["image"], region["box"])
        return scale < self._wanted_scale(region["image"]) or scale**2 * _WORTHWHILE_GAIN <= 1

    def is_closer(self, region: Region) -> bool:
        """Whether a view of it shows the model more than the whole picture does."""
        number = region["image"]
        at_glance = self._seen_at_glance[number] / math.prod(self._sizes[number])
        return self._scale(number, region["box"]) ** 2 >= _WORTHWHILE_GAIN * at_glance

    def fitted(self, regions: Sequence[_Region]) -> list[_Region]:
        """Regions that were pointed at: joined if views are dear, and split if too large."""
        regions = joined(regions, self.most) if self.profile.most_views else list(regions)
        spare, parts = self.most - len(regions), []
        for region in regions:
            scale = partial(self._scale, region["image"])
            wanted = self._wanted_scale(region["image"])
            boxes = split(region["box"], scale, wanted, 1 + max(0, spare), self._overlap)
            parts += [cast(_Region, {**region, "box": box}) for box in boxes]
            spare -= len(boxes) - 1
        return parts

    def lay_out(self, number: int, most: int) -> list[Region]:
        sees, overlap = partial(self._seen, number), self._overlap
        wanted = self._wanted_scale(number) if self.profile.sizes_known else 0

        def grid(image: Image.Image) -> list[Box]:
            return grid_over(image, sees, most, overlap, wanted)

        choice = ("grid", most, overlap, wanted, self._view_sees(number))
        return [view.region for view in self._views(number, choice, grid)]

    def cut(self, regions: Sequence[Region]) -> list[View]:
        boxes: dict[int, list[Any]] = {}
        for region in regions:
            boxes.setdefault(region["image"], []).append(tuple(region["box"]))
        views = []
        for number, own in boxes.items():
            views += self._views(number, tuple(own), lambda _, own=own: own)  # type: ignore[misc]
        return [self._in_high_detail(view) for view in views]

    def shrunk(self, regions: Sequence[Region]) -> list[int]:
        """The numbers of the images with a view that gave up pixels to fit the request's bytes."""
        numbers = set()
        for region, block in self.cut(regions):
            left, top, right, bottom = _in_pixels(region["box"], self._sizes[region["image"]])
            if max(sent_size(block)) < max(self._view_size(right - left, bottom - top)):
                numbers.add(region["image"])
        return sorted(numbers)

    @cached_property
    def _images(self) -> dict[int, list[Picture]]:
        return by_number(self.pictures)

    @cached_property
    def _sizes(self) -> dict[int, tuple[int, int]]:
        return {n: original_size(pieces, self.originals) for n, pieces in self._images.items()}

    @cached_property
    def _seen_at_glance(self) -> dict[int, float]:
        return {
            number: sum(self.profile.sees(*sent_size(piece)) for piece in pieces)
            for number, pieces in self._images.items()
        }

    @property
    def _overlap(self) -> float:
        return 0 if self.profile.takes_tiles else _OVERLAP

    def _gains(self, number: int) -> bool:
        seen, pieces = self._seen_at_glance[number], len(self._images[number])
        can_match = self.most * self.profile.view_sees.area * pieces >= seen
        return can_match and math.prod(self._sizes[number]) >= _WORTHWHILE_GAIN * seen

    def _gains_whole(self, number: int) -> bool:
        if not self.profile.sizes_known or self._has_own_detail(number):
            return False
        seen = self._seen(number, *self._sizes[number])
        return seen >= _WORTHWHILE_WHOLE_GAIN * self._seen_at_glance[number]

    def _wanted_scale(self, number: int) -> float:
        """Twice the glance's, or full size."""
        at_glance = math.sqrt(self._seen_at_glance[number] / math.prod(self._sizes[number]))
        return min(1, _MAGNIFICATION * at_glance) * _ROUNDING

    def _scale(self, number: int, box: Sequence[float]) -> float:
        width, height = self._sizes[number]
        left, top, right, bottom = _in_pixels(box, (width, height))
        width, height = right - left, bottom - top
        return math.sqrt(self._seen(number, width, height) / (width * height))

    def _seen(self, number: int, width: int, height: int) -> float:
        """How many pixels the model makes out of a crop of this size."""
        return self._view_sees(number)(*self._view_size(width, height))

    def _view_sees(self, number: int) -> SizeLimit:
        return self.profile.sees if self._has_own_detail(number) else self.profile.view_sees

    def _has_own_detail(self, number: int) -> bool:
        """Whether the caller chose another detail for this image than its views would get."""
        own = viewing_options(self._images[number][0])
        return any(
            own.get(key) not in (None, value, {"detail": "auto"})
            for key, value in self.profile.view_options.items()
        )

    def _in_high_detail(self, view: View) -> View:
        """Only a view that gains by it, since Gemini charges for it whatever the size."""
        if not self.profile.view_options:
            return view
        size = sent_size(view.block)
        if self._view_sees(view.region["image"])(*size) <= self.profile.sees(*size):
            return view
        return View(view.region, cast(ImageBlock, {**view.block, **self.profile.view_options}))

    def _views(
        self, number: int, choice: object, choose: Callable[[Image.Image], Sequence[Box]]
    ) -> list[View]:
        pieces = self._images[number]
        keys = tuple(picture_key(piece["base64"]) for piece in pieces)
        source = (keys, repr(self.originals.get(keys[0])), self.profile.view_size, self.max_side)
        with DECODING:
            if (cut := self.recent.get((source, choice))) is None:
                image = open_original(pieces, self.originals)
                boxes = [[round(edge, 4) for edge in box] for box in choose(image)]
                max_bytes = self._max_bytes(len(boxes))
                cut = [
                    (box, _encoded(self._crop(image, box), pieces[0], max_bytes)) for box in boxes
                ]
                size = 10_000 + sum(len(block["base64"]) for _, block in cut)
                for key in {choice, tuple(map(tuple, boxes))}:
                    self.recent.put((source, key), cut, size)
        return [View(Region(image=number, box=list(box)), block) for box, block in cut]

    def _max_bytes(self, count: int) -> int:
        """For each of one image's `count` views, if the other images get as many."""
        sent = sum(len(picture["base64"]) for picture in self.pictures) * 3 // 4
        left = self.profile.max_request_bytes - sent
        share = left // max(1, min(self.most, count * len(self._images)))
        return min(MAX_SENT_BYTES, max(_LEAST_VIEW_BYTES, share))

    def _crop(self, image: Image.Image, box: Sequence[float]) -> Image.Image:
        crop = image.crop(_in_pixels(box, image.size))
        width, height = self._view_size(*crop.size)
        size = max(width, MIN_SIDE), max(height, MIN_SIDE)
        return crop if size == crop.size else crop.resize(size, reducing_gap=2)

    def _view_size(self, width: int, height: int) -> tuple[int, int]:
        scale = min(self.profile.view_size.scale(width, height), self.max_side / max(width, height))
        return max(1, round(width * scale)), max(1, round(height * scale))


def _in_pixels(box: Sequence[float], size: tuple[int, int]) -> tuple[int, int, int, int]:
    left, top, right, bottom = (round(e * side) for e, side in zip(box, size * 2, strict=True))
    return left, top, max(right, left + 1), max(bottom, top + 1)


def _encoded(image: Image.Image, like: ImageBlock, max_bytes: int) -> ImageBlock:
    data = encode(image, lossy=like["mime_type"] == "image/jpeg")
    if len(data) > max_bytes:
        # Small print loses less to a coarser JPEG than to fewer pixels.
        image.save(file := io.BytesIO(), "JPEG", quality=_COARSER_QUALITY)
        data = file.getvalue() if file.tell() <= max_bytes else shrink(data, max_bytes)
    return to_block(data, mime_type(data))
