"""Asking a very small model whether a thing is there: a premise, or an optional field."""

from collections.abc import Mapping
from typing import NamedTuple

from vic_graph.answers.reading import read_text
from vic_graph.answers.schemas.short_answers import yes_or_no
from vic_graph.models import Reply
from vic_graph.trace import Doubt


class Presence(NamedTuple):
    is_shown: bool | None
    doubts: Mapping[Doubt, float]


def is_it_shown(thing: str) -> str:
    """The thing comes with its article: "the total", "an oven", or none for "gloves"."""
    article = thing.partition(" ")[0]
    if article == "the":
        return f"Does the picture show {thing}?\nAnswer yes or no."
    verb = "Are" if article not in ("a", "an") and thing.endswith("s") else "Is"
    return f"{verb} there {thing} in the image? Answer yes or no."


def read_presence(reply: Reply) -> Presence:
    return Presence(None if reply.failure else yes_or_no(reply.text), read_text(reply).doubts)
