"""Checking an answer against the print: where each value is, and which are nowhere."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from vic_graph.answers.answer import Answer
from vic_graph.answers.schemas import ResponseSchema
from vic_graph.evidence.claims import claims_in
from vic_graph.evidence.finding import PageText
from vic_graph.evidence.inventions import is_likely_invented
from vic_graph.evidence.placing import Places, place


@dataclass(frozen=True)
class Checked:
    answer: Answer
    """With its sources, and `not_printed` where that is due."""
    places: Places
    warnings: list[str]
    """One for each value that took the printed words."""

    @cached_property
    def printed(self) -> set[str | None]:
        """The paths of the leaves that must be printed, and are."""
        due = {path for path, placed in self.places.items() if placed.claim.must_be_printed}
        leaves = self.answer.leaves()
        return {path for path, leaf in leaves if path in due and "not_printed" not in leaf.doubts}


def check(
    answer: Answer,
    question: str,
    schema: ResponseSchema | None,
    pages: Sequence[PageText],
    *,
    is_small: bool,
    reasoned: bool,
) -> Checked:
    claims = claims_in(answer, question, schema, pages, reasoned=reasoned)
    places = place(claims, pages, is_small=is_small)
    warnings = []

    def checked(path: str | None, leaf: Answer) -> Answer:
        if not (placed := places.get(path)):
            return leaf
        claim = placed.claim
        if not placed.is_anothers:
            leaf = replace(leaf, sources=[match.source for match in placed.matches])
        if not claim.must_be_printed:
            return leaf
        if not placed.is_printed or is_likely_invented(placed, places, pages):
            return leaf.without("unrated").doubted({"not_printed": 0})
        for value, match in zip(claim.values, placed.matches, strict=True):
            if not match.is_exact:
                leaf = replace(leaf, value=_reworded(leaf.value, value, match.printed))
                warnings.append(f"{path or 'The answer'}: {value!r} is printed {match.printed!r}.")
        return leaf

    return Checked(answer.map_leaves(checked), places, warnings)


def _reworded(text: str, value: str, printed: str) -> str:
    reworded = text.replace(value, printed, 1) if value in text else printed
    return reworded[:-1] if reworded.endswith(("..", ",.")) else reworded
