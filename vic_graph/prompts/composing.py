"""Putting the parts of a prompt together."""

import json
from collections.abc import Sequence


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def section(title: str, lines: Sequence[str]) -> str:
    return "\n".join([f"{title}:", *lines]) if lines else ""


def quoted(value: object) -> str:
    """So that it stays one line, and cannot pass for our own words."""
    return json.dumps(value, ensure_ascii=False)


def numbered(items: Sequence[str]) -> str:
    return "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))
