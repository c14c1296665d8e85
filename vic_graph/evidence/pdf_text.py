"""A PDF page's own text, as far as it is really drawn.

One rule covers every way of hiding text: a character counts only if drawing it changes the
pixels in its box.
"""

import ctypes
import math
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from statistics import mode
from typing import Any, NamedTuple

from PIL import Image, ImageChops

from vic_graph.evidence import letters
from vic_graph.evidence.letters import UNKNOWN
from vic_graph.evidence.lines import Line, Reading, among_lines, around, on_picture
from vic_graph.images import pdf

Box = Sequence[float]
"""In pixels of the page as it is drawn here."""

_LEAST_CONTRAST = 20
_LEAST_SIZE = 5  # About 2 points on A4.
# A large sheet is drawn larger, or its small print would count as hidden.
_LEAST_PIXELS_A_POINT, _MOST_PIXELS = 1.5, 16_000_000
_MOST_LAYERS = 8
_MOST_GARBLED = 0.1
_EDGE_CONTRAST = 64
_LEAST_SHARE_OF_EDGES = 0.25
# More than a logo has: of edges, or of the page's area if that is not blank.
_PICTURE_EDGES, _PICTURE_AREA, _BLANK_EDGES = 5000, 0.04, 300
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOST_LETTERS = "has letters that its PDF does not name, so the print could not check every value."


class _Character(NamedTuple):
    text: str
    ink: Box
    cell: Box
    """As wide as its advance and as tall as its font."""
    position: int
    follows_space: bool
    turn: int
    """By how many degrees anticlockwise the page must be turned for it to be upright."""
    font: int


class _TextObject(NamedTuple):
    handle: Any
    characters: list[_Character]


def drawn_text(
    data: bytes, index: int, read_picture: Callable[[Image.Image], Reading] | None = None
) -> Reading | None:
    """The lines of one page, counted from 0, in the file's order. A table's cells are apart.

    None where OCR should read the page: its text is garbled, or is a small part of what it
    shows, as on a scan with a stamped number. If it shows a picture besides its text,
    `read_picture` gets the page without that text.
    """
    with pdf.opened(data) as document:
        page = pdf.load_page(document, index)
        with closing(page):
            shown = pdf.draw(page, size := _size_to_draw(*page.get_size()))
            with closing(pdf.flattened(document, index, page)) as flat:
                drawn, picture = _drawn_characters(flat, shown)
    drawn = _with_wrong_letters_unknown([*_without_overprint(drawn)])
    if not drawn or sum(each.text == UNKNOWN for each in drawn) > _MOST_GARBLED * len(drawn):
        return None
    reading = Reading(lines=[], turn=mode(each.turn for each in drawn))
    if is_vertical := _is_vertical_writing(drawn):
        reading["tilt"] = 90
    for run in _runs(drawn, is_vertical):
        if (text := _text_of(run)).strip(f"{UNKNOWN} "):
            box = [e / side for e, side in zip(around(c.cell for c in run), size * 2, strict=True)]
            reading["lines"].append(Line(text=text, box=among_lines(box, reading)))
    words = (word for line in reading["lines"] for word in line["text"].split())
    if any(UNKNOWN in word and any(map(str.isalnum, word)) for word in words):
        reading |= {"is_partial": True, "warnings": [_LOST_LETTERS]}
    if picture and read_picture:
        rest = read_picture(picture)
        for line in rest["lines"]:
            reading["lines"].append(
                line | {"box": among_lines(on_picture(line["box"], rest), reading)}
            )
        if rest.get("is_partial"):
            reading |= {"is_partial": True, "warnings": rest["warnings"]}
    return reading


def _size_to_draw(width: float, height: float) -> tuple[int, int]:
    least = min(_LEAST_PIXELS_A_POINT, math.sqrt(_MOST_PIXELS / (width * height)))
    scale = max(pdf.full_size(width, height)[0] / 2 / width, least)
    return math.ceil(width * scale), math.ceil(height * scale)


