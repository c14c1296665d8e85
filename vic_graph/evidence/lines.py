"""A line of print with its place, and the order in which lines are read."""

import cmath
import math
from collections.abc import Iterable, Sequence
from statistics import median
from typing import NotRequired

from typing_extensions import TypedDict

from vic_graph.evidence.relevance import words
from vic_graph.images.blocks import Picture
from vic_graph.views.turning import turn_box

_PROSE_LINES, _PROSE_WORDS = 3, 4


class Line(TypedDict):
    """Words that are printed side by side. Plain JSON, since threads store it."""

    text: str
    box: list[float]
    """Left, top, right and bottom from 0 to 1, once the picture is turned and tilted."""


class Reading(TypedDict):
    """What a reader found on one picture."""

    lines: list[Line]
    turn: int
    """By how many degrees anticlockwise the picture is turned, for a model too, to be upright."""
    tilt: NotRequired[float]
    """By how many more its lines are level: a few on a crooked scan, and 90 in vertical writing."""
    aspect: NotRequired[float]
    """With a tilt, the upright picture's width over its height."""
    warnings: NotRequired[list[str]]
    """Each is the end of a sentence that begins with the image's name, such as Image 2."""
    is_partial: NotRequired[bool]
    """The reader could not read some of the page, so what it did not find may still be printed."""


class ImageReading(Reading):
    """The reading of one of a turn's images."""

    key: str
    """The same for the same pixels."""
    image: int
    page: int | None
    turned: list[Picture]
    """If it must be turned, what a model is shown in its place."""


def among_lines(box: Sequence[float], reading: Reading) -> list[float]:
    """Where a box on the picture as it was given lies among the reading's lines."""
    return _tilted(turn_box(box, reading["turn"]), reading, 1)


def on_picture(box: Sequence[float], reading: Reading) -> list[float]:
    """The reverse of `among_lines`."""
    return turn_box(_tilted(box, reading, -1), -reading["turn"])


def rows_of(lines: Iterable[Line]) -> list[list[Line]]:
    """The lines in reading order: rows from the top, and each row from the left.

    Columns of prose are read one after the other, and each of their lines is a row.
    """
    rows: list[list[Line]] = []
    for line in sorted(lines, key=middle):
        if rows and _continues(rows[-1], line):
            rows[-1].append(line)
        else:
            rows.append([line])
    rows = [sorted(row, key=lambda line: line["box"][0]) for row in rows]
    columns = _columns_of_prose(rows)
    by_first = {id(column[0]): column for column in columns}
    taken = {id(line) for column in columns for line in column}
    ordered = []
    for row in rows:
        ordered.append([line for line in row if id(line) not in taken])
        ordered += [[each] for line in row for each in by_first.get(id(line), ())]
    return [row for row in ordered if row]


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


def _columns_of_prose(rows: Sequence[Sequence[Line]]) -> list[list[Line]]:
    """Blocks of prose that stand beside prose, where a table's would stand beside figures."""
    prose = [*filter(_is_prose, blocks_of(rows))]
    in_prose = {id(line) for block in prose for line in block}
    votes: dict[int, int] = {}
    for row in (row for row in rows if len(row) > 1):
        votes |= dict.fromkeys(map(id, row), 1 if in_prose.issuperset(map(id, row)) else -1)
    return [block for block in prose if sum(votes.get(id(line), 0) for line in block) > 0]


def _is_prose(block: Sequence[Line]) -> bool:
    texts = [line["text"] for line in block]
    runs_on = any(not (text[0].isupper() or text[0].isdigit()) for text in texts[1:])
    counts = (sum(map(str.isalpha, words(text))) for text in texts)
    return len(block) >= _PROSE_LINES and runs_on and median(counts) >= _PROSE_WORDS


def _tilted(box: Sequence[float], reading: Reading, sign: int) -> list[float]:
    """Rotate about the middle, into or out of the larger frame that holds the tilted picture."""
    aspect = reading.get("aspect", 1)
    rotation = cmath.rect(1, math.radians(-sign * reading.get("tilt", 0)))
    cos, sin = abs(rotation.real), abs(rotation.imag)
    old, new = [(aspect, 1), (aspect * cos + sin, aspect * sin + cos)][::sign]
    corners = (complex((x - 0.5) * old[0], (y - 0.5) * old[1]) for x in box[::2] for y in box[1::2])
    moved = around([p.real / new[0], p.imag / new[1]] * 2 for p in map(rotation.__mul__, corners))
    return [round(min(1.0, max(0.0, edge + 0.5)), 4) for edge in moved]
