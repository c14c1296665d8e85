"""What goes in, what comes out, and what each node is allowed to read.

Threads store these keys. Where one is new or has changed, `upgrade.py` mends an older thread.
"""

import operator
from typing import Annotated, Any, Literal, NotRequired

from langchain_core.messages import AnyMessage
from langgraph.channels import EphemeralValue
from pydantic import Field, WithJsonSchema
from typing_extensions import TypedDict

from vic_graph.channels import MESSAGES, ORIGINALS, PICTURES
from vic_graph.evidence.lines import ImageReading
from vic_graph.images.blocks import Picture
from vic_graph.images.documents import LongDocument
from vic_graph.text.numbered import numbered_items
from vic_graph.trace import Call, Doubt, Premise, Resize, Route, Trace
from vic_graph.views.pointing import LabelledRegion

Stage = Literal["", "closer", "whole", "vic"]
"""How `adaptive` went deeper, if it did. "whole" is a closer look that crops may follow."""

# Paths, bytes and PIL images are taken too, but have no JSON schema.
_Image = Annotated[Any, WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "object"}]})]
_Json = dict[str, Any]


def _is(description: str) -> Any:
    return Field(description=description)


_Messages = Annotated[
    list[AnyMessage], _is("A conversation. Its last user turn is the question."), MESSAGES
]
_Answer = Annotated[str, _is("The answer, or an object's JSON."), EphemeralValue]
_Originals = Annotated[_Json, _is("The files that views are cut from, and read."), ORIGINALS]


class VicInput(TypedDict, total=False):
    """Either `messages`, or `question` with `images`. Ephemeral keys never reach a later turn."""

    messages: _Messages
    question: Annotated[str, _is("What to ask, in place of a message."), EphemeralValue]
    images: Annotated[
        list[_Image], _is("Images or PDFs: public URLs, data URLs or blocks."), EphemeralValue
    ]
    image_numbers: Annotated[
        list[int], _is("Look at only these of the conversation's images."), EphemeralValue
    ]
    chain: Annotated[
        list[str],
        _is("Your own plan: the steps to look at, then how to word the answer."),
        EphemeralValue,
    ]
    findings: Annotated[
        list[str],
        _is("What was seen at each looking step of chain. Only the answer is then asked."),
        EphemeralValue,
    ]
    given_answer: Annotated[
        str | _Json,
        _is("Your own answer, as text or an object. It is only checked."),
        EphemeralValue,
    ]


class VicOutput(TypedDict):
    """The conversation with its new reply, the reply's text, and how it came about."""

    messages: _Messages
    answer: _Answer
    structured_response: NotRequired[
        Annotated[Any, _is("The object, where there is a schema."), EphemeralValue]
    ]
    trace: Annotated[Trace, _is("What was planned, seen, checked and spent."), EphemeralValue]


class CheckedPremise(Premise):
    """A premise, with what the turn knows of it besides."""

    fields: NotRequired[list[str]]
    """The fields that depend on it, as the planner called them."""
    finding: NotRequired[str]
    """What the look said. It is missing until the premise has been checked."""
    doubts: NotRequired[dict[Doubt, float]]
    """Those of the verdict."""


class AnyInput(TypedDict):
    """What every node may know: it tells nothing of the question or the images."""

    resolved_settings: Annotated[_Json, _is("The settings of this turn.")]
    path: Annotated[Route, _is("The strategy that answers.")]
    stage: Annotated[Stage, _is("How adaptive went deeper after its glance, if it did.")]
    has_given_findings: Annotated[bool, _is("Whether the findings came with the input.")]
    unseen_images: Annotated[list[str], _is("The conversation's images that are not shown.")]


