"""The values of an object that may be printed, each with the user's words for it."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from vic_graph.answers.answer import Answer
from vic_graph.answers.schemas.fields import in_words, keys_of, shapes_along
from vic_graph.answers.schemas.shapes import Schema
from vic_graph.evidence.figures import LONG_NUMBER, Kind, as_figure, size_of
from vic_graph.evidence.finding import Match
from vic_graph.evidence.naming import Name
from vic_graph.evidence.relevance import QUOTED

_ROUNDING = 0.0051


class Leaf(NamedTuple):
    path: str
    name: Name
    value: Any
    shape: Schema
    entry: str | None = None
    """The path of the list's entry that it is part of."""

    @property
    def is_printable(self) -> bool:
        return type(self.value) in (str, int, float) and self.value != ""

    @property
    def is_default(self) -> bool:
        return bool(self.value == self.shape.get("default"))

    @property
    def kind(self) -> Kind:
        """That of its value, or else of the value that it lacks."""
        if self.is_printable:
            return as_figure(self.value).kind
        if self.shape.get("type") in ("number", "integer"):
            return "amount"
        return "date" if self.shape.get("format", "").startswith("date") else "text"

    def may_be(self, match: Match) -> bool:
        """Whether the print is of its kind. A long number is a code, and no price."""
        kind, own = match.figure.kind, self.kind
        is_code = match.printed.isdigit() and len(match.printed) >= LONG_NUMBER
        if own == "amount" and is_code:
            return isinstance(self.value, str) or self.shape.get("type") == "integer"
        return own in (kind, "text") or (own == "code" and is_code)

    def is_rival(self, other: Match, places: Sequence[Match]) -> bool:
        """Whether it could be printed there instead. A count or a rate is no rival of a price."""
        forms = [(m.has_cents, m.is_a_rate) for m in (other, *places)]
        is_alike = other.figure.kind != "amount" or not places or forms[0] in forms[1:]
        is_of_its_kind = self.may_be(other) and (other.figure.kind == "text") == (
            self.kind == "text"
        )
        is_quoted = self.kind != "text" and other.printed in str(self.value).split()
        return is_of_its_kind and is_alike and not (is_quoted or any(map(other.overlaps, places)))

    def follows_from(self, operands: Sequence[float]) -> bool:
        """Whether it is one of these, or the sum, difference, product or quotient of two."""
        pairs = permutations(operands, 2)
        results = [*operands, *(n for a, b in pairs for n in (a + b, a - b, a * b, b and a / b))]
        size = size_of(self.value) if self.kind == "amount" else float("inf")
        return any(abs(size - result) < _ROUNDING for result in results)


def leaves_in(answer: Answer, shape: Schema) -> Iterator[Leaf]:
    """Less those that `x-printed` rules out."""
    for path, part in answer.leaves():
        shapes = shapes_along(shape, path) if path else []
        if path and all(each.get("x-printed", True) for each in (shape, *shapes)):
            keys = keys_of(path)
            depths = [n for n, key in enumerate(keys, 1) if key.isdecimal()]
            entry = path.rsplit(".", len(keys) - depths[-1])[0] if depths else None
            yield Leaf(path, name_of(keys, shapes[-1]), part.value, shapes[-1], entry)


def name_of(keys: Sequence[str], shape: Schema) -> Name:
    """Of "vendor.phone", the label need only say "Phone". A description may quote a label."""
    named = [in_words(key) for key in keys if not key.isdecimal()] or [""]
    description = shape.get("description", "")
    return Name((named[-1], " ".join(named), *QUOTED.findall(description)), description)
