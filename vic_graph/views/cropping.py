"""Closer views: which pictures have more to show, and cutting parts out of their originals."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from PIL import Image

from vic_graph.images.blocks import ImageBlock, Picture, by_number, to_block
from vic_graph.images.convert import encode, shrink
from vic_graph.images.formats import mime_type
from vic_graph.images.limits import DECODING, MAX_REQUEST_BYTES, MAX_SENT_BYTES, MIN_SIDE
from vic_graph.images.originals import open_original, open_picture, original_size, picture_key
from vic_graph.recent import Recent
from vic_graph.trace import Region
from vic_graph.views.grid import Box, Sees, grid_over

_WORTHWHILE_GAIN = 1.5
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
        room = max(_LEAST_VIEW_BYTES, min(MAX_SENT_BYTES, len(picture["base64"])))
        return {**picture, **_encoded(framed, picture, room)}


class RecentViews(Recent[list[tuple[list[float], ImageBlock]]]):
    """The views last cut, so that a run's calls, and questions on one picture, decode it once."""

    def __init__(self) -> None:
        super().__init__(_KEPT_BYTES)


@dataclass(frozen=True)
class Cropper:
    """Cuts one run's views for one model. Its methods block."""

    pictures: Sequence[Picture]
    originals: Mapping[str, Any]
    sees: Sees
    view_area: float
    short_side: int
    long_side: int
    most: int
    overlap: float
    recent: RecentViews

    def worth_a_look(self) -> list[int]:
        """The numbers of the images whose originals hold more than the model makes out."""
        worth = []
        for number, pieces in by_number(self.pictures).items():
            width, height = original_size(pieces, self.originals)
            seen = sum(self.sees(*sent_size(piece)) for piece in pieces)
            can_match = self.most and self.most * self.view_area * len(pieces) >= seen
            if can_match and width * height >= _WORTHWHILE_GAIN * seen:
                worth.append(number)
        return worth

    def lay_out(self, number: int, most: int) -> list[Region]:
        def sees(width: int, height: int) -> float:
            return min(self.view_area, self.sees(*self._fitted(width, height)))

        def grid(image: Image.Image) -> list[Box]:
            return grid_over(image, sees, most, self.overlap)

        choice = ("grid", most, self.overlap, self.sees(self.long_side, self.long_side))
        return [view.region for view in self._views(number, choice, grid)]

    def cut(self, regions: Sequence[Region]) -> list[View]:
        boxes: dict[int, list[Any]] = {}
        for region in regions:
            boxes.setdefault(region["image"], []).append(tuple(region["box"]))
        views = []
        for number, own in boxes.items():
            views += self._views(number, tuple(own), lambda _, own=own: own)  # type: ignore[misc]
        return views

    def _views(
        self, number: int, choice: object, choose: Callable[[Image.Image], Sequence[Box]]
    ) -> list[View]:
        pieces = by_number(self.pictures)[number]
        keys = tuple(picture_key(piece["base64"]) for piece in pieces)
        source = (keys, repr(self.originals.get(keys[0])), self.short_side, self.long_side)
        with DECODING:
            if (cut := self.recent.get((source, choice))) is None:
                image = open_original(pieces, self.originals)
                boxes = [[round(edge, 4) for edge in box] for box in choose(image)]
                cut = [(box, self._crop(image, box, pieces[0])) for box in boxes]
                size = 10_000 + sum(len(block["base64"]) for _, block in cut)
                for key in {choice, tuple(map(tuple, boxes))}:
                    self.recent.put((source, key), cut, size)
        return [View(Region(image=number, box=list(box)), block) for box, block in cut]

    def _crop(self, image: Image.Image, box: Sequence[float], like: Picture) -> ImageBlock:
        left, top, right, bottom = (
            round(edge * side) for edge, side in zip(box, image.size * 2, strict=True)
        )
        crop = image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))
        width, height = self._fitted(*crop.size)
        size = max(width, MIN_SIDE), max(height, MIN_SIDE)
        sent = sum(len(picture["base64"]) for picture in self.pictures) * 3 // 4
        share = max(_LEAST_VIEW_BYTES, (MAX_REQUEST_BYTES - sent) // max(1, self.most))
        view = crop if size == crop.size else crop.resize(size, reducing_gap=2)
        return _encoded(view, like, min(MAX_SENT_BYTES, share))

    def _fitted(self, width: int, height: int) -> tuple[int, int]:
        scale = min(1, self.short_side / min(width, height), self.long_side / max(width, height))
        return max(1, round(width * scale)), max(1, round(height * scale))


def _encoded(image: Image.Image, like: ImageBlock, room: int) -> ImageBlock:
    data = encode(image, lossy=like["mime_type"] == "image/jpeg")
    data = data if len(data) <= room else shrink(data, room)
    return to_block(data, mime_type(data))
