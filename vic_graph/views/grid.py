"""Where to look closer when nobody points: a grid over the part of the picture that has detail."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from PIL import Image, ImageChops, ImageFilter

from vic_graph.images.blocks import Picture, by_number

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, from 0 to 1."""
Sees = Callable[[int, int], float]
"""How many of the pixels of a crop of this width and height a model makes out."""
_Span = tuple[float, float]

_SURVEY_SIDE = 768
_EDGE_CONTRAST = 6
_STRAY_DETAIL = 0.003
"""The share of detail at each margin that may be left out, such as dust on a scan."""
_MARGIN = 0.02
_CUT_LEEWAY = 0.12
_ENOUGH_SEEN = 0.75
_SAME_AS_WHOLE = 0.67
# Lines of text lose more to a view that is too wide than to one that is too tall.
_BEST_ASPECT = 0.8


def grid_over(
    image: Image.Image, sees: Sees, most: int, overlap: float, wanted_scale: float = 0
) -> list[Box]:
    """At most `most` boxes in reading order, or none if that few would show nothing new.

    Where it can, the model sees every box at `wanted_scale` of its size or more.
    """
    detail = _detail(image)
    left, right = _extent(_profile(detail, across=True))
    top, bottom = _extent(_profile(detail, across=False))
    content = detail.crop((left, top, right, bottom))
    scale = image.width / detail.width
    is_whole = content.width * content.height > _SAME_AS_WHOLE * detail.width * detail.height
    grids = [
        (rows, columns)
        for rows in range(1, min(most, content.height) + 1)
        for columns in range(1, min(most // rows, content.width) + 1)
        if rows * columns > is_whole
    ]
    if not grids:
        return []

    by_column, by_row = _profile(content, across=True), _profile(content, across=False)

    def spans(rows: int, columns: int) -> tuple[list[_Span], list[_Span]]:
        across = _spans(by_column, columns, overlap, left, detail.width)
        return across, _spans(by_row, rows, overlap, top, detail.height)

    def shortfall(grid: tuple[int, int]) -> float:
        if not wanted_scale:
            return 0
        width, height = (
            math.ceil(side * max(end - start for start, end in parts))
            for side, parts in zip(image.size, spans(*grid), strict=True)
        )
        return max(0, wanted_scale - math.sqrt(sees(width, height) / (width * height)))

    def cost(grid: tuple[int, int]) -> tuple[bool, float]:
        width = math.ceil(content.width * scale / grid[1])
        height = math.ceil(content.height * scale / grid[0])
        seen = sees(width, height) / (width * height)
        distortion = math.exp(abs(math.log(width / height / _BEST_ASPECT)))
        if seen >= _ENOUGH_SEEN:
            return False, grid[0] * grid[1] * max(width / height, height / width) ** 0.75
        return True, distortion**0.25 / seen

    across, down = spans(*min(grids, key=lambda grid: (shortfall(grid), cost(grid))))
    return [(x0, y0, x1, y1) for y0, y1 in down for x0, x1 in across]


def spread_over_pages(pictures: Sequence[Picture]) -> list[int]:
    """The images' numbers, in the order in which they get views when there are too few for all.

    A document's last page leads, as totals stand there.
    """
    documents: list[list[int]] = []
    before = None
    for number, (picture, *_) in by_number(pictures).items():
        page = picture.get("page")
        if not (page and before and page > before):
            documents.append([])
        documents[-1].append(number)
        before = page
    ranks = {number: rank for pages in documents for rank, number in enumerate(_spread(pages))}
    return sorted(ranks, key=lambda number: (ranks[number], number))


def _spread(pages: list[int]) -> list[int]:
    """Spread the pages evenly over the document."""
    order, rest = [pages[-1]], pages[:-1]
    while rest:
        order.append(max(rest, key=lambda page: (min(abs(page - n) for n in order), page)))
        rest.remove(order[-1])
    return order


def _detail(image: Image.Image) -> Image.Image:
    """A small map that is white where the picture has an edge."""
    grey = image.reduce(max(1, max(image.size) // _SURVEY_SIDE)).convert("L")
    grey.thumbnail((_SURVEY_SIDE, _SURVEY_SIDE))
    edges = ImageChops.difference(grey, grey.filter(ImageFilter.BoxBlur(1)))
    return edges.point(lambda contrast: 255 * (contrast > _EDGE_CONTRAST))


def _profile(detail: Image.Image, *, across: bool) -> list[float]:
    """How much detail each column, or each row, holds."""
    size = (detail.width, 1) if across else (1, detail.height)
    means = detail.convert("F").resize(size, Image.Resampling.BOX)
    return array("f", means.tobytes()).tolist()


def _extent(profile: Sequence[float]) -> tuple[int, int]:
    totals = list(accumulate(profile))
    if not totals[-1]:
        return 0, len(profile)
    start = bisect_left(totals, _STRAY_DETAIL * totals[-1])
    end = bisect_left(totals, (1 - _STRAY_DETAIL) * totals[-1]) + 1
    margin = max(2, round(_MARGIN * (end - start)))
    return max(0, start - margin), min(len(profile), end + margin)


def _spans(
    profile: Sequence[float], count: int, overlap: float, offset: int, whole: int
) -> list[_Span]:
    """Nearly equal parts, cut where there is least detail: between lines of text, not through."""
    step = len(profile) / count

    def cut_near(ideal: float) -> int:
        places = range(round(ideal - _CUT_LEEWAY * step), round(ideal + _CUT_LEEWAY * step) + 1)
        return min(places, key=lambda at: (sum(profile[max(0, at - 1) : at + 2]), abs(at - ideal)))

    cuts = [0, *(cut_near(step * part) for part in range(1, count)), len(profile)]
    extra = overlap * step
    return [
        ((offset + max(0, start - extra)) / whole, (offset + min(cuts[-1], end + extra)) / whole)
        for start, end in pairwise(cuts)
        if end > start
    ]
