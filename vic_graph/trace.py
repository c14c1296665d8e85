"""The record of one run: plain JSON, so that any checkpointer or server can hold it."""

from typing import NotRequired

# Pydantic, which draws the graph's schemas, needs this TypedDict on Python 3.11.
from typing_extensions import TypedDict

from vic_graph.strategies import Strategy

Route = Strategy
"""The strategy that answered. For `auto`, it is the one that was picked."""


class Call(TypedDict):
    """One model call. A token count is None where the provider reported none."""

    node: str
    model: str
    reply: str
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None
    seconds: float


class Region(TypedDict):
    """A part of an image that was looked at closely."""

    image: int
    box: list[float]
    """Left, top, right and bottom of the upright image, from 0 to 1."""


class FieldTrace(TypedDict):
    """How sure one field of a typed answer is, and where a closer look found it."""

    confidence: float | None
    unsure: bool | None
    region: Region | None


class Glance(TypedDict):
    """The first answer of `adaptive`, whether it stood or not."""

    answer: str
    confidence: float | None


class Resize(TypedDict):
    """An image that was scaled on its way to the model."""

    image: int
    original: list[int]
    sent: list[int]


class Trace(TypedDict):
    """What a run planned, saw and spent."""

    route: Route
    steps: list[str]
    answer_format: str
    rationales: list[str]
    candidates: NotRequired[dict[str, str]]
    glance: NotRequired[Glance]
    confidence: float | None
    unsure: bool | None
    fields: dict[str, FieldTrace]
    images: list[int]
    resized: NotRequired[list[Resize]]
    regions: list[Region]
    calls: list[Call]
    reused: list[Call]
    """Earlier `plan` or `route` calls whose replies this run took from the cache, for free."""
    warnings: list[str]
