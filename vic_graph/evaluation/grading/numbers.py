"""Finds the numbers in a worked answer, with its fractions and powers, or a list of them."""

import re
from dataclasses import dataclass
from decimal import Decimal

from vic_graph.evaluation.grading.units import unit_at
from vic_graph.text.numbers import NUMBER_WORDS, SCALES, SHORT_SCALES, read_amount

_SCALES = {name: 10**power for name, power in (SCALES | SHORT_SCALES).items()}
_SCALES |= {"dozen": 12, "b": 10**9}
_WORDS = list(NUMBER_WORDS)
_SMALL = rf"(?:(?:{'|'.join(_WORDS[20:])})[-\ ](?:{'|'.join(_WORDS[1:10])})|{'|'.join(_WORDS)})\b"
_LARGE = r"(?:\ (?:hundred|thousand|million)\b){1,2}"
# Not a number: part of a name, a time, a power or a root, an ordinal, or the "one" of "no one".
_NUMBER = re.compile(
    rf"""(?ix)
    (?<![a-z\d_.^√/])(?<!\d:)(?<!\^[-{{(])(?<!√[{{(])
    (?P<minus>(?<![)\]%°])-[€£]?(?![a-z])|\b(?:negative|minus)\ (?<![\d)]\ minus\ ))?
    (?:
        (?P<digits>(?:\d{{1,3}}(?:(?:,\d{{3}}){{1,8}}|(?:\ \d{{3}}){{1,8}}(?![-/]))(?!\d)
                   |\d{{1,30}}+)(?:\.\d++)?|\.\d++)
        (?:(?:e|\ ?[×x*]\ ?10\^\{{?)(?P<exponent>[-+]?\d{{1,2}})\b)?
        (?:(?:(?:\ and\ |[-\ ])(?P<above>\d{{1,3}}))?/(?P<below>[1-9]\d{{0,9}}+)(?!\.\d))?
        (?!\d|:\d|\ ?[√π^]|(?:st|nd|rd|th|d)\b|\ decimal|\ ?[ap]\.?m\b|/(?:[(√π]|[a-z](?![a-z])))
        (?:(?P<suffix>(?-i:[kKMB]|bn))\b)?
      | (?<!which\ )(?<!no\ )(?<!the\ )(?<!this\ )(?<!each\ )
        (?P<words>(?:(?:a|{_SMALL}){_LARGE}(?:\ and)?\ ){{0,3}}(?:a{_LARGE}|{_SMALL}(?:{_LARGE})?))
        (?P<half>\ and\ a\ half)?(?!-|\ (?:decimal|third|quarter|fourth|fifth|half))
      | (?<=there\ are\ )(?:none\b|no(?=\ (?!\w*\ ?(?:option|number|image|detail|choice|label))))
      | ^none(?=\.?$)
    )
    (?:\ (?P<scale>dozen|hundred|thousand|[mb]illion|trillion)\b)?"""
)
_GIVEN_SCALE = re.compile(r"(?i)(?:\bin|many|unit:|\()\W{0,3}(thousand|[mb]illion|trillion)")
_ALIKE = ({"degree", "°c"}, {"degree", "°f"})
_LIST_ASIDE = re.compile(r"\bnot \[|(?<=\] )\([^()]{0,200}\)")
_LIST = re.compile(r"\[([^\[\]]{1,2000})\]")


@dataclass(frozen=True)
class Mention:
    value: Decimal
    text: str
    """The whole passage that holds it."""
    start: int
    end: int

    @property
    def before(self) -> str:
        return self.text[max(0, self.start - 50) : self.start]

    def spelled(self, precision: int | None = None, unit: str = "") -> str:
        """With its own unit, where that is not the one that was asked for."""
        own = unit_at(self.text, self.end)[0] if unit else ""
        number = spelled(self.value, precision)
        return number if own in ("", unit) or {own, unit} in _ALIKE else f"{number} {own}"


def mentions(text: str) -> list[Mention]:
    found = ((one, _value(one)) for one in _NUMBER.finditer(text))
    return [Mention(value, text, *one.span()) for one, value in found if value is not None]


def exact_number(text: str) -> str | None:
    """The number that is the whole text, such as "3/4" or "two"."""
    found = _NUMBER.fullmatch(text)
    return None if not found or (value := _value(found)) is None else spelled(value)


def without_scale(text: str) -> str:
    return re.sub(r"(?i)(?<=\d) (?:thousand|[mb]illion|trillion)s?\b", "", text)


def without_given_scale(text: str, question: str) -> str:
    """Asked "how many million", the reply "1.5 million" means 1.5."""
    if given := _GIVEN_SCALE.search(question):
        return re.sub(rf"(?i)(?<=\w) {given[1]}s?\b", "", text)
    return text


def read_list(text: str) -> str | None:
    lists = _LIST.findall(_LIST_ASIDE.sub("", text))
    if not lists and re.fullmatch(r"[-\d\s.,;()]+(?:and [-\d.]+)?", text):
        lists = [text.strip("(). ").replace("and", ",")]
    if not lists:
        return None
    items = (item.strip(" \n\"'") for item in re.split("[,;]", lists[-1]))
    return f"[{', '.join(_spelled_item(item) for item in items if item)}]"


def spelled(value: Decimal, precision: int | None = None) -> str:
    """Equal numbers get equal spellings: 1200 for 1,200.0, and 0.50 for .5 to two places."""
    if precision is not None:
        return f"{float(value):z.{precision}f}"
    digits = f"{value:zf}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _spelled_item(item: str) -> str:
    return (item[-1].isdecimal() and exact_number(item)) or item.casefold()


def _value(found: re.Match[str]) -> Decimal | None:
    if not (written := found["words"] or found["digits"]):
        return Decimal(0)
    exponent = f"e{found['exponent']}" if found["exponent"] else ""
    if (value := read_amount(written + exponent)) is None:
        return None
    if found["half"]:
        value += Decimal("0.5")
    elif found["above"]:
        value += Decimal(found["above"]) / Decimal(found["below"])
    elif found["below"]:
        value /= Decimal(found["below"])
    if scale := found["scale"] or found["suffix"]:
        value *= _SCALES[scale.casefold()]
    return value.copy_negate() if value and found["minus"] else value
