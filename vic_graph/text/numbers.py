"""Reading an amount, in the many ways that people and models write one."""

import re
from decimal import Decimal

from vic_graph.text.currencies import CURRENCY
from vic_graph.text.found import Found, plain, shared_readings

# U+066C and U+066B are Arabic's marks of thousands and of decimals.
FIGURES = r"(?:\d{1,3}(?:[ '’\u066c]\d{3})+(?!\d)|\d+|(?<![\w.,)])(?=[.,]\d))(?:[.,\u066b]\d+)*"
_CURRENCY = re.compile(CURRENCY)
_WITHOUT_GROUPING = str.maketrans("", "", " '’\u066c")
_AMOUNT = re.compile(rf"{FIGURES}(?:e[-+]?\d{{1,2}}\b)?")
# These read the text around a number, in which "$" stands for any currency.
_LEADING = r"(?:\$\.? ?)"
_TRAILING = r"(?: ?\$)"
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
SCALES = {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9}
SCALES |= {"trillion": 12}
_WORD = rf"(?:{'|'.join([*NUMBER_WORDS, *SCALES])})\b"
_SPELLED = re.compile(rf"\b(?:minus |negative )?{_WORD}(?:[ -](?:and )?{_WORD})*")
_SCALE = re.compile(rf" ?({'|'.join(SCALES)})\b")
SHORT_SCALES = {"k": 3, "m": 6, "bn": 9}
_SHORT_SCALE = re.compile(rf"(?:{'|'.join(SHORT_SCALES)})\b")


def find_amounts(line: str) -> list[Found[Decimal]]:
    """Every number in figures. "2 100.00" is found as one and as two, and "2 100,00" as one."""
    text, amounts = plain(line), []
    for whole in _AMOUNT.finditer(text):
        gaps = [at for at in range(*whole.span()) if line[at] == " "]
        spans = zip([whole.start(), *(at + 1 for at in gaps)], [*gaps, whole.end()], strict=True)
        for span in dict.fromkeys([whole.span(), *([] if "," in whole[0] else spans)]):
            amounts.append(Found(*span, _in_figures(text, *span)))
    return [amount for amount in amounts if amount.readings]


def read_amounts(text: str) -> list[Decimal]:
    """The possible readings of the one number in the text, in figures or English words.

    Likeliest first. Empty if the text has no number, or has different ones.
    """
    text = plain(" ".join(text.replace("½", ".5").split()))
    found = list(_AMOUNT.finditer(text))
    # In "9.90 with 6% tax" the percentage is an aside.
    found = [f for f in found if not text.startswith(("%", " %"), f.end())] or found
    in_figures = [_in_figures(text, *each.span()) for each in found]
    return shared_readings(in_figures or [_in_words(each) for each in _SPELLED.finditer(text)])


def read_amount(text: str) -> Decimal | None:
    """The likeliest reading of the one number in the text."""
    return next(iter(read_amounts(text)), None)


def with_digits(text: str) -> str:
    """Lower-case text with each number in English words put in digits."""
    return _SPELLED.sub(lambda words: str(next(iter(_in_words(words)), words[0])), text)


def _in_figures(text: str, start: int, end: int) -> tuple[Decimal, ...]:
    before, after = text[max(0, start - 16) : start], text[end : end + 16]
    around, alone = f"{before}|{after}", start == len(before) and end + len(after) == len(text)
    before, after = _CURRENCY.sub("$", before), _CURRENCY.sub("$", after)
    figures, _, exponent = text[start:end].translate(_WITHOUT_GROUPING).partition("e")
    power = int(exponent or 0)
    if short := _SHORT_SCALE.match(after):
        # Without a currency, "5k" may be kelvin and "5m" is metres.
        if before.rstrip(". ").endswith("$"):
            power += SHORT_SCALES[short[0]]
        elif short[0] != "m":
            return ()
    elif scale := _SCALE.match(after):
        power += SCALES[scale[1]]
    elif after.lstrip().startswith(tuple("¼¾⅓⅔⅛⅜⅝⅞")):
        return ()
    sizes = _with_decimal_point(figures, around)
    signs = _signs(before, figures, after, alone=alone)
    amounts = (Decimal(f"{sign}{size}e{power}") for sign in signs for size in sizes)
    return tuple(dict.fromkeys(amounts))


def _with_decimal_point(figures: str, around: str) -> list[str]:
    if "\u066b" in figures:  # It never groups thousands.
        figures = figures.replace("\u066b", ".")
    elif lone := re.fullmatch(r"([1-9]\d{0,2})([.,])(\d{3})", figures):
        both = [lone[1] + lone[3], f"{lone[1]}.{lone[3]}"]
        return both if lone[2] == "," or _POINT_GROUPS_THOUSANDS.search(around) else both[::-1]
    marks = [mark for mark in figures if mark in ".,"]
    whole, fraction = figures, ""
    if marks and marks.count(marks[-1]) == 1:
        whole, _, fraction = figures.rpartition(marks[-1])
    # Groups of two are the Indian way: 1,23,456.
    if not re.fullmatch(r"\d*|\d{1,3}(?:,\d{2,3})*,\d{3}|\d{1,3}(?:\.\d{3})+", whole):
        return []
    return [f"{''.join(filter(str.isdigit, whole))}.{fraction}"]


def _signs(before: str, figures: str, after: str, *, alone: bool) -> str:
    if _MINUS.search(before):
        return "-"
    if _TRAILING_MINUS.match(after):
        return "+-" if figures.isdigit() else "-"  # A code may end in a hyphen.
    if before.endswith(("- ", "- $", "- $ ")):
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
    for word in words[0].replace("-", " ").split():
        if word in ("minus", "negative", "and"):
            continue
        if word == "hundred" and group < 100:
            group = (group or 1) * 100
        elif word in SCALES:
            total, group = total + (group or 1) * 10 ** SCALES[word], 0
        elif group % 100 == 0 or (
            group % 100 >= 20 and group % 10 == 0 and NUMBER_WORDS[word] < 10
        ):
            group += NUMBER_WORDS[word]
        else:
            return ()
    is_negative = words[0].startswith(("minus", "negative"))
    return (Decimal(-total - group if is_negative else total + group),)