def _drawn_characters(page: Any, shown: Image.Image) -> tuple[list[_Character], Image.Image | None]:
    """Each in the file's order. And the page without them, if it still has much fine detail."""
    from pypdfium2 import raw

    objects = _text_objects(page, shown.size)
    layers = _layers(objects, shown.size)
    if not 0 < len(layers) <= _MOST_LAYERS:
        return [], None
    for each in page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=64):
        raw.FPDFPageObj_SetIsActive(each, False)
    background = pdf.draw(page, shown.size)
    other_edges = _count_edges(background)
    if other_edges > (1 - _LEAST_SHARE_OF_EDGES) * _count_edges(shown):
        return [], None

    all_ink = _changed(shown, background)
    drawn = []
    for layer in layers:
        for each in layer:
            raw.FPDFPageObj_SetIsActive(each.handle, True)
        ink = ImageChops.darker(all_ink, _changed(pdf.draw(page, shown.size), background)).tobytes()
        for each in layer:
            raw.FPDFPageObj_SetIsActive(each.handle, False)
            drawn += [c for c in each.characters if _is_inked(c, ink, shown.size)]
    drawn.sort(key=lambda each: each.position)
    most_edges = _BLANK_EDGES if pdf.share_of_images(page) > _PICTURE_AREA else _PICTURE_EDGES
    return drawn, background if other_edges > most_edges else None


def _text_objects(page: Any, size: tuple[int, int]) -> list[_TextObject]:
    """With their characters, less spaces and those too small to see."""
    from pypdfium2 import raw

    to_pixels, rotation = _pixel_mapping(page, size), page.get_rotation()
    left, right, bottom, top = (ctypes.c_double() for _ in range(4))
    loose, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    objects: dict[int, tuple[_TextObject, int, int]] = {}
    follows_space = False
    _remove_replacement_text(page)
    with closing(page.get_textpage()) as text_page:
        text = text_page.raw
        for position in range(text_page.count_chars()):
            letter, handle = _letter(text, position), raw.FPDFText_GetTextObject(text, position)
            if not (letter.strip() and handle):
                follows_space |= letter not in "\r\n"
                continue
            if (key := ctypes.addressof(handle.contents)) not in objects:
                raw.FPDFText_GetMatrix(text, position, matrix)
                scale = raw.FPDFText_GetFontSize(text, position)  # It may be negative.
                angle = math.degrees(math.atan2(scale * matrix.b, scale * matrix.a))
                turn = (rotation - 90 * round(angle / 90)) % 360
                font = ctypes.addressof(raw.FPDFTextObj_GetFont(handle).contents)
                objects[key] = _TextObject(handle, []), turn, font
            owner, turn, font = objects[key]
            raw.FPDFText_GetCharBox(text, position, left, right, bottom, top)
            raw.FPDFText_GetLooseCharBox(text, position, loose)
            ink = to_pixels(left.value, top.value, right.value, bottom.value)
            cell = to_pixels(loose.left, loose.top, loose.right, loose.bottom)
            if _thickness(cell, turn) >= _LEAST_SIZE:
                character = _Character(letter, ink, cell, position, follows_space, turn, font)
                owner.characters.append(character)
            follows_space = False
    return [each for each, *_ in objects.values() if each.characters]


def _remove_replacement_text(page: Any) -> None:
    """PDFium would give a span's /ActualText, which nobody sees, in place of what it draws."""
    from pypdfium2 import raw

    for each in page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=64):
        for index in range(raw.FPDFPageObj_CountMarks(each)):
            raw.FPDFPageObjMark_RemoveParam(
                each, raw.FPDFPageObj_GetMark(each, index), b"ActualText"
            )


