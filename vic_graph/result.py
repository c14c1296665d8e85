"""One question's outcome, with the fields of its trace."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Self, cast

from vic_graph.conversation.messages import text_of
from vic_graph.display.card import card
from vic_graph.images import ImageBlock, is_image_block
from vic_graph.images.blocks import by_number
from vic_graph.trace import (
    Call,
    CheckedClaim,
    Doubt,
    FieldTrace,
    Glance,
    Premise,
    Region,
    Resize,
    Route,
    Source,
    Trace,
)


@dataclass(frozen=True, kw_only=True)
class VicResult:
    """The answer to a question, with the fields of its trace. It draws itself in a notebook."""

    question: str
    images: list[ImageBlock] = field(repr=False)
    """As the model saw them."""
    image_numbers: list[int] = field(default_factory=list)
    """The trace's `images`: 1 and up, but of a long document, the pages that were chosen."""
    answer: str
    structured_response: Any = None
    confidence: float | None = None
    unsure: bool = True
    doubts: list[Doubt] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    premises: list[Premise] = field(default_factory=list)
    claims: list[CheckedClaim] = field(default_factory=list)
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
        images = dict(zip(self.image_numbers or count(1), self.images, strict=False))
        return card(self.question, images, self.answer, cast(Trace, vars(self)))

    @classmethod
    def _from_output(cls, output: Mapping[str, Any]) -> Self:
        turn = output["messages"][-2]
        images = [block for block in turn.content if is_image_block(block)]
        numbers = output["trace"]["images"]
        if numbers != list(range(1, len(images) + 1)):  # The message holds a document whole.
            images = [pieces[0] for pieces in by_number(output["pictures"]).values()]
        return cls(
            question=text_of(turn),
            answer=output["answer"],
            structured_response=output.get("structured_response"),
            **output["trace"] | {"images": images, "image_numbers": numbers},
        )
