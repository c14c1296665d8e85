"""The record of one run: plain JSON, so that any checkpointer or server can hold it."""

from typing import Any, Literal, NotRequired

# Pydantic, which draws the graph's schemas, needs this TypedDict on Python 3.11.
from typing_extensions import TypedDict

from vic_graph.settings import Strategy

Route = Literal[Strategy, "given"]
"""The strategy that answered, or for `auto` the one that was picked. "given" is the caller."""

Verdict = Literal["supported", "contradicted", "unchecked"]

Doubt = Literal[
    "low_probability",
    "looks_disagree",
    "rater",
    "unrated",
    "cut_off",
    "repaired",
    "rule_failed",
    "pages_unseen",
    "not_printed",
    "premise",
    "rejected",
    "contradicted",
    "unchecked",
]
"""Why an answer is unsure."""

RATING_DOUBTS: tuple[Doubt, ...] = ("low_probability", "looks_disagree", "rater")
"""These only explain a low confidence. Any other keeps an answer unsure at every threshold."""


class Call(TypedDict):
    """One model call. A token count is None where the provider reported none."""

    node: str
    model: str
    reply: str
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None
    cache_write_tokens: NotRequired[int]
    seconds: float


class Region(TypedDict):
    """A part of an image that was looked at closely."""

    image: int
    box: list[float]
    """Left, top, right and bottom of the upright image, from 0 to 1."""


class Source(TypedDict):
    """The printed line, or lines, that hold a value."""

    image: int
    page: NotRequired[int]
    """Only in a document, counted from 1."""
    box: list[float]
    text: str


class Premise(TypedDict):
    """Something that the question takes for granted."""

    text: str
    holds: bool | None
    """None where the look could not tell."""


class CheckedClaim(TypedDict):
    """Something that an answer says of the image, and what the check found."""

    text: str
    main: bool
    """False for a side remark, which may stay unchecked."""
    verdict: Verdict
    finding: str
    sources: list[Source]


class FieldTrace(TypedDict):
    """How sure one part of a typed answer is, and where it was read."""

    confidence: float | None
    unsure: bool
    doubts: list[Doubt]
    sources: list[Source]
    region: Region | None
    # Recursion by name would leave Studio with no schema.
    items: NotRequired[list[dict[str, Any]]]
    """Of a list: the same keys for each item."""
    fields: NotRequired[dict[str, dict[str, Any]]]
    """Of an item that is an object, or of a mapping: the same keys for each field."""


class UnsurePart(TypedDict):
    """What a person is asked to check. The whole answer's path is None."""

    path: str | None
    value: Any
    confidence: float | None
    doubts: list[Doubt]
    sources: list[Source]
    message: NotRequired[str]
    """Of a rule that the whole object fails."""


class Review(TypedDict):
    """What the model answered, and what a person changed."""

    answer: Any
    confidence: float | None
    unsure: list[UnsurePart]
    corrections: dict[str, Any] | str | None
    """By path, or the new text. None where it was accepted as it stood."""
    rejected: NotRequired[str]
    """Only if the person rejected it: their reason, which may be empty."""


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
    unsure: bool
    doubts: list[Doubt]
    sources: list[Source]
    premises: list[Premise]
    claims: list[CheckedClaim]
    fields: dict[str, FieldTrace]
    review: NotRequired[Review]
    images: list[int]
    resized: NotRequired[list[Resize]]
    regions: list[Region]
    calls: list[Call]
    reused: list[Call]
    """Earlier calls, such as an equal question's `plan`, whose replies served again for free."""
    warnings: list[str]
