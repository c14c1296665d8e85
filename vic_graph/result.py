"""One question's outcome, with the fields of its trace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from vic_graph.images import ImageBlock, is_image_block
from vic_graph.parsing.conversation import text_of
from vic_graph.trace import Call, FieldTrace, Glance, Region, Resize, Route


@dataclass(frozen=True, kw_only=True)
class VicResult:
    """The answer to a question, with the fields of its trace. It draws itself in a notebook."""

    question: str
    images: list[ImageBlock] = field(repr=False)
    """As the model saw them. The trace's `images` are their numbers: here, 1 and up."""
    answer: str
    structured_response: Any = None
    confidence: float | None = None
    unsure: bool | None = None
    fields: dict[str, FieldTrace] = field(default_factory=dict)
    route: Route
    glance: Glance | None = None
    steps: list[str]
    answer_format: str
    rationales: list[str]
    candidates: dict[str, str] = field(default_factory=dict)
    regions: list[Region] = field(default_factory=list)
    resized: list[Resize] = field(default_factory=list, repr=False)
    calls: list[Call] = field(repr=False)
    reused: list[Call] = field(repr=False)
    warnings: list[str]

    def __str__(self) -> str:
        return self.answer

    def _repr_html_(self) -> str:
        from vic_graph.card import card

        return card(self)

    @classmethod
    def _from_output(cls, output: Mapping[str, Any]) -> Self:
        turn = output["messages"][-2]
        images = [block for block in turn.content if is_image_block(block)]
        return cls(
            question=text_of(turn),
            answer=output["answer"],
            structured_response=output.get("structured_response"),
            **output["trace"] | {"images": images},
        )


def cost(calls: Sequence[Call]) -> str:
    """Such as "3 calls, 412 tokens in, 57 out, 2.1 s"."""
    parts = [f"{len(calls)} call{'' if len(calls) == 1 else 's'}"]
    if all(call["input_tokens"] is not None for call in calls):
        parts.append(f"{sum(call['input_tokens'] or 0 for call in calls):,} tokens in")
        parts.append(f"{sum(call['output_tokens'] or 0 for call in calls):,} out")
    return ", ".join([*parts, f"{sum(call['seconds'] for call in calls):.1f} s"])


def rating(confidence: float | None, unsure: bool | None) -> str:
    """Such as "0.93, sure"."""
    return f"{figure(confidence)}, {'unsure' if unsure else 'sure'}"


def figure(confidence: float | None) -> str:
    """Rounded down, so that an unsure answer never seems to reach `sure_above`."""
    return "not rated" if confidence is None else f"{int(confidence * 100 + 1e-9) / 100:.2f}"
