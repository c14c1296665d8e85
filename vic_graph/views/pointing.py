"""Reading where a model, or the user's locator, points: which image, and which box on it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NotRequired

from PIL import Image
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from vic_graph.errors import blaming
from vic_graph.images.originals import OriginalImages
from vic_graph.models.profiles import BoxFormat
from vic_graph.text.json_reply import scan_json
from vic_graph.text.words import words_in
from vic_graph.trace import Region
from vic_graph.views.regions import around

_LONGEST_REPLY = 20_000
_OVERSHOOT = 0.03
_LONGEST_LABEL = 200
_CONTEXT = 0.15
_LEAST_CONTEXT = 0.03
_SAME_AS_WHOLE = 0.8

Locator = Callable[[str, list[Image.Image]], Iterable[Mapping[str, Any]] | None]
"""From what is sought and the images to [{"image": 1, "box": [left, top, right, bottom]}]."""


class _Place(BaseModel, coerce_numbers_to_str=True, allow_inf_nan=False):
    """One entry of the list that `BoxFormat.request` asks for."""

    box: tuple[float, float, float, float] = Field(
        validation_alias=AliasChoices("box", "box_2d", "bbox_2d")
    )
    label: str = ""
    image: int | None = None


class LabelledRegion(Region):
    """A region, with what the model that pointed at it called it."""

    label: NotRequired[str]
    fields: NotRequired[list[str]]
    """Only where the text chose it: the paths of the fields that it is for."""


def read_regions(
    reply: str, format: BoxFormat, sizes: Mapping[int, tuple[int, int]]
) -> list[LabelledRegion]:
    """Each usable box, widened a little, as models point loosely and a value needs its label.

    `sizes` has the images that the model was sent, by number. Among several, a box must name one.
    """
    regions: list[LabelledRegion] = []
    for place in _places(reply):
        number = place.image or (min(sizes) if len(sizes) == 1 else 0)
        if number not in sizes or not (box := _as_shares(place.box, format, sizes[number])):
            continue
        box, label = _widened(box), " ".join(place.label.split())[:_LONGEST_LABEL]
        if (box[2] - box[0]) * (box[3] - box[1]) >= _SAME_AS_WHOLE:
            continue
        if same := [s for s in regions if s["image"] == number and _holds(s["box"], box)]:
            same[0]["label"] += f"\n{label}"
        else:
            regions.append(LabelledRegion(image=number, box=box, label=label))
    return regions


def locate_by_function(locator: Locator, sought: str, images: OriginalImages) -> list[Region]:
    """The function counts its images from 1, and the result by the conversation's numbers."""
    numbers = dict(enumerate(images.by_number, 1))
    regions = []
    with blaming("locator", locator):
        for place in locator(sought, list(images.by_number.values())) or ():
            left, top, right, bottom = box = [round(float(edge), 4) for edge in place["box"]]
            if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
                raise ValueError(f"A box is left, top, right and bottom from 0 to 1, not {box}.")
            if place["image"] not in numbers:
                raise ValueError(f"image is from 1 to {len(numbers)}, not {place['image']!r}.")
            regions.append(Region(image=numbers[place["image"]], box=box))
    return regions


def regions_by_field(
    regions: Sequence[LabelledRegion], labels: Mapping[str, str]
) -> dict[str, Region]:
    """Where each field was looked for, by its path: a place named for it, and never another's.

    Args:
        regions: Those of one closer look.
        labels: The names of the fields that it was for, by path.
    """
    found: dict[str, Sequence[LabelledRegion]] = {}
    if len(labels) == 1 or not any("label" in region for region in regions):
        found = dict.fromkeys(labels, regions)
    names = {path: _words(label) for path, label in labels.items()}
    by_name: dict[str, list[LabelledRegion]] = {}
    for region in regions:
        for line in map(_words, region.get("label", "").splitlines()):
            named = {path: name for path, name in names.items() if name in line}
            # "total" is in the label "total tax" too.
            for path, name in named.items():
                if not any(name in other and name != other for other in named.values()):
                    by_name.setdefault(path, []).append(region)
    places = {path: around(own) for path, own in (found | by_name).items()}
    return {path: region for path, region in places.items() if region}


def _words(text: str) -> str:
    return " ".join(["", *words_in(text).split(), ""])


def _places(reply: str) -> Iterator[_Place]:
    """Read one by one, so that a bad entry, or a list that was cut off, spares the others."""
    for found in scan_json(reply[:_LONGEST_REPLY], lists=False):
        with suppress(ValidationError):
            if not found.problem:
                yield _Place.model_validate(found.value)


def _as_shares(box: Sequence[float], format: BoxFormat, sent: tuple[int, int]) -> list[float]:
    """Left, top, right and bottom from 0 to 1. Empty if it has no area, or is off the image."""
    left, top, right, bottom = (box[n] for n in ((1, 0, 3, 2) if format.y_first else range(4)))
    shrink = format.sees.scale(*sent) if format.sees else 1
    width, height = (format.scale or side * shrink for side in sent)
    edges = [left / width, top / height, right / width, bottom / height]
    is_inside = all(-_OVERSHOOT <= edge <= 1 + _OVERSHOOT for edge in edges)
    return edges if is_inside and min(right - left, bottom - top) >= 1 else []


def _widened(box: Sequence[float]) -> list[float]:
    left, top, right, bottom = box
    across, down = (max(_LEAST_CONTEXT, _CONTEXT * side) for side in (right - left, bottom - top))
    edges = (left - across, top - down, right + across, bottom + down)
    return [round(min(1.0, max(0.0, edge)), 4) for edge in edges]


def _holds(outer: list[float], inner: list[float]) -> bool:
    return all(outer[n] <= inner[n] and inner[n + 2] <= outer[n + 2] for n in (0, 1))
