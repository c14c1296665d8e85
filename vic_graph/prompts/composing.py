"""Putting the parts of a prompt together."""

from collections.abc import Sequence


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def section(title: str, lines: Sequence[str]) -> str:
    return "\n".join([f"{title}:", *lines]) if lines else ""


def numbered(items: Sequence[str]) -> str:
    return "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))
