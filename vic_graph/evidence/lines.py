"""A line of print with its place, and the order in which lines are read."""

from collections.abc import Iterable, Sequence

from typing_extensions import TypedDict

from vic_graph.images.blocks import Picture


class Line(TypedDict):
    """Words that are printed side by side. Plain JSON, since threads store it."""

    text: str
    box: list[float]
    """Left, top, right and bottom of the upright picture, from 0 to 1."""


class Reading(TypedDict):
    """What a reader found on one picture."""

    lines: list[Line]
    """Their boxes are those of the picture once it is turned."""
    turn: int
    """By how many degrees anticlockwise the picture must be turned for its text to be level."""


class ImageReading(Reading):
    """The reading of one of a turn's images."""

    key: str
    """The same for the same pixels."""
    image: int
    page: int | None
    turned: list[Picture]
    """If it must be turned, what a model is shown in its place."""


def rows_of(lines: Iterable[Line]) -> list[list[Line]]:
    """The lines in reading order: rows from the top, and each row from the left."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=middle):
        if rows and _continues(rows[-1], line):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line["box"][0]) for row in rows]


def blocks_of(rows: Sequence[Sequence[Line]]) -> list[list[Line]]:
    """Lines that stand close under one another, as those of an address do."""
    blocks: list[list[Line]] = []
    unfinished: list[list[Line]] = []
    for row in rows:
        top = min(line["box"][1] for line in row)
        unfinished = [b for b in unfinished if top - b[-1]["box"][3] < height(b[-1])]
        free = list(unfinished)
        for line in row:
            if above := [block for block in free if overlap_across(block[-1], line) > 0]:
                free.remove(above[0])
                above[0].append(line)
            else:
                blocks.append([line])
                unfinished.append(blocks[-1])
    return blocks


def text_of(row: Sequence[Line]) -> str:
    return " ".join(line["text"] for line in row)


def around(boxes: Iterable[Sequence[float]]) -> list[float]:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return [min(lefts), min(tops), max(rights), max(bottoms)]


def middle(line: Line) -> float:
    return (line["box"][1] + line["box"][3]) / 2


def height(line: Line) -> float:
    return line["box"][3] - line["box"][1]


def width(line: Line) -> float:
    return line["box"][2] - line["box"][0]


def overlap_across(first: Line, second: Line) -> float:
    """The width that two lines share, or minus the gap between them."""
    return min(first["box"][2], second["box"][2]) - max(first["box"][0], second["box"][0])


def _continues(row: Sequence[Line], line: Line) -> bool:
    # Only the nearest is compared, so that a row may slope.
    nearest = max(row[-20:], key=lambda other: overlap_across(other, line))
    is_level = abs(middle(line) - middle(nearest)) < 0.55 * min(height(line), height(nearest))
    return is_level and overlap_across(nearest, line) < 0.5 * min(width(line), width(nearest))
