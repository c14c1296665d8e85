"""Reading the boxes with which a model points at parts of an image."""

import re
from collections.abc import Callable
from dataclasses import dataclass

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, from 0 to 1."""

_NUMBER = r"(-?\d{1,6}(?:\.\d{1,20})?)"
_COMMA = r"\s{0,40},\s{0,40}"
# [1, 2, 3, 4], (1, 2, 3, 4), or two corners: (1, 2), (3, 4).
_FOUR_NUMBERS = re.compile(
    rf"[\[(]\s{{0,40}}{_NUMBER}{_COMMA}{_NUMBER}[\])]?{_COMMA}[\[(]?{_NUMBER}{_COMMA}{_NUMBER}"
    r"\s{0,40}[\])]"
)
_OVERSHOOT = 0.03


@dataclass(frozen=True)
class BoxFormat:
    """How one family of models writes a box."""

    request: str
    """One sentence that asks for boxes in this format."""
    scale: int | None
    """The coordinate of the image's far edges, or None for pixels."""
    y_first: bool = False
    seen_area: Callable[[int, int], float] | None = None
    """For pixels: the area to which the provider shrinks an image before the model measures it."""


def read_boxes(text: str, format: BoxFormat, sent_size: tuple[int, int]) -> list[Box]:
    """The distinct boxes in a reply, less those that are empty, inverted or off the image."""
    boxes = (_box(numbers, format, sent_size) for numbers in _FOUR_NUMBERS.findall(text))
    return list(dict.fromkeys(filter(None, boxes)))


def _box(written: tuple[str, ...], format: BoxFormat, sent_size: tuple[int, int]) -> Box | None:
    numbers = [float(number) for number in written]
    left, top, right, bottom = (numbers[n] for n in ((1, 0, 3, 2) if format.y_first else range(4)))
    are_fractions = max(numbers) <= 1 and any("." in number for number in written)
    width, height = (1, 1) if are_fractions else _extent(format, *sent_size)
    edges = left / width, top / height, right / width, bottom / height
    if not all(-_OVERSHOOT <= edge <= 1 + _OVERSHOOT for edge in edges):
        return None
    left, top, right, bottom = (min(1.0, max(0.0, edge)) for edge in edges)
    return (left, top, right, bottom) if left < right and top < bottom else None


def _extent(format: BoxFormat, width: int, height: int) -> tuple[float, float]:
    if format.scale:
        return format.scale, format.scale
    shrink = (format.seen_area(width, height) / (width * height)) ** 0.5 if format.seen_area else 1
    return width * shrink, height * shrink
