"""What the printed words say about a premise that names a label or a button."""

import re
from collections.abc import Sequence
from typing import TypeVar

from vic_graph.evidence.finding import PageText, plain
from vic_graph.plans.premises import without_article
from vic_graph.trace import Premise

_Premise = TypeVar("_Premise", bound=Premise)
_QUOTED = re.compile(r"""["“„«「]([^"“”«»「」]+)["”“»」]|(?<!\w)['‘]([^'‘’]+)['’](?!\w)""")
_CAPITALISED = re.compile(r"\b[A-Z][\w-]*(?: [A-Z][\w-]*)*")


def with_print(premises: Sequence[_Premise], pages: Sequence[PageText]) -> list[_Premise]:
    weighed = [premise.copy() for premise in premises]
    for premise in weighed:
        premise["holds"] = premise["holds"] or _holds(premise, pages)
    return weighed


def _holds(premise: Premise, pages: Sequence[PageText]) -> bool | None:
    """A label that is printed is never denied. But print bears out no colour, and no dog."""
    thing = without_article(premise["text"])
    marked = _QUOTED.search(thing) or _CAPITALISED.search(thing)
    label = marked[marked.lastindex or 0] if marked else thing
    matches = [match for page in pages for match in page.find(label)]
    lines_begun = [plain(match.lines[0]["text"]) for match in matches if not match.offset]
    if not (lines_begun or (marked and matches)):
        return premise["holds"]
    # One more word says what kind of label it is, as "button" does.
    has_attribute = len(thing.split()) > len(label.split()) + 1
    is_borne_out = plain(label) in lines_begun if premise["holds"] is False else bool(lines_begun)
    return True if is_borne_out and not has_attribute else None
