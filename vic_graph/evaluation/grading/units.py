"""Units of measure, so that "12" answers "12 cm" and "12 mm" does not."""

import re

_SPELLINGS = (
    "mm millimeter millimetre|cm centimeter centimetre|m meter metre|km kilometer kilometre"
    "|inch inches in|ft foot feet|yd yard|mi mile|mg milligram|g gram|kg kilogram kilo"
    "|lb pound|oz ounce|tonne ton|ml milliliter millilitre|l liter litre|gal gallon"
    "|ms millisecond|s sec second|min minute|h hr hour|day|week|month|year yr"
    "|°c celsius|°f fahrenheit|degree deg|rad radian|mph|km/h kph|m/s|px pixel"
    "|hz|khz|mhz|ghz|kb|mb|gb|tb|v volt|w watt|kw|kwh|kcal|dollar usd|euro eur|cent|percent"
)
_UNITS = {name: names.split()[0] for names in _SPELLINGS.split("|") for name in names.split()}
_UNIT = re.compile(
    r"(?i) ?(?:(?P<shape>square|sq\.?|cubic) )?(?:degrees? (?=[cf]))?(?P<name>°? ?[a-z]+(?:/[hs])?)"
    r"(?:\^?(?P<power>[23²³]))?(?!\w)"
)


def unit_at(text: str, start: int) -> tuple[str, int]:
    """The unit that starts here, in one spelling, and where it ends. "" if there is none."""
    if not (found := _UNIT.match(text, start)):
        return "", start
    name = found["name"].casefold().replace(" ", "")
    unit = _UNITS.get(name) or (_UNITS.get(name.removesuffix("s")) if len(name) > 2 else None)
    # The "in" of "12 in all" is a word, and the letters of "1990s" and "5G" are no unit.
    is_word = name == "in" and text[found.end() : found.end() + 1] == " "
    if (
        not unit
        or is_word
        or (len(name) == 1 and found[0] not in (name, f" {name}", " L", " V", " W"))
    ):
        return "", start
    if name == "s" and found[0] == "s" and re.search(r"\d0$", text[max(0, start - 2) : start]):
        return "", start
    power = (found["power"] or found["shape"] or " ")[0].casefold()
    return unit + ("²" if power in "2²s" else "³" if power in "3³c" else ""), found.end()


def split_unit(text: str) -> tuple[str, str]:
    """The figures and the unit of "12 cm". Any other text comes back whole."""
    if figures := re.match(r"[-+−]?[\d.,]*\d", text):
        unit, end = unit_at(text, figures.end())
        if unit and text[end:] in ("", "."):
            return figures[0], unit
    return text, ""
