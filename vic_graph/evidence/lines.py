"""A line of print with its place, and the order in which lines are read."""

from typing_extensions import TypedDict


class Line(TypedDict):
    """Words that are printed side by side. Plain JSON, since threads store it."""

    text: str
    box: list[float]
    """Left, top, right and bottom of the upright picture, from 0 to 1."""
