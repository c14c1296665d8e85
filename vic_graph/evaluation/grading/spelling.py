"""A reply as plain text: no reasoning block, colour codes, Markdown, LaTeX or odd characters."""

import re
import unicodedata

from vic_graph.models.markup import without_markup

_LONGEST_END = 10_000
_INVISIBLE = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]|[\u200b-\u200f\u2060\ufeff]")
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴-⁹]+")
_BOXED = re.compile(r"\\(?:boxed|fbox) ?\{((?:[^{}]|\{[^{}]{0,80}\}){1,200})\}")
_RESPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"(?i)<(?:final[_ ])?answer>", "\nFinal answer: "),
        (r"(?i)</(?:final[_ ])?answer>|<br ?/?>", "\n"),
        (r"</?(?:b|strong)>", "**"),
        (r"</?(?:i|em|p|code|s)>|(?m:^```\w*$)|~~[^~\n]{1,80}~~", ""),
        (r"\\\\(?=[a-z()\[\]])", r"\\"),  # LaTeX that was escaped for JSON
        *[(r"\\(?:text\w{0,2}|math\w\w)\{([^{}]{0,200})\}", r"\1")] * 2,  # one inside another
        (r"\\sqrt ?(?:\{([\d.]{1,20})\})?", r"√\1"),
        (r"(?<=\d)(?:\\[,;:! ]|~)*(?=\\[dt]?frac)", " "),
        (r"(\\[dt]?frac\{)([\d.]{1,20}\}\{)-", r"\1-\2"),
        (r"\\[dt]?frac(?:\{([^{}]{1,40})\}\{([^{}]{1,40})\}|(\d)(\d))", r"\1\3/\2\4"),
        (r"\^\{?\\circ\}?", "°"),
        (r"\\pi\b", "π"),
        (r"\\approx", "≈"),
        (r"\\(?:times|cdot)", "×"),
        (r"\\div", "÷"),
        (r"\{([,.])\}", r"\1"),
        (r"\\[()\[\],;! ]|\\(?=[%$])|\$|\\left|\\right\b|\\displaystyle", ""),
        # Two boxes that are offered together are one answer, which no rule will read.
        (r"\},? {0,3}(or|and) {0,3}\\boxed\{", r" \1 "),
    )
]
_EMPHASIS = re.compile(r"\*\*+|(?<![\d) ])\*|\*(?![\d( ])|`+|(?<!\w)_+|(?<!_)_++(?!\w)")
_LOOSE_SPACE = re.compile(r" (?=[.,](?: |$)|\))|(?<=\() ")
_CHARACTERS = str.maketrans("−–‘’“”⁄。【】", "--''\"\"/.[]")


def visible(reply: str) -> str:
    text = _INVISIBLE.sub("", reply)
    return without_markup(text)


def plain(text: str) -> str:
    text = _EMPHASIS.sub("", _BOXED.sub(r"\nFinal answer: \1\n", _respelled(text)))
    lines = (_LOOSE_SPACE.sub("", " ".join(line.split())) for line in text.splitlines())
    return "\n".join(filter(None, lines))


def bold(text: str) -> list[str]:
    """The spans in bold that stand alone, unlike the "no" of "there is **no** dog"."""
    parts = _respelled(text).split("**")
    spans = zip(parts[1::2], parts[2::2], strict=False)
    return [
        plain(span)
        for span, after in spans
        if not (span.casefold() == "no" and re.match(r" \w", after))
    ]


def _respelled(text: str) -> str:
    if len(text) > 2 * _LONGEST_END:  # A model caught in a loop: its answer is at one end.
        text = f"{text[:_LONGEST_END]}…\n…{text[-_LONGEST_END:]}"
    text = _SUPERSCRIPTS.sub(r"^\g<0>", re.sub("(?<=\\d)(?=[¼-¾⅓-⅞])", " ", text))
    text = unicodedata.normalize("NFKC", text).translate(_CHARACTERS)
    for pattern, spelling in _RESPELLINGS:
        text = pattern.sub(spelling, text)
    return text