def _letter(text: Any, position: int) -> str:
    from pypdfium2 import raw

    code = raw.FPDFText_GetUnicode(text, position)
    if 0xDC00 <= code < 0xE000:  # Outside the basic plane, a character comes in two halves.
        return ""
    if 0xD800 <= code < 0xDC00:
        code = (
            0x10000 + (code - 0xD800) * 0x400 + raw.FPDFText_GetUnicode(text, position + 1) % 0x400
        )
    if code == 0xAD or raw.FPDFText_IsHyphen(text, position) == 1:
        return "-"
    letter = letters.letter_of(min(code, sys.maxunicode))
    is_unnamed = letter.strip() and raw.FPDFText_HasUnicodeMapError(text, position) == 1
    return UNKNOWN if is_unnamed else letter


def _pixel_mapping(page: Any, size: tuple[int, int]) -> Callable[[float, float, float, float], Box]:
    """From two corners in the page's own space, through its CropBox and rotation."""
    left, bottom, right, top = page.get_bbox()
    rotation = page.get_rotation()

    def point(x: float, y: float) -> tuple[float, float]:
        across, down = (x - left) / (right - left), (top - y) / (top - bottom)
        for _ in range(rotation // 90):
            across, down = 1 - down, across
        return across * size[0], down * size[1]

    def box(x0: float, y0: float, x1: float, y1: float) -> Box:
        (x0, y0), (x1, y1) = point(x0, y0), point(x1, y1)
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)

    return box


def _layers(objects: Sequence[_TextObject], size: tuple[int, int]) -> list[list[_TextObject]]:
    """Groups in which none overlaps another, so that hidden text gets no credit for others' ink."""
    layers: list[tuple[list[_TextObject], Image.Image]] = []
    for each in objects:
        area = _pixels(around(character.ink for character in each.characters), size)
        if area is None:
            continue
        free = next((layer for layer in layers if not layer[1].crop(area).getbbox()), None)
        if free is None:
            layers.append(free := ([], Image.new("1", size)))
        free[0].append(each)
        free[1].paste(1, area)
        if len(layers) > _MOST_LAYERS:
            break
    return [members for members, _ in layers]


def _pixels(box: Box, size: tuple[int, int]) -> tuple[int, int, int, int] | None:
    """The pixels that lie wholly in the box, or its middle ones. None if it is off the page."""

    def span(low: float, high: float, side: int) -> tuple[int, int]:
        middle = math.floor((low + high) / 2)
        return max(0, min(math.ceil(low), middle)), min(side, max(math.floor(high), middle + 1))

    (left, right), (top, bottom) = span(box[0], box[2], size[0]), span(box[1], box[3], size[1])
    return (left, top, right, bottom) if left < right and top < bottom else None


def _is_inked(character: _Character, ink: bytes, size: tuple[int, int]) -> bool:
    left, top, right, bottom = character.ink
    # Glyphs are moved to whole pixels, which may take a thin one out of its box.
    across, down = right - left < 3, bottom - top < 3
    area = _pixels((left - across, top - down, right + across, bottom + down), size)
    if area is None:
        return False
    rows = range(area[1] * size[0], area[3] * size[0], size[0])
    return any(ink.find(255, row + area[0], row + area[2]) >= 0 for row in rows)


def _changed(one: Image.Image, other: Image.Image) -> Image.Image:
    return ImageChops.difference(one, other).convert("L").point(_above(_LEAST_CONTRAST))


def _count_edges(image: Image.Image) -> int:
    """Changes of tone from one pixel to the next in both directions, so that rules add none."""
    grey = image.convert("L")
    across = ImageChops.difference(grey, ImageChops.offset(grey, 1, 0))
    both = ImageChops.difference(across, ImageChops.offset(across, 0, 2))
    return sum(both.histogram()[_EDGE_CONTRAST:])


def _above(level: int) -> list[int]:
    return [0] * level + [255] * (256 - level)


def _without_overprint(drawn: Sequence[_Character]) -> Iterator[_Character]:
    """Bold may be the same letters drawn again, a little aside. A ligature's share one cell."""
    kept: dict[tuple[str, int], list[Box]] = defaultdict(list)
    for each in drawn:
        left, top, right, bottom = each.cell
        reach, band = 0.7 * min(right - left, bottom - top), round(top / 8)
        near = (cell for step in (-1, 0, 1) for cell in kept[each.text, band + step])
        if not any(0 < math.dist(cell, each.cell) < reach for cell in near):
            kept[each.text, band].append(each.cell)
            yield each


