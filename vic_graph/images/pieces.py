"""Cutting a long image, such as a whole-page screenshot, into pieces that stay legible."""

import math
from collections.abc import Mapping

Size = tuple[int, int]

# An image is cut only if it is narrower than a phone's screen, and if fitting it into one
# picture would take over a third of its size.
_LONG_SHAPE, _LONG_SIZE = 2.5, 1.5


def pieces_needed(size: Size, max_side: int) -> int:
    if max(size) <= _LONG_SHAPE * min(size) or max(size) <= _LONG_SIZE * max_side:
        return 1
    overlap = _overlap(max_side)
    return math.ceil((_best_length(size, max_side) - overlap) / (max_side - overlap))


def share_pieces(sizes: Mapping[int, Size], max_side: int, most: int) -> dict[int, int]:
    """How many pieces each image gets, when all together may have at most `most`."""
    counts = {number: min(pieces_needed(size, max_side), most) for number, size in sizes.items()}
    while sum(counts.values()) > max(most, len(counts)):
        counts[max(counts, key=counts.__getitem__)] -= 1
    return counts


def length_for(size: Size, max_side: int, count: int) -> int:
    """The long side to scale an image to, so that it fits this many pieces."""
    return min(_best_length(size, max_side), count * max_side - (count - 1) * _overlap(max_side))


def piece_boxes(size: Size, max_side: int, count: int) -> list[tuple[int, int, int, int]]:
    """Equal pieces in reading order. They overlap, so that each line of print is whole in one."""
    width, height = size
    length = max(size)
    side = math.ceil((length + (count - 1) * _overlap(max_side)) / count)
    starts = [round(index * (length - side) / (count - 1)) for index in range(count)]
    if height > width:
        return [(0, start, width, start + side) for start in starts]
    return [(start, 0, start + side, height) for start in starts]


def _best_length(size: Size, max_side: int) -> int:
    return max(size) * min(max_side, *size) // min(size)


def _overlap(max_side: int) -> int:
    return max_side // 16
