"""What goes in, what comes out, and what each node is allowed to read.

Threads store these keys, so none may be renamed or change its kind of channel. A key that is
`NotRequired` here may be missing from a thread that was stored before the key existed.
"""

import operator
from typing import Annotated, Any, Literal, NotRequired

from langchain_core.messages import AnyMessage
from langgraph.channels import EphemeralValue
from pydantic import Field, WithJsonSchema
from typing_extensions import TypedDict

from vic_graph.answers.premises import CheckedPremise
from vic_graph.channels import MESSAGES, Messages, Originals, Pictures
from vic_graph.evidence.lines import ImageReading
from vic_graph.images.documents import LongDocument
from vic_graph.plans.lists import list_items
from vic_graph.plans.reading import read_findings
from vic_graph.trace import Call, Resize, Review, Route, Trace
from vic_graph.views.pointing import LabelledRegion

# Paths, bytes and PIL images are taken too, but have no JSON schema.
_Image = Annotated[Any, WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "object"}]})]


def _described(description: str) -> Any:
    return Field(description=description)


class VicInput(TypedDict, total=False):
    """Either `messages`, or `question` with `images`. Ephemeral keys never reach a later turn."""

    messages: Annotated[
        list[AnyMessage],
        _described("A conversation. Its last user turn is the question."),
        MESSAGES,
    ]
    question: Annotated[str, _described("What to ask, in place of a message."), EphemeralValue]
    images: Annotated[
        list[_Image],
        _described("Images or PDFs: public URLs, data URLs or blocks."),
        EphemeralValue,
    ]
    image_numbers: Annotated[
        list[int], _described("Look at only these of the conversation's images."), EphemeralValue
    ]
    chain: Annotated[
        list[str],
        _described("Your own plan: the steps to look at, then how to word the answer."),
        EphemeralValue,
    ]
    findings: Annotated[
        list[str],
        _described("What was seen at each looking step of chain. Only the answer is then asked."),
        EphemeralValue,
    ]


class VicOutput(TypedDict):
    """The conversation with its new reply, the reply's text, and how it came about."""

    messages: Messages
    answer: Annotated[str, EphemeralValue]
    structured_response: NotRequired[Annotated[Any, EphemeralValue]]
    trace: Annotated[Trace, EphemeralValue]


class Draft(TypedDict):
    """An answer that has not been given yet. `finish` gives it, and `drafts.answer_in` reads it."""

    answer: dict[str, Any]
    """An `Answer`, as JSON."""
    message: dict[str, Any]
    """The model's message, whose id tells the `messages` stream whether it was already sent."""
    problem: NotRequired[str]
    """Why the object is not valid. A deeper look or a person may yet mend it."""
    review: NotRequired[Review]
    regions: NotRequired[list[LabelledRegion]]
    """The views that were cut to check it against the print."""


class _WithSettings(TypedDict):
    resolved_settings: dict[str, Any]
    doubt: NotRequired[Literal["", "closer", "whole", "vic"]]
    """How `adaptive` went deeper, if it did. "whole" is a closer look that crops may follow."""


class RouteInput(_WithSettings):
    """The question alone, with the fields that it asks for."""

    asked: str
    schema: NotRequired[dict[str, Any] | None]
    doubted_fields: NotRequired[list[str]]


class PlanInput(RouteInput):
    """Text, and no image."""

    recent_turns: list[str]
    shown_images: NotRequired[list[int]]
    unseen_images: NotRequired[list[str]]
    given_chain: list[str]


class ReadInput(_WithSettings):
    """The images alone."""

    pictures: Pictures
    originals: Originals
    readings: NotRequired[list[ImageReading]]
    """Without `evidence`, they are an earlier turn's."""


class ExtractInput(ReadInput):
    """The images and the steps, but not the question, the conversation or the format step."""

    regions: NotRequired[list[LabelledRegion]]
    steps: list[str]
    rationales: list[str]
    premises: NotRequired[list[CheckedPremise]]
    unrivalled_images: NotRequired[list[int] | None]
    """Where pages were left out, the images that match the question better than any of those."""
    has_unviewed_pages: NotRequired[bool]
    """Whether a grid of closer views had too few for every page."""


class Turn(PlanInput, ExtractInput):
    """One turn's working state, in plain JSON. `prepare` resets all but what is of the images."""

    host_instructions: list[str]
    path: Route
    answer_format: str
    has_given_findings: NotRequired[bool]
    candidates: dict[str, str]
    cot_ticket: NotRequired[str]
    """Unused. Threads of format 2 hold it."""
    first_draft: NotRequired[Draft | None]
    draft: NotRequired[Draft | None]
    resized: NotRequired[list[Resize]]
    long_documents: NotRequired[list[LongDocument]]
    calls: Annotated[list[Call], operator.add]
    reused: Annotated[list[Call], operator.add]
    warnings: Annotated[list[str], operator.add]


class PrepareInput(VicInput):
    """The input, and what is kept from turn to turn."""

    originals: Originals
    last_message_id: NotRequired[str]


class VicState(PrepareInput, VicOutput, Turn):  # type: ignore[misc]  # Input keys are optional.
    """Every key of the graph."""


def steps_of(state: ExtractInput) -> list[str]:
    """The steps, which a person who forks a run in Studio may have typed as one string."""
    steps: Any = state["steps"]
    return (list_items(steps) or [steps]) if isinstance(steps, str) else [*map(str, steps)]


def findings_of(state: ExtractInput) -> list[str]:
    """The findings, which may have been typed as one string too."""
    findings: Any = state["rationales"]
    if isinstance(findings, str) and findings:
        return read_findings(findings, len(steps_of(state)))
    return [*map(str, findings or [])]


def false_premises(state: ExtractInput) -> list[CheckedPremise]:
    return [premise for premise in state.get("premises", []) if premise["holds"] is False]


def is_denied(state: Turn) -> bool:
    """A typed answer is asked for all the same, since some fields may not depend on the premise."""
    return bool(false_premises(state)) and not state.get("schema")