def _with_wrong_letters_unknown(drawn: Sequence[_Character]) -> list[_Character]:
    heights: dict[int, dict[str, float]] = defaultdict(dict)
    for c in drawn:  # The least, since a heading may draw a small letter as its capital.
        height = _thickness(c.ink, c.turn) / _thickness(c.cell, c.turn)
        heights[c.font][c.text] = min(height, heights[c.font].get(c.text, height))
    garbled = {font for font, own in heights.items() if letters.is_garbled_font(own)}
    misnamed = {
        (c.font, c.text)
        for before, c in pairwise(drawn)
        if letters.is_misnamed_ligature(c.text, before.text) and c.position == before.position + 1
    }
    return [
        c._replace(text=UNKNOWN) if c.font in garbled or (c.font, c.text) in misnamed else c
        for c in drawn
    ]


def _is_vertical_writing(drawn: Sequence[_Character]) -> bool:
    """Whether most characters are Chinese or Japanese, and stand right under the one before."""
    wide = (
        pair for pair in pairwise(drawn) if unicodedata.east_asian_width(pair[1].text[0]) == "W"
    )
    return sum(abs(_gap(a.cell, b.cell, b.turn + 90)) < 0.3 for a, b in wide) > len(drawn) / 2


def _runs(drawn: Sequence[_Character], is_vertical: bool) -> list[list[_Character]]:
    runs = [[drawn[0]]]
    for last, each in pairwise(drawn):
        turns = (each.turn, each.turn + 90) if is_vertical else (each.turn,)
        if (gap := min(_gap(last.cell, each.cell, turn) for turn in turns)) > 1:
            runs.append([each])
        elif last.cell == each.cell and last.text in "اأإآ" and each.text == "ل":
            # PDFium reverses Arabic letter by letter, and so also the two of a lam-alef.
            runs[-1][-1] = runs[-1][-1]._replace(text=each.text + last.text)
        elif gap > 0.15 and each.position > last.position + 1:
            runs[-1].append(each._replace(follows_space=True))
        else:
            runs[-1].append(each)
    return runs


def _text_of(run: Sequence[_Character]) -> str:
    """Digits that are raised or small stay so: $540¹ is not 5401. Two after a price are cents."""
    text, base = run[0].text, run[0]
    for each in run[1:]:
        if each.text.isdecimal() and base.text.isdecimal() and _is_raised(each, base):
            text += _RAISED[int(each.text)]
        else:
            text, base = text + " " * each.follows_space + each.text, each
    if not any(unicodedata.category(letter) == "Sc" for letter in text):
        return text
    return " ".join(map(_with_cents, text.split(" ")))


def _with_cents(word: str) -> str:
    whole = word.rstrip(_RAISED)
    if len(word) - len(whole) != 2 or {".", ","} & set(whole[-3:]):
        return word
    return whole + ("," if "." in whole else ".") + unicodedata.normalize("NFKC", word[-2:])


def _is_raised(each: _Character, base: _Character) -> bool:
    across = slice(each.turn % 180 == 0, None, 2)
    shifts = (abs(a - b) for a, b in zip(each.cell[across], base.cell[across], strict=True))
    return not each.follows_space and max(shifts) > _thickness(base.cell, base.turn) / 4


def _gap(one: Box, other: Box, turn: int) -> float:
    """Between two characters of a line, in line heights. Infinite if they are not in one."""
    along, across = (1, 0) if turn % 180 else (0, 1)

    def apart(axis: int) -> float:
        return max(one[axis], other[axis]) - min(one[axis + 2], other[axis + 2])

    height = max(_LEAST_SIZE, min(_thickness(one, turn), _thickness(other, turn)))
    return apart(along) / height if -apart(across) > height / 2 else math.inf


def _thickness(box: Box, turn: int) -> float:
    return box[2] - box[0] if turn % 180 else box[3] - box[1]
