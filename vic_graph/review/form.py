"""The form that LangChain's `HumanInTheLoopMiddleware` and LangGraph's chat UI share."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from langgraph.types import interrupt
from typing_extensions import TypedDict

from vic_graph.answers.schemas import InvalidReply
from vic_graph.conversation.numbering import listed
from vic_graph.images import thumbnail
from vic_graph.images.blocks import Picture, by_number

DecisionType = Literal["approve", "edit", "reject"]
_THUMBNAIL_SIDE = 256


class Subject(TypedDict):
    """What a stop is about."""

    question: str
    images: list[dict[str, Any]]


class Action(NamedTuple):
    """What a person is asked to decide on. They may edit its `args`."""

    name: str
    args: dict[str, Any]
    notes: Sequence[str]
    """Paragraphs of Markdown."""
    allowed: Sequence[DecisionType]


class Decision(NamedTuple):
    type: DecisionType
    args: Mapping[str, Any]
    message: str


def subject_of(question: str, pictures: Sequence[Picture]) -> Subject:
    """Each image has a thumbnail, since parallel runs may all ask the same of their "Image 1"."""
    images = []
    for number, (picture, *_) in by_number(pictures).items():
        small = thumbnail(picture, _THUMBNAIL_SIDE)
        url = f"data:{small['mime_type']};base64,{small['base64']}"
        page = {"page": picture["page"]} if "page" in picture else {}
        images.append({"image": number, **page, "thumbnail": url})
    return Subject(question=question, images=images)


def stop(subject: Subject, action: Action, shown: Mapping[str, Any], error: str) -> object:
    """Interrupt with the form, and with `shown` beside it. Returns the reply as it came."""
    numbers = [image["image"] for image in subject["images"]]
    notes = [
        f"Cannot go on yet: {literal(error)}" if error else "",
        f"Asked{f' of {listed(numbers)}' if numbers else ''}: {literal(subject['question'])}",
        *action.notes,
    ]
    description = "\n\n".join(filter(None, notes))
    value = {
        **subject,
        **shown,
        **({"error": error} if error else {}),
        "action_requests": [{"name": action.name, "args": action.args, "description": description}],
        "review_configs": [{"action_name": action.name, "allowed_decisions": [*action.allowed]}],
    }
    return interrupt(value, response_schema=_response_schema(action))


def decision_in(reply: object, action: Action) -> Decision | None:
    """None for any other reply, such as the correction of a field that is named "decisions".

    Raises:
        InvalidReply: It is meant as a decision, and is none that the action allows.
    """
    match reply:
        case {"decisions": [{"type": "approve"}]}:
            return Decision("approve", {}, "")
        case {"decisions": [{"type": "edit", "edited_action": {"args": dict(args)}}]}:
            return Decision("edit", args, "")
        case {"decisions": [{"type": "reject"} as rejection]} if "reject" in action.allowed:
            return Decision("reject", {}, str(rejection.get("message") or ""))
        case {"decisions": _} if "decisions" not in action.args:
            raise InvalidReply(f"Give one decision: {', '.join(action.allowed)}.")
    return None


def literal(value: object) -> str:
    """As Markdown code on one line, so that text from a model or an image cannot become a link."""
    text = value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
    return "`" + " ".join(text.replace("`", "'").split()) + "`"


def _response_schema(action: Action) -> dict[str, Any]:
    """A JSON Schema, and no class: LangGraph would hold replies to a class, the short ones too."""
    args = {name: {"default": value} for name, value in action.args.items()}
    edited = _object(name={"const": action.name}, args={"type": "object", "properties": args})
    kinds = {
        "approve": _object(type={"const": "approve"}),
        "edit": _object(type={"const": "edit"}, edited_action=edited),
        "reject": _object(type={"const": "reject"}, message={"type": "string"})
        | {"required": ["type"]},
    }
    choice = {"oneOf": [{"title": kind, **kinds[kind]} for kind in action.allowed]}
    return _object(decisions={"type": "array", "items": choice, "minItems": 1, "maxItems": 1})


def _object(**properties: object) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}
