"""Having the user's own function rate an answer."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any

from PIL import Image

from vic_graph.answers.answer import Answer
from vic_graph.errors import blaming
from vic_graph.images.originals import OriginalImages
from vic_graph.trace import RATING_DOUBTS, Doubt, Source


@dataclass(frozen=True)
class Claim:
    """What a `rater` is asked about: a text answer, or one leaf of an object."""

    question: str
    path: str | None
    """None for a text answer. Otherwise such as "total" or "lines.1.amount"."""
    value: Any
    confidence: float | None
    """Our own rating."""
    sources: list[Source]
    _images: OriginalImages = field(repr=False)

    @property
    def images(self) -> list[Image.Image]:
        """The images that were looked at, upright and at full resolution."""
        return list(self._images.by_number.values())


Rater = Callable[[Claim], float | None]


def rate_by_function(
    answer: Answer, rater: Rater, question: str, images: OriginalImages, paths: Collection[str]
) -> Answer:
    """Rate each leaf of these fields, or with no paths, of the whole answer. This blocks."""
    wanted = {path for each in paths for path, _ in answer.fields[each].walk(each)}

    def rated(path: str | None, leaf: Answer) -> Answer:
        if paths and path not in wanted:
            return leaf
        claim = Claim(question, path, leaf.value, leaf.confidence, [*leaf.sources], images)
        with blaming("rater", rater):
            if (given := rater(claim)) is None:
                return leaf
            if not 0 <= (confidence := float(given)) <= 1:
                raise ValueError(f"A confidence is from 0 to 1, or None, not {given!r}.")
        doubts: dict[Doubt, float] = {
            doubt: max(allowed, confidence) if doubt in RATING_DOUBTS else allowed
            for doubt, allowed in leaf.doubts.items()
        }
        is_lowered = confidence < min(doubts.values(), default=1)
        return replace(leaf, doubts=doubts | ({"rater": confidence} if is_lowered else {}))

    return answer.map_leaves(rated)
