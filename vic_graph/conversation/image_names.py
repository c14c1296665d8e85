"""How text refers to images: by a file's name, which a planner must not see, or by number."""

import re
from collections.abc import Collection, Iterable

from vic_graph.images.limits import MAX_PAGES

_HIDDEN = "[image]"

# Chinese and Japanese leave no space around a name, so their letters end one.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_WIDE_MARKS = r"\u3000-\u303f\uff00-\uffef“”‘’«»—…"
_LETTER = rf"[^\W{_UNSPACED}]"
_EXTENSION = (
    r"\.(?:a?png|jpe?g|jfif|jp2|jxl|webp|gif|bmp|tiff?|avif|hei[cf]|svg|pdf|ico|psd|dng|dcm)"
    r"(?![a-z0-9])"
)
_IN_URL = rf"""[^\s<>"`()\[\]{_UNSPACED}{_WIDE_MARKS}]"""
_URL_REST = rf"(?:{_IN_URL}|\({_IN_URL}{{0,80}}\))*(?<![.,;:!?'*])"
_QUERY = rf"(?:\?\w+={_URL_REST})?"
_IN_NAME = rf"(?:{_LETTER}|[-.%+~@#&=/\\\u0300-\u036f])"
_STEM = rf"{_IN_NAME}(?:{_IN_NAME}|['’](?=\w)|\(\w{{1,20}}\)|\[\w{{1,20}}\]){{0,255}}"
_COPY = r"(?: \(\d{1,4}\)| (?:- )?copy(?: \d{1,4})?)*"
# Particles and prepositions, which most often stand just before a name.
_UNSPACED_WORD = rf"(?:(?![在看从和与跟把问对据比是及或はをがとでも])[{_UNSPACED}]){{1,30}}"

# These two are slow to compile, and few questions need them, so `re` compiles them on first use.
_QUOTED = "|".join(
    rf"(?<={opening})(?<![a-z0-9]{opening})[^\s{closing}][^\n?？{closing}]{{0,150}}?"
    rf"{_EXTENSION}(?=[.,]?{closing})"
    for opening, closing in ('""', "''", "``", "“”", "‘’", "«»", "„“", "「」", "『』", "《》")
)
_UNQUOTED = "|".join(
    [
        rf"data:[a-z]{{1,20}}/[\w.+-]{{1,60}}[;,]{_URL_REST}",
        # A URL, whose file may be named in any script.
        rf"""(?:[a-z][a-z0-9+]{{1,15}}://|www\.(?=[\w.-]{{1,255}}/))"""
        rf"""(?:[^\s<>"{_WIDE_MARKS}]{{0,255}}?{_EXTENSION})?{_URL_REST}""",
        # A path from a root, whose folders and file may have spaces.
        rf"(?<![a-z0-9/.])(?:[a-z]:[\\/]|\\\\|~/|\.\.?/|/[\w.-]{{1,60}}/)"
        rf"""(?:[^\s,;?!"{_WIDE_MARKS}]{{0,255}} ){{0,5}}?"""
        rf"""[^\s,;?!"{_WIDE_MARKS}]{{0,255}}?{_EXTENSION}""",
        rf"(?<!\S)(?:[a-z]:\\|~/|/[a-z][\w.-]{{0,60}}/){_URL_REST}",
        rf"(?:screen ?shot|whatsapp image) [\d-]{{10}} at [\d.]{{7,8}}(?:\s[ap]m)?"
        rf"{_COPY}{_EXTENSION}",
        rf"(?:{_UNSPACED_WORD}(?![a-z])(?:{_STEM})?|(?<!{_IN_NAME})(?<!\w['’]){_STEM})"
        rf"{_COPY}{_EXTENSION}{_QUERY}",
    ]
)
_MAY_HOLD_A_NAME = re.compile(rf"[/\\]|{_EXTENSION}", re.IGNORECASE)

_IMAGE = r"(?:(?<![a-z])(?:image|img|photo|picture|screenshot)s?|图片|图像|图|圖片|圖|画像|이미지)"
_NUMBER = r"(?:#|no\. ?|number )?\d{1,6}(?!\d)"
_THROUGH = r"(?:[-–—~至到]|to|through)"
_MENTION = re.compile(
    rf"{_IMAGE}[ \u00a0_:*(\[]{{0,3}}({_NUMBER}(?: ?(?:{_THROUGH}|, and|, or|[,&/、，和与]|and|or|"
    rf"vs\.?|versus|with) ?(?:{_IMAGE} ?)?{_NUMBER})*)",
    re.IGNORECASE,
)
_PAGE_MENTION = re.compile(
    rf"(?<![a-z])(?:pages?|pp?\.|seiten?|p[aá]gin[ae]s?) ?(?P<numbers>{_NUMBER}"
    rf"(?: ?(?:{_THROUGH}|, and|,|&|and) ?{_NUMBER})*)"
    r"|(?<![a-z])(?P<end>first|last|final) page|(?<!\d)(?P<unspaced>\d{1,6}) ?(?:页|頁|ページ)",
    re.IGNORECASE,
)
_RANGE = re.compile(rf"(\d+)(?: ?{_THROUGH} ?(?:#|(images? ))?(\d+))?", re.IGNORECASE)


def without_image_names(text: str) -> str:
    """Hide names such as muller-lyer.png, which would tell a blind planner what to expect."""
    if not _MAY_HOLD_A_NAME.search(text):
        return text
    for pattern in (_QUOTED, _UNQUOTED):
        text = re.sub(pattern, _HIDDEN, text, flags=re.IGNORECASE)
    return text


def pages_named(text: str) -> tuple[list[int], str]:
    """The numbers in "page 7" or "pages 3-5", with -1 for "the last page"; and the other text."""
    named = []
    for mention in _PAGE_MENTION.finditer(text):
        if mention["end"]:
            named.append(1 if mention["end"].lower() == "first" else -1)
        for first, _, last in _RANGE.findall(mention["numbers"] or mention["unspaced"] or ""):
            named += range(int(first), int(last or first) + 1)[:MAX_PAGES]
    return named, _MENTION.sub(" ", _PAGE_MENTION.sub(" ", text))


def images_named(texts: Iterable[str], among: Collection[int]) -> list[int]:
    """The numbers in "Image 2", "images 1 and 3" or "Images 4-6", in order."""
    named: set[int] = set()
    for mention in (found for text in texts for found in _MENTION.finditer(text)):
        for first, is_repeated, last in _RANGE.findall(mention[1]):
            ends = int(first), int(last or first)
            # "Compare Image 1 to Image 4" names two.
            named.update(ends if is_repeated else [n for n in among if min(ends) <= n <= max(ends)])
    return sorted(named.intersection(among))
