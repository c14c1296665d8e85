"""Which letters a PDF's codes stand for, and which of its fonts name the wrong ones."""

import string
import unicodedata
from collections.abc import Mapping
from statistics import median

UNKNOWN = "\ufffd"

# NFKC knows the characters of the Kangxi radicals, but hardly any of the others'.
_RADICALS = str.maketrans(
    "⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⺟⻳",
    "民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀母龟",
) | {code: ord(unicodedata.normalize("NFKC", chr(code))) for code in range(0x2F00, 0x2FD6)}
_ALIKE_IN_HEIGHT = ("acemnorsuvwxz", "bdhkl", set(string.ascii_uppercase) - set("JQ"))
_LEAST_LETTERS, _MOST_ODD, _HEIGHT_TOLERANCE = 8, 0.15, 0.15


def without_radicals(text: str) -> str:
    """Chrome writes some Chinese characters as the radicals that look the same."""
    return text.translate(_RADICALS)


def letter_of(code: int) -> str:
    letter = chr(code)
    if not letter.isspace() and unicodedata.category(letter) in ("Cc", "Cn", "Co", "Cs"):
        return UNKNOWN
    is_ligature = "\ufb00" <= letter <= "\ufefc"
    return unicodedata.normalize("NFKC", letter) if is_ligature else without_radicals(letter)


def is_misnamed_ligature(letter: str, before: str) -> bool:
    """Word processors give a ligature a rare capital's code, as in "NaƟonal"."""
    return before.islower() and letter.isupper() and "\u0100" <= letter <= "\u024f"


def is_garbled_font(heights: Mapping[str, float]) -> bool:
    """Whether the letters that a font names cannot be those it draws, going by their ink's height.

    No language is needed: an "a" is as tall as an "e", and no text is mostly accented letters.
    """
    groups = [[heights[c] for c in group if c in heights] for group in _ALIKE_IN_HEIGHT]
    odd = [abs(h - median(own)) > _HEIGHT_TOLERANCE * h for own in groups for h in own]
    accented = sum("À" <= letter <= "ÿ" for letter in heights)
    is_uneven = len(odd) >= _LEAST_LETTERS and sum(odd) > _MOST_ODD * len(odd)
    return is_uneven or accented > max(_LEAST_LETTERS, len(odd))
