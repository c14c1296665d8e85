"""An answer on its way from the call that gave it, through the check, to the user."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from vic_graph.answers.answer import Answer
from vic_graph.prompts.composing import quoted
from vic_graph.trace import CheckedClaim, Review
from vic_graph.views.pointing import LabelledRegion


@dataclass(frozen=True)
class Draft:
    answer: Answer
    message: dict[str, Any] | None = None
    """The model's message, whose id tells the `messages` stream whether it was already sent."""
    based_on: Literal["pixels", "print", "nothing"] = "print"
    """What its author had: pixels alone, the printed text too, or nothing that we know of."""
    stated: str = ""
    """Of a text, the part that answers."""
    is_agents_reply: bool = False
    """Then it may speak of anything, so however short it is, its claims are listed."""
    problem: str = ""
    """Why the object is not valid. A deeper look or a person may yet mend it."""
    is_partial: bool = False
    """Whether the problem is only that some fields, asked one by one, could not be read."""
    was_repaired: bool = False
    claims: Sequence[CheckedClaim] | None = None
    """None where it was not checked as prose."""
    findings: Mapping[str, str] = field(default_factory=dict)
    """What the check found against it, by path. A text's path is empty."""
    regions: Sequence[LabelledRegion] = ()
    """The views that were cut to check it."""
    review: Review | None = None

    @classmethod
    def from_json(cls, stored: Mapping[str, Any] | None) -> Self | None:
        return cls(**{**stored, "answer": Answer.from_json(stored["answer"])}) if stored else None

    def found_against(self) -> list[str]:
        """What the check found, for a deeper look. Of a claim, only the finding is told."""
        by_path = [f"{path}: {text}" if path else text for path, text in self.findings.items()]
        doubted = (claim for claim in self.claims or () if claim["verdict"] == "contradicted")
        return [*by_path, *(quoted(claim["finding"]) for claim in doubted)]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"answer": self.answer.to_json(), "regions": list(self.regions)}
