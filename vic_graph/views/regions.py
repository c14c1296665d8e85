"""Making fewer regions out of many, and several out of one that is too large."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, TypeVar

from vic_graph.trace import Region

_Region = TypeVar("_Region", bound=Region)
_MOST_JOINED = 30


def around(regions: Sequence[Region]) -> Region | None:
    """The region that holds them all, if they are of one image."""
    if len({region["image"] for region in regions}) != 1:
        return None
    return Region(image=regions[0]["image"], box=_box_around(regions))


def joined(regions: Sequence[_Region], most: int) -> list[_Region]:
    """The nearest two of one image become one, with both labels, until `most` are left."""
    kept: list[Any] = list(regions[:_MOST_JOINED])
    while len(kept) > most:
        pairs = [(a, b) for a, b in combinations(kept, 2) if a["image"] == b["image"]]
        if not pairs:
            break
        first, second = min(pairs, key=lambda pair: _area(_box_around(pair)))
        both = {**first, "box": _box_around([first, second])}
        if "label" in first:
            both["label"] += f"\n{second['label']}"
        kept = [both if each is first else each for each in kept if each is not second]
    return [*kept, *regions[_MOST_JOINED:]]


def split(
    box: list[float],
    scale_of: Callable[[list[float]], float],
    wanted_scale: float,
    most: int,
    overlap: float,
) -> list[list[float]]:
    """The fewest equal parts that are seen at the wanted scale, or else as near it as can be."""
    left, top, right, bottom = box
    choices = (
        [
            [x0, y0, x1, y1]
            for y0, y1 in _parts(top, bottom, rows, overlap)
            for x0, x1 in _parts(left, right, columns, overlap)
        ]
        for columns in range(1, most + 1)
        for rows in range(1, most // columns + 1)
    )
    return min(choices, key=lambda boxes: (-min(wanted_scale, *map(scale_of, boxes)), len(boxes)))


def _parts(start: float, end: float, count: int, overlap: float) -> list[tuple[float, float]]:
    length = (end - start) / (count - (count - 1) * 2 * overlap)
    starts = (start + index * length * (1 - 2 * overlap) for index in range(count))
    return [(round(each, 4), round(each + length, 4)) for each in starts]


def _box_around(regions: Sequence[Region]) -> list[float]:
    lefts, tops, rights, bottoms = zip(*(region["box"] for region in regions), strict=True)
    return [min(lefts), min(tops), max(rights), max(bottoms)]


def _area(box: list[float]) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])
