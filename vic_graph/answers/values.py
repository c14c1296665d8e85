"""Reading an amount, a date or a time, in the many ways that people and models write one."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from functools import lru_cache
from typing import Generic, Literal, NamedTuple, TypeVar

DateOrder = Literal["day", "month", "year"]
T = TypeVar("T")

FIGURES = r"(?:\d{1,3}(?:[ '’]\d{3})+(?!\d)|\d+|(?<![\w.,)])(?=[.,]\d))(?:[.,]\d+)*"
CURRENCY = (
    r"(?:(?<![a-z])[a-z]{1,3}\$|[$¢£¥฿\u20a0-\u20bf]|(?<![a-z])(?:rm|rs|rp|kr|usd|eur|gbp|chf|myr"
    r"|sgd|inr|cny|jpy|idr|vnd|cad|aud|nzd|hkd|sek|nok|dkk|pln|czk|brl|mxn|zar|aed|krw)(?![a-z]))"
)
_AMOUNT = re.compile(rf"{FIGURES}(?:e[-+]?\d{{1,2}}\b)?")
_LEADING = rf"(?:{CURRENCY}\.? ?)"
_TRAILING = rf"(?: ?{CURRENCY})"
_MINUS = re.compile(rf"(?:(?<![\w-])-{_LEADING}?|{_LEADING}-|\b(?:minus|negative) {_LEADING}?)$")
_TRAILING_MINUS = re.compile(rf"{_TRAILING}?(?:-(?![\w-]| \d)| -$)")
_CREDIT_OR_DEBIT = re.compile(rf"{_TRAILING}? ?(cr|dr)\b")
_OPENING_BRACKET = re.compile(rf"{_LEADING}?\( ?{_LEADING}?$")
_CLOSING_BRACKET = re.compile(rf"{_TRAILING}? ?\){_TRAILING}?\.?")
_POINT_GROUPS_THOUSANDS = re.compile(r"(?:\b(?:rp|idr|vnd|kr)|[₫€])\.? ?\||\| ?(?:[₫€]|vnd|kr)")
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: n for n, word in enumerate(_UNITS.split())}
NUMBER_WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9}
_SCALES |= {"trillion": 12}
_WORD = rf"(?:{'|'.join([*NUMBER_WORDS, *_SCALES])})\b"
_SPELLED = re.compile(rf"\b(?:minus |negative )?{_WORD}(?:[ -](?:and )?{_WORD})*")
_SCALE = re.compile(rf" ?({'|'.join(_SCALES)})\b")
_SHORT_SCALES = {"k": 3, "m": 6, "bn": 9}
_SHORT_SCALE = re.compile(rf"(?:{'|'.join(_SHORT_SCALES)})\b")

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
    "januar februar marz april mai juni juli august september oktober november dezember",
    "janner februar maerz april maj juni juli augusti september oktober november desember",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "stycznia lutego marca kwietnia maja czerwca lipca sierpnia wrzesnia pazdziernika listopada "
    "grudnia",
)
_MONTHS = {
    name[:length]: month
    for names in _MONTH_NAMES
    for month, name in enumerate(names.split(), 1)
    for length in (3, 4, None)
    if name[:length] != "jui"  # juin or juillet
} | {"mrt": 3, "mrz": 3, "marts": 3}
_MONTH = rf"(?<![a-z])(?P<m>{'|'.join(_MONTHS)})(?![a-z])"
_DAY = r"(?P<d>\d{1,2})(?!\d)(?:st|nd|rd|th|er|o\b|°)?"
_YEAR = r"'?(?P<y>\d{4}|\d{2})(?!\d|:\d)"
_GAP = "[ ,./-]{0,3}"
_DATES = [
    re.compile(rf"(?<!\d)(?<!\d[.:])(?:{pattern})")
    for pattern in (
        rf"(?P<y>\d{{4}}) ?(?P<mark>[-/.]) ?(?P<m>\d{{1,2}}) ?(?P=mark) ?{_DAY}",
        rf"(?P<y>\d{{4}}) ?[年년] ?(?P<m>\d{{1,2}}) ?[月월] ?{_DAY}",
        rf"(?P<a>\d{{1,2}}) ?(?P<mark>[-/.]) ?(?P<b>\d{{1,2}}) ?(?P=mark) ?{_YEAR}",
        rf"(?P<y>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}",
        rf"{_DAY}(?: of| de)?{_GAP}{_MONTH}(?: del?)?{_GAP}{_YEAR}",
        rf"{_MONTH}{_GAP}(?:the )?{_DAY}{_GAP}{_YEAR}",
        r"(?P<a>\d{1,2}) (?P<b>\d{1,2}) (?P<y>(?:19|20)\d\d)(?!\d)",
        r"(?P<y>(?:19|20)\d\d) ?(?P<m>\d\d) ?(?P<d>\d\d)(?!\d)",
        r"(?P<a>\d\d)(?P<b>\d\d)(?P<y>(?:19|20)\d\d)(?!\d)",
    )
]
_TIME = re.compile(
    r"(?<![\d:])(\d\d?)(?::(\d\d)(?::(\d\d)(?:\.\d+)?)?|(?= ?[ap]\.?m\b))"
    r"(?: ?([ap])\.?m\b)?(z\b|[+-]\d\d:\d\d)?"
)


class Found(NamedTuple, Generic[T]):
    """A value in a text, and what it may mean, likeliest first."""

    start: int
    end: int
    readings: tuple[T, ...]


def find_amounts(line: str) -> list[Found[Decimal]]:
    """Every number in figures. "2 100.00" is found as one and as two, and "2 100,00" as one."""
    text, amounts = _plain(line), []
    for whole in _AMOUNT.finditer(text):
        parts = re.finditer("[^ ]+", line[whole.start() : whole.end()])
        spans = [(whole.start() + part.start(), whole.start() + part.end()) for part in parts]
        for span in dict.fromkeys([whole.span(), *([] if "," in whole[0] else spans)]):
            amounts.append(Found(*span, _in_figures(text, *span)))
    return [amount for amount in amounts if amount.readings]


def find_dates(line: str, first: DateOrder | None = None) -> list[Found[date]]:
    """Every whole date.

    Figures such as 03/04/18 are read with `first` leading, then day, month and year first.
    Without `first`, a date with dots is day first only.
    """
    dates = []

    def take(found: re.Match[str]) -> str:
        if readings := _readings(found, first):
            dates.append(Found(*found.span(), readings))
        return "|" * len(found[0]) if readings else found[0]

    text = _plain(line)
    for pattern in _DATES:
        text = pattern.sub(take, text)
    return sorted(dates)


def read_amounts(text: str) -> list[Decimal]:
    """The possible readings of the one number in the text, in figures or English words.

    Likeliest first. Empty if the text has no number, or has different ones.
    """
    text = _plain(" ".join(text.replace("½", ".5").split()))
    found = list(_AMOUNT.finditer(text))
    # In "9.90 with 6% tax" the percentage is an aside.
    found = [f for f in found if not text.startswith(("%", " %"), f.end())] or found
    in_figures = [_in_figures(text, *each.span()) for each in found]
    return _shared(in_figures or [_in_words(each) for each in _SPELLED.finditer(text)])


def read_amount(text: str) -> Decimal | None:
    """The likeliest reading of the one number in the text."""
    return next(iter(read_amounts(text)), None)


def read_dates(text: str, first: DateOrder | None = None) -> list[date]:
    """The possible readings of the one date in the text, likeliest first.

    Empty if the text has no whole date, or has different ones.
    """
    return _shared([found.readings for found in find_dates(" ".join(text.split()), first)])


def likely_dates(text: str) -> list[date]:
    """One date, or two if its day and month could be swapped."""
    dates = read_dates(text)
    return [each for each in dates[:2] if each == dates[0] or each.day == dates[0].month]


def read_time(text: str) -> str | None:
    """The one time of day in the text, as HH:MM:SS with any time zone."""
    with suppress(ValueError):
        [(hour, minute, second, half, zone)] = _TIME.findall(text.lower())
        hour = int(hour) % 12 + 12 * (half == "p") if half and int(hour) <= 12 else int(hour)
        return time(hour, int(minute or 0), int(second or 0)).isoformat() + str(zone).upper()
    return None


def with_digits(text: str) -> str:
    """Lower-case text with each number in English words put in digits."""
    return _SPELLED.sub(lambda words: str(next(iter(_in_words(words)), words[0])), text)


def _shared(values: list[tuple[T, ...]]) -> list[T]:
    return [one for one in values[0] if all(one in other for other in values)] if values else []


def _plain(text: str) -> str:
    """In lower case and without accents, and as long as it was, so that spans hold."""
    return "".join(map(_plain_character, text))


@lru_cache(maxsize=4096)
def _plain_character(character: str) -> str:
    if character.isspace() or character in "²³":
        return " "
    plain = "-" if character in "−–" else unicodedata.normalize("NFKD", character).lower()
    letters = [each for each in plain if not unicodedata.combining(each)]
    return letters[0] if len(letters) == 1 else character


def _in_figures(text: str, start: int, end: int) -> tuple[Decimal, ...]:
    before, after = text[max(0, start - 16) : start], text[end : end + 16]
    figures, _, exponent = re.sub("[ '’]", "", text[start:end]).partition("e")
    power = int(exponent or 0)
    if short := _SHORT_SCALE.match(after):
        # Without a currency, "5k" may be kelvin and "5m" is metres.
        if re.search(rf"{_LEADING}$", before):
            power += _SHORT_SCALES[short[0]]
        elif short[0] != "m":
            return ()
    elif scale := _SCALE.match(after):
        power += _SCALES[scale[1]]
    elif re.match(" ?[¼¾⅐-⅞]", after):
        return ()
    sizes = _with_decimal_point(figures, f"{before}|{after}")
    alone = start == len(before) and end + len(after) == len(text)
    signs = _signs(before, figures, after, alone=alone)
    amounts = (Decimal(f"{sign}{size}e{power}") for sign in signs for size in sizes)
    return tuple(dict.fromkeys(amounts))


def _with_decimal_point(figures: str, around: str) -> list[str]:
    if lone := re.fullmatch(r"([1-9]\d{0,2})([.,])(\d{3})", figures):
        both = [lone[1] + lone[3], f"{lone[1]}.{lone[3]}"]
        return both if lone[2] == "," or _POINT_GROUPS_THOUSANDS.search(around) else both[::-1]
    marks = re.findall("[.,]", figures)
    whole, fraction = figures, ""
    if marks and marks.count(marks[-1]) == 1:
        whole, _, fraction = figures.rpartition(marks[-1])
    # Groups of two are the Indian way: 1,23,456.
    if not re.fullmatch(r"\d*|\d{1,3}(?:,\d{2,3})*,\d{3}|\d{1,3}(?:\.\d{3})+", whole):
        return []
    return [f"{re.sub('[.,]', '', whole)}.{fraction}"]


def _signs(before: str, figures: str, after: str, *, alone: bool) -> str:
    if _MINUS.search(before):
        return "-"
    if _TRAILING_MINUS.match(after):
        return "+-" if figures.isdigit() else "-"  # A code may end in a hyphen.
    if re.search(rf"- {_LEADING}?$", before):
        return "+-"  # A dash, a bullet or a minus.
    if side := _CREDIT_OR_DEBIT.match(after):
        # A credit is negative on a bill, and positive on a bank statement.
        return "-+" if side[1] == "cr" else "+-"
    if _OPENING_BRACKET.search(before) and _CLOSING_BRACKET.match(after):
        # Among words, brackets may be an aside and not an accountant's minus.
        alone = alone and bool(_OPENING_BRACKET.match(before) and _CLOSING_BRACKET.fullmatch(after))
        return "-" if alone else "+-"
    return "+"


def _in_words(words: re.Match[str]) -> tuple[Decimal, ...]:
    total = group = 0
    for word in re.findall(_WORD, words[0]):
        if word == "hundred" and group < 100:
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * 10 ** _SCALES[word], 0
        elif group % 100 == 0 or (
            group % 100 >= 20 and group % 10 == 0 and NUMBER_WORDS[word] < 10
        ):
            group += NUMBER_WORDS[word]
        else:
            return ()
    is_negative = words[0].startswith(("minus", "negative"))
    return (Decimal(-total - group if is_negative else total + group),)


def _readings(found: re.Match[str], first: DateOrder | None) -> tuple[date, ...]:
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
    return tuple(
        dict.fromkeys(readings[:1] if parts.get("mark") == "." and not first else readings)
    )
