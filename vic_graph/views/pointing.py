"""Reading where a model points: which image, which box, and what it calls the place."""

import re
from collections.abc import Mapping

from vic_graph.models.boxes import Box, BoxFormat, read_boxes
from vic_graph.state import LabelledRegion

_PLACE_BREAK = re.compile(r"(?<=\})\s*,?\s*(?=\{)|\n\s*\n")
_IMAGE = re.compile(r"\bimage(?:_number)?\W{0,4}(\d{1,4})\b(?!\s*,\s*\d)", re.IGNORECASE)
_LONGEST_REPLY = 20_000
_LONGEST_LABEL = 200
_CONTEXT = 0.15
_LEAST_CONTEXT = 0.03
_SAME_AS_WHOLE = 0.8


def read_regions(
    reply: str, format: BoxFormat, sizes: Mapping[int, tuple[int, int]]
) -> list[LabelledRegion]:
    """Each usable box, widened a little, as models point loosely and a value needs its label.

    Args:
        reply: Text or JSON.
        format: How the model writes a box.
        sizes: The images that it was sent, by number. A box that names none is on the last named.
    """
    regions: list[LabelledRegion] = []
    number = next(iter(sizes))
    for place in _places(reply[:_LONGEST_REPLY]):
        if (named := _IMAGE.search(place)) and int(named[1]) in sizes:
            number = int(named[1])
        label = " ".join(place.split())[:_LONGEST_LABEL]
        for box in map(_widened, read_boxes(place, format, sizes[number])):
            if (box[2] - box[0]) * (box[3] - box[1]) >= _SAME_AS_WHOLE:
                continue
            if same := [s for s in regions if s["image"] == number and _holds(s["box"], box)]:
                same[0]["label"] += f"\n{label}"
            else:
                regions.append(LabelledRegion(image=number, box=box, label=label))
    return regions


def _places(reply: str) -> list[str]:
    """An object each for JSON, which may spread one over several lines. Otherwise a line each."""
    spread = re.search(r"[\[{,]\s*\n\s*[\d\"]", reply)
    parts = _PLACE_BREAK.split(reply)
    return parts if spread else [line for part in parts for line in part.splitlines()]


def _widened(box: Box) -> list[float]:
    left, top, right, bottom = box
    across, down = (max(_LEAST_CONTEXT, _CONTEXT * side) for side in (right - left, bottom - top))
    edges = (left - across, top - down, right + across, bottom + down)
    return [round(min(1.0, max(0.0, edge)), 4) for edge in edges]


def _holds(outer: list[float], inner: list[float]) -> bool:
    return all(outer[n] <= inner[n] and inner[n + 2] <= outer[n + 2] for n in (0, 1))