class PlanInput(AnyInput):
    """Text, and no image."""

    asked: Annotated[str, _is("The question. In a fork, edit it here.")]
    schema: Annotated[_Json | None, _is("The JSON Schema of the answer.")]
    doubted_fields: Annotated[list[str], _is("The fields that a deeper look asks for again.")]
    recent_turns: Annotated[list[str], _is("The conversation so far, as text.")]
    shown_images: Annotated[list[int], _is("The numbers of the images that are shown.")]
    given_chain: Annotated[list[str], _is("The plan that came with the input.")]


class ExtractInput(AnyInput):
    """The images and the steps, but not the question, the conversation or the format step."""

    pictures: Annotated[list[Picture], _is("The images as the model gets them."), PICTURES]
    originals: _Originals
    readings: NotRequired[Annotated[list[ImageReading], _is("With evidence, each image's text.")]]
    regions: Annotated[list[LabelledRegion], _is("The parts that are looked at closely.")]
    steps: Annotated[list[str], _is("The plan: what to look at. Edit it to look again.")]
    rationales: Annotated[list[str], _is("The findings: what was seen at each step.")]
    premises: Annotated[list[CheckedPremise], _is("What the question takes for granted.")]
    unrivalled_images: Annotated[
        list[int] | None, _is("Of a long document, the pages that no unseen one could overrule.")
    ]
    unrivalled_lines: NotRequired[Annotated[list[str], _is("The same for single lines.")]]
    has_unviewed_pages: Annotated[bool, _is("Whether some pages got no closer view.")]


class Turn(PlanInput, ExtractInput):
    """One turn's working state, in plain JSON. `prepare` resets all but what is of the images."""

    host_instructions: Annotated[list[str], _is("The conversation's system messages.")]
    answer_format: Annotated[str, _is("The plan's last step: how to word the answer.")]
    answer: _Answer
    candidates: Annotated[dict[str, str], _is("Under mutual, the answer of each path.")]
    new_draft: Annotated[_Json | None, _is("An answer that has not been checked yet.")]
    draft: Annotated[_Json | None, _is("The best answer that has been checked.")]
    first_draft: Annotated[_Json | None, _is("Under adaptive, the glance.")]
    goes_deeper: Annotated[bool, _is("Whether the check wants another look.")]
    check_replies: Annotated[_Json, _is("The check's replies so far, which are not asked again.")]
    resized: Annotated[list[Resize], _is("The images that were scaled.")]
    long_documents: Annotated[list[LongDocument], _is("Those with too many pages to show.")]
    calls: Annotated[list[Call], _is("This turn's model calls."), operator.add]
    reused: Annotated[list[Call], _is("Earlier calls whose replies served again."), operator.add]
    warnings: Annotated[list[str], _is("What was dropped, replaced or amiss."), operator.add]


class PrepareInput(VicInput):
    """The input, and what is kept from turn to turn."""

    originals: _Originals
    last_message_id: NotRequired[Annotated[str, _is("Where the last turn's messages ended.")]]


class VicState(PrepareInput, VicOutput, Turn):  # type: ignore[misc]  # Input keys are optional.
    """Every key of the graph."""


def steps_of(state: ExtractInput) -> list[str]:
    """The steps, which a person who forks a run in Studio may have typed as one string."""
    steps: Any = state["steps"] or []
    return (numbered_items(steps) or [steps]) if isinstance(steps, str) else [*map(str, steps)]


def findings_of(state: ExtractInput) -> list[str]:
    """The findings, which may have been typed as one string too."""
    findings: Any = state["rationales"]
    if isinstance(findings, str) and findings:
        items = numbered_items(findings)
        return items if len(items) == len(steps_of(state)) else [findings]
    return [*map(str, findings or [])]


def false_premises(state: ExtractInput) -> list[CheckedPremise]:
    return [premise for premise in state.get("premises", []) if premise["holds"] is False]


def is_denied(state: Turn) -> bool:
    """A typed answer is asked for all the same, since some fields may not depend on the premise."""
    return bool(false_premises(state)) and not state.get("schema") and state["path"] != "given"
