"""A PDF page's own text, as far as it is really drawn.

One rule covers every way of hiding text: a character counts only if drawing it changes the
pixels in its box.
"""

import ctypes
import math
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from statistics import mode
from typing import Any, NamedTuple

from PIL import Image, ImageChops

from vic_graph.evidence.lines import Line, Reading
from vic_graph.images import pdf
from vic_graph.views.turning import turn_box

Box = tuple[float, float, float, float]
"""In pixels of the page at half its full resolution."""

_LEAST_CONTRAST = 20
_LEAST_SIZE = 5  # About 2 points on A4.
_MOST_LAYERS = 8
_UNKNOWN, _MOST_GARBLED = "\ufffd", 0.1
_EDGE_CONTRAST = 64
_LEAST_SHARE_OF_EDGES = 0.25


class _Character(NamedTuple):
    text: str
    ink: Box
    cell: Box
    """As wide as its advance and as tall as its font."""
    position: int
    follows_space: bool


@dataclass
class _TextObject:
    handle: Any
    turn: int
    """By how many degrees anticlockwise the page must be turned for it to be upright."""
    characters: list[_Character] = field(default_factory=list)


def drawn_text(data: bytes, index: int) -> Reading | None:
    """The lines of one page, counted from 0, in the file's order. A table's cells are apart.

    None where OCR should read the page: its text is garbled, or is a small part of what it
    shows, as on a scan with a stamped number.
    """
    with pdf.opened(data) as document:
        page = pdf.load_page(document, index)
        with closing(page):
            width, height = pdf.full_size(*page.get_size())
            size = math.ceil(width / 2), math.ceil(height / 2)
            shown = pdf.draw(page, size)
            with closing(pdf.flattened(document, index, page)) as flat:
                drawn = _drawn_characters(flat, shown)
    if not drawn or sum(each.text == _UNKNOWN for each, _ in drawn) > _MOST_GARBLED * len(drawn):
        return None
    turn = mode(turn for _, turn in drawn)
    lines = [
        Line(text=text, box=turn_box([*map(_share, box, size * 2)], turn))
        for text, box in _lines(drawn)
    ]
    return Reading(lines=lines, turn=turn)


def _drawn_characters(page: Any, shown: Image.Image) -> list[tuple[_Character, int]]:
    """Each in the file's order, with its object's turn."""
    from pypdfium2 import raw

    objects = _text_objects(page, shown.size)
    layers = _layers(objects, shown.size)
    if not 0 < len(layers) <= _MOST_LAYERS:
        return []
    for each in page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=64):
        raw.FPDFPageObj_SetIsActive(each, False)
    background = pdf.draw(page, shown.size)
    all_edges = _count_edges(shown)
    if all_edges - _count_edges(background) < _LEAST_SHARE_OF_EDGES * all_edges:
        return []

    all_ink = _changed(shown, background)
    drawn = []
    for layer in layers:
        for each in layer:
            raw.FPDFPageObj_SetIsActive(each.handle, True)
        ink = ImageChops.darker(all_ink, _changed(pdf.draw(page, shown.size), background)).tobytes()
        for each in layer:
            raw.FPDFPageObj_SetIsActive(each.handle, False)
            drawn += [(c, each.turn) for c in each.characters if _is_inked(c, ink, shown.size)]
    return sorted(drawn, key=lambda pair: pair[0].position)


def _text_objects(page: Any, size: tuple[int, int]) -> list[_TextObject]:
    """With their characters, less spaces and those too small to see."""
    from pypdfium2 import raw

    to_pixels, rotation = _pixel_mapping(page, size), page.get_rotation()
    left, right, bottom, top = (ctypes.c_double() for _ in range(4))
    loose, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    objects: dict[int, _TextObject] = {}
    follows_space = False
    _remove_replacement_text(page)
    with closing(page.get_textpage()) as text_page:
        text = text_page.raw
        for position in range(text_page.count_chars()):
            letter, handle = _letter(text, position), raw.FPDFText_GetTextObject(text, position)
            if letter.isspace() or not handle:
                follows_space |= letter not in "\r\n"
                continue
            if (key := ctypes.addressof(handle.contents)) not in objects:
                raw.FPDFText_GetMatrix(text, position, matrix)
                scale = raw.FPDFText_GetFontSize(text, position)  # It may be negative.
                angle = math.degrees(math.atan2(scale * matrix.b, scale * matrix.a))
                objects[key] = _TextObject(handle, (rotation - 90 * round(angle / 90)) % 360)
            raw.FPDFText_GetCharBox(text, position, left, right, bottom, top)
            raw.FPDFText_GetLooseCharBox(text, position, loose)
            ink = to_pixels(left.value, top.value, right.value, bottom.value)
            cell = to_pixels(loose.left, loose.top, loose.right, loose.bottom)
            if _thickness(cell, objects[key].turn % 180 == 0) >= _LEAST_SIZE:
                objects[key].characters.append(
                    _Character(letter, ink, cell, position, follows_space)
                )
            follows_space = False
    return [each for each in objects.values() if each.characters]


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

    letter = chr(min(raw.FPDFText_GetUnicode(text, position), sys.maxunicode))
    if letter == "\xad" or raw.FPDFText_IsHyphen(text, position) == 1:
        return "-"
    if letter.isspace():
        return letter
    has_no_meaning = unicodedata.category(letter) in ("Cc", "Cn", "Co", "Cs")
    if has_no_meaning or raw.FPDFText_HasUnicodeMapError(text, position) == 1:
        return _UNKNOWN
    is_ligature = "\ufb00" <= letter <= "\ufefc"
    return unicodedata.normalize("NFKC", letter) if is_ligature else letter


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
        left, top, right, bottom = _union([character.ink for character in each.characters])
        area = _pixels((left, top, right, bottom), size)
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


def _lines(drawn: Sequence[tuple[_Character, int]]) -> Iterator[tuple[str, Box]]:
    runs: list[list[_Character]] = []
    texts: list[list[str]] = []
    for character, turn in drawn:
        last = runs[-1][-1] if runs else None
        gap = _gap(last.cell, character.cell, turn % 180 == 0) if last else math.inf
        if last is None or gap > 1:
            runs.append([])
            texts.append([])
        elif character.follows_space or (gap > 0.15 and character.position > last.position + 1):
            texts[-1].append(" ")
        runs[-1].append(character)
        texts[-1].append(character.text)
    for run, parts in zip(runs, texts, strict=True):
        if (text := "".join(parts)).strip(f"{_UNKNOWN} "):
            yield text, _union([character.cell for character in run])


def _gap(one: Box, other: Box, is_level: bool) -> float:
    """Between two characters of a line, in line heights. Infinite if they are not in one."""
    along, across = (0, 1) if is_level else (1, 0)

    def apart(axis: int) -> float:
        return max(one[axis], other[axis]) - min(one[axis + 2], other[axis + 2])

    height = max(_LEAST_SIZE, min(_thickness(one, is_level), _thickness(other, is_level)))
    return apart(along) / height if -apart(across) > height / 2 else math.inf


def _thickness(box: Box, is_level: bool) -> float:
    return box[3] - box[1] if is_level else box[2] - box[0]


def _union(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _share(edge: float, side: int) -> float:
    return round(min(1, max(0, edge / side)), 4)
