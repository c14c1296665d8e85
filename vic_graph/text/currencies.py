"""The codes and signs of currencies, from Unicode's CLDR."""

import re

from vic_graph.text.found import LETTER, cldr_table, plain

# "2 cup" and "5 km" are seldom Cuban pesos and Bosnian marks.
_ALSO_WORDS = "all amd ar bam bob cf cop cup da den ft gel km le mad mop nu pen php rub top try um"


def signs_of(code: str) -> tuple[str, ...]:
    """How a currency is written at home and in English: "RM" for "MYR". Empty for other text."""
    return tuple(cldr_table("currencies").get(code.strip().upper(), ()))


def is_same_currency(given: str, printed: str) -> bool:
    """Each is a code or a sign. "CAD" may be printed "$", but "$" alone does not say CAD."""
    own, other = ({plain(sign).strip(".") for sign in signs_of(each)} for each in (given, printed))
    given, printed = plain(given), plain(printed)
    is_its_sign = given in other and (given != "$" or printed == "usd")
    return printed in own or printed.endswith(given) or given.endswith(printed) or is_its_sign


def _in_letters() -> list[str]:
    """Each code, and each sign such as "RM" or "zł", longest first."""
    written = {name for code, signs in cldr_table("currencies").items() for name in (code, *signs)}
    names = {form for name in written for form in (name.lower(), plain(name))}
    names = {name for name in names if name[1:] and name[-1].isalpha()} - {*_ALSO_WORDS.split()}
    return sorted(names, key=lambda name: (-len(name), name))


_SYMBOL = r"[$¢£¥֏؋৳฿៛\u20a0-\u20bf]"
CURRENCY = (
    rf"(?:(?<![a-z])[a-z]{{1,3}}\$|{_SYMBOL}"
    rf"|(?<!{LETTER})(?:{'|'.join(map(re.escape, _in_letters()))})(?!{LETTER}))"
)
"""A pattern for any currency's code or sign, in lower case."""
