"""What goes in, what comes out, and what each node is allowed to read.

Threads store these keys, so none may be renamed or change its kind of channel.
"""

import operator
from collections.abc import Sequence
from typing import Annotated, Any

from langchain_core.messages import AnyMessage
from langgraph.channels import DeltaChannel, EphemeralValue
from langgraph.graph.message import _messages_delta_reducer
from pydantic import WithJsonSchema
from typing_extensions import TypedDict

from vic_graph.images import ImageBlock
from vic_graph.trace import Call, Route, Trace


def _keep_last(_: Any, writes: Sequence[Any]) -> Any:
    return writes[-1]


# A delta channel stores an image once, where a plain one may copy it into every checkpoint.
# LangGraph's own reducer for it is the only one under which every message keeps its id.
Messages = Annotated[list[AnyMessage], DeltaChannel(_messages_delta_reducer)]
Pictures = Annotated[list[ImageBlock], DeltaChannel(_keep_last, snapshot_frequency=10)]
# Paths, bytes and PIL images are taken too, but have no JSON schema.
_Image = Annotated[Any, WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "object"}]})]


class VicInput(TypedDict, total=False):
    """Either `messages`, or `question` with `images`. Ephemeral keys never reach a later turn."""

    messages: Messages
    question: Annotated[str, EphemeralValue]
    images: Annotated[list[_Image], EphemeralValue]
    chain: Annotated[list[str], EphemeralValue]


class VicOutput(TypedDict):
    """The conversation with its new reply, the reply's text, and how it came about."""

    messages: Messages
    answer: Annotated[str, EphemeralValue]
    trace: Annotated[Trace, EphemeralValue]


class RouteView(TypedDict):
    """The question alone."""

    resolved_settings: dict[str, Any]
    asked: str


class PlanView(RouteView):
    """Text, and no image."""

    recent_turns: list[str]
    given_chain: list[str]


class ExtractView(TypedDict):
    """The images and the steps, but not the question, the conversation or the format step."""

    resolved_settings: dict[str, Any]
    pictures: Pictures
    steps: list[str]
    rationales: list[str]


class Turn(PlanView, ExtractView):
    """One turn's working state, in plain JSON. `prepare` resets all of it."""

    host_instructions: list[str]
    path: Route
    answer_format: str
    candidates: dict[str, str]
    calls: Annotated[list[Call], operator.add]
    reused: Annotated[list[Call], operator.add]
    warnings: Annotated[list[str], operator.add]


class VicState(VicInput, VicOutput, Turn):  # type: ignore[misc]  # `messages` is optional on input
    """Every key of the graph."""
