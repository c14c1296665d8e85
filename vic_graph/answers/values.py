"""Reading an amount or a date, in the many ways that people and models write one."""

import re
import unicodedata
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Literal

DateOrder = Literal["day", "month", "year"]

_FIGURES = re.compile(
    r"(?:\d{1,3}(?:[ '’]\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:[.,]\d+)*(?:e[-+]?\d{1,2}\b)?"
)
_CURRENCY = r"(?:[a-z]{0,3}[$€£¥₹₩₽₺₫฿]|\b(?:rm|rs|rp|kr|usd|eur|gbp|chf|myr|sgd|inr|cny|jpy))\.?"
_MINUS = re.compile(rf"(?:(?<![\w-])-(?:{_CURRENCY} ?)?|{_CURRENCY} ?-)$")
_OPENING_BRACKET = re.compile(rf"(?:{_CURRENCY} ?)?\((?:{_CURRENCY} ?)?")
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_UNITS.split())}
_WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_WORD = rf"(?:{'|'.join([*_WORDS, *_SCALES])})\b"
_SPELLED = re.compile(rf"\b{_WORD}(?:[ -](?:and )?{_WORD})*")
_SCALE = re.compile(rf" ?({'|'.join(_SCALES)})\b")
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "bn": 10**9}
_SHORT_SCALE = re.compile(rf"(?:{'|'.join(_SHORT_SCALES)})\b")

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {name[:n]: m for m, name in enumerate(_MONTH_NAMES.split(), 1) for n in (3, 4, 9)}
_MONTH = rf"(?<![a-z])(?P<m>{'|'.join(_MONTHS)})(?![a-z])"
_DAY = r"(?P<d>\d{1,2})(?!\d)(?:st|nd|rd|th)?"
_YEAR = r"'?(?P<y>\d{4}|\d{2})(?!\d|:\d)"
_GAP = "[ ,./-]{0,3}"
_DATES = [
    re.compile(rf"(?<!\d)(?<!\d[.:])(?:{pattern})")
    for pattern in (
        rf"(?P<y>\d{{4}}) ?(?P<mark>[-/.]) ?(?P<m>\d{{1,2}}) ?(?P=mark) ?{_DAY}",
        rf"(?P<y>\d{{4}}) ?[年년] ?(?P<m>\d{{1,2}}) ?[月월] ?{_DAY}",
        rf"(?P<a>\d{{1,2}}) ?(?P<mark>[-/.]) ?(?P<b>\d{{1,2}}) ?(?P=mark) ?{_YEAR}",
        rf"(?P<y>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}",
        rf"{_DAY}(?: of)?{_GAP}{_MONTH}{_GAP}{_YEAR}",
        rf"{_MONTH}{_GAP}(?:the )?{_DAY}{_GAP}{_YEAR}",
        r"(?P<a>\d{1,2}) (?P<b>\d{1,2}) (?P<y>(?:19|20)\d\d)(?!\d)",
        r"(?P<y>(?:19|20)\d\d) ?(?P<m>\d\d) ?(?P<d>\d\d)(?!\d)",
        r"(?P<a>\d\d)(?P<b>\d\d)(?P<y>(?:19|20)\d\d)(?!\d)",
    )
]


def read_amount(text: str) -> Decimal | None:
    """The one number in the text, in figures or English words. None if it has none, or several.

    A lone comma before three digits groups thousands, and a lone point is a decimal point.
    """
    text = _plain(text)
    found = list(_FIGURES.finditer(text))
    # In "9.90 with 6% tax" the percentage is an aside.
    found = [f for f in found if not text.startswith(("%", " %"), f.end())] or found
    amounts = {_in_figures(f) for f in found} or {_in_words(w) for w in _SPELLED.findall(text)}
    return amounts.pop() if len(amounts) == 1 else None


def read_dates(text: str, first: DateOrder = "day") -> list[date]:
    """The possible readings of the one date in the text, likeliest first.

    Figures such as 03/04/18 are read with `first` leading, then day, month and year first.
    Empty if the text has no whole date, or has different ones.
    """
    text = _plain(text)
    dates: list[list[date]] = []
    for pattern in _DATES:
        dates += filter(None, (_readings(found, first) for found in pattern.finditer(text)))
        text = pattern.sub(lambda found: "|" if _readings(found, first) else found[0], text)
    shared = set.intersection(*map(set, dates)) if dates else set()
    return [reading for reading in dates[0] if reading in shared] if shared else []


def _plain(text: str) -> str:
    # NFKC would turn "½" and "²" into digits of the number before them.
    text = unicodedata.normalize("NFKC", re.sub("[²³]", "", text).replace("½", ".5"))
    return " ".join(re.sub("[−–]", "-", text).lower().split())


def _in_figures(found: re.Match[str]) -> Decimal | None:
    figures, _, exponent = re.sub("[ '’]", "", found[0]).partition("e")
    marks = re.findall("[.,]", figures)
    whole, fraction = figures, ""
    if marks and marks.count(marks[-1]) == 1 and not re.fullmatch(r"[1-9]\d{0,2},\d{3}", figures):
        whole, _, fraction = figures.rpartition(marks[-1])
    # Groups of two are the Indian way: 1,23,456.
    if not re.fullmatch(r"\d*|\d{1,3}(?:,\d{2,3})*,\d{3}|\d{1,3}(?:\.\d{3})+", whole):
        return None
    amount = Decimal(f"{re.sub('[.,]', '', whole)}.{fraction}e{exponent or 0}")
    text, start, end = found.string, found.start(), found.end()
    before = text[max(0, start - 8) : start]
    if short := _SHORT_SCALE.match(text, end):
        # Without a currency, "5k" may be kelvin and "5m" is metres.
        if re.search(rf"{_CURRENCY} ?$", before):
            amount *= _SHORT_SCALES[short[0]]
        elif short[0] != "m":
            return None
    elif scale := _SCALE.match(text, end):
        amount *= _SCALES[scale[1]]
    in_accounting_brackets = text[end : end + 3] in (")", ").") and _OPENING_BRACKET.fullmatch(
        text, 0, start
    )
    negative = _MINUS.search(before) or in_accounting_brackets
    return amount.copy_negate() if negative else amount


def _in_words(words: str) -> Decimal | None:
    total = group = 0
    for word in re.findall(_WORD, words):
        if word == "hundred" and group < 100:
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        elif group % 100 == 0 or (group % 100 >= 20 and group % 10 == 0 and _WORDS[word] < 10):
            group += _WORDS[word]
        else:
            return None
    return Decimal(total + group)


def _readings(found: re.Match[str], first: DateOrder) -> list[date]:
    parts = found.groupdict()
    year = parts["y"]
    if "a" in parts:
        a, b = parts["a"], parts["b"]
        by_first = {"day": (year, b, a), "month": (year, a, b)}
        if len(year) == len(a) == 2:
            by_first["year"] = (a, b, year)
        orders = [by_first[name] for name in sorted(by_first, key=lambda name: name != first)]
    else:
        orders = [(year, parts["m"], parts["d"])]
    readings = []
    for y, m, d in orders:
        month = int(m) if m.isdigit() else _MONTHS[m]
        century = 0 if len(y) == 4 else 2000 if int(y) < 69 else 1900  # as in strptime
        with suppress(ValueError):
            readings.append(date(century + int(y), month, int(d)))
    return list(dict.fromkeys(readings))
