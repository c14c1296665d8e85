"""Reading where a model points: which image, which box, and what it calls the place."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NotRequired

from vic_graph.models.boxes import Box, BoxFormat, read_boxes
from vic_graph.trace import Region
from vic_graph.views.regions import around

_PLACE_BREAK = re.compile(r"(?<=\})\s*,?\s*(?=\{)|\n\s*\n")
_IMAGE = re.compile(r"\bimage(?:_number|_index|_id)?\W{0,4}(\d{1,4})\b(?!\s*,\s*\d)", re.IGNORECASE)
_DENIED_IMAGE = re.compile(
    r"(?:\bnot|n['’]t|\bnothing|\bnone)\b(?: \w+){0,2}? image\W{0,4}\d+", re.IGNORECASE
)
_AFTER_A_BOX = re.compile(r"(?<=\d[\])])(?!\s*,\s*[\[(]\s*\d)(?=.*?\d[\])])")
_LONGEST_REPLY = 20_000
_LONGEST_LABEL = 200
_CONTEXT = 0.15
_LEAST_CONTEXT = 0.03
_SAME_AS_WHOLE = 0.8


class LabelledRegion(Region):
    """A region, with what the model that pointed at it called it."""

    label: NotRequired[str]
    fields: NotRequired[list[str]]
    """Only where the text chose it: the paths of the fields that it is for."""


def read_regions(
    reply: str, format: BoxFormat, sizes: Mapping[int, tuple[int, int]]
) -> list[LabelledRegion]:
    """Each usable box, widened a little, as models point loosely and a value needs its label.

    Args:
        reply: Text or JSON.
        format: How the model writes a box.
        sizes: The images that it was sent, by number. A box that names none is on the last named.
            Among several, a reply that names none at all gives no region.
    """
    regions: list[LabelledRegion] = []
    reply = reply[:_LONGEST_REPLY]
    named = _IMAGE.search(_DENIED_IMAGE.sub("", reply))
    first = int(named[1]) if named else min(sizes) if len(sizes) == 1 else 0
    for number, place in _with_numbers(_places(reply), first):
        if number not in sizes:
            continue
        label = " ".join(place.split())[:_LONGEST_LABEL]
        for box in map(_widened, read_boxes(place, format, sizes[number])):
            if (box[2] - box[0]) * (box[3] - box[1]) >= _SAME_AS_WHOLE:
                continue
            if same := [s for s in regions if s["image"] == number and _holds(s["box"], box)]:
                same[0]["label"] += f"\n{label}"
            else:
                regions.append(LabelledRegion(image=number, box=box, label=label))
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
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])


def _with_numbers(places: list[str], number: int) -> Iterator[tuple[int, str]]:
    """Each place with its image. One that names several is on none, since that is unclear."""
    for whole in places:
        several = len(set(_IMAGE.findall(whole))) > 1
        for place in _AFTER_A_BOX.split(whole) if several else [whole]:
            if named := set(_IMAGE.findall(_DENIED_IMAGE.sub("", place))):
                number = int(named.pop()) if len(named) == 1 else 0
            yield number, place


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
