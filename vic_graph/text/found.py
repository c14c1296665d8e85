"""What the readers of numbers, currencies and dates share."""

import json
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")

LETTER = r"[a-z\u00df-\u065f\u0670-\u1fff]"
"""A letter or a vowel mark. Chinese, Japanese and Korean are left out: they run into a value."""

# Powers and footnote marks, marks of direction, dashes, Arabic's comma, and Turkish's dotless i.
_PLAIN = dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹\u200e\u200f", " ") | {"−": "-", "–": "-", "،": ",", "ı": "i"}


class Found(NamedTuple, Generic[T]):
    """A value in a text, and what it may mean, likeliest first."""

    start: int
    end: int
    readings: tuple[T, ...]


def shared_readings(values: list[tuple[T, ...]]) -> list[T]:
    return [one for one in values[0] if all(one in other for other in values)] if values else []


@cache
def cldr_table(name: str) -> dict[str, list[Any]]:
    """A table from Unicode's CLDR, as tools/cldr_tables.py wrote it."""
    return dict(json.loads((files(__package__) / "cldr" / f"{name}.json").read_bytes()))


def plain(text: str) -> str:
    """In lower case and Western digits, without accents, and as long as it was, so spans hold."""
    return "".join(map(_plain_character, text))


@lru_cache(maxsize=4096)
def _plain_character(character: str) -> str:
    if character.isspace():
        return " "
    if character.isdecimal():
        return str(int(character))
    plain = _PLAIN.get(character) or unicodedata.normalize("NFKD", character).casefold()
    letters = [each for each in plain if not unicodedata.combining(each)]
    return letters[0] if len(letters) == 1 else character
