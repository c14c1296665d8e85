"""The record of one run: plain JSON, so that any checkpointer or server can hold it."""

from typing import Literal, NotRequired

# Pydantic, which draws the graph's schemas, needs this TypedDict on Python 3.11.
from typing_extensions import TypedDict

Route = Literal["vic", "cot", "direct", "mutual"]


class Call(TypedDict):
    """One model call. A token count is None where the provider reported none."""

    node: str
    model: str
    reply: str
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None
    seconds: float


class Trace(TypedDict):
    """What a run planned, saw and spent."""

    route: Route
    steps: list[str]
    answer_format: str
    rationales: list[str]
    candidates: NotRequired[dict[str, str]]
    calls: list[Call]
    reused: list[Call]
    """Earlier `plan` or `route` calls whose replies this run took from the cache, for free."""
    warnings: list[str]
