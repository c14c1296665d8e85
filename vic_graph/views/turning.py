"""Turning a page that was scanned sideways or upside down, and the boxes on it."""

from collections.abc import Sequence
from typing import TypeVar, cast

from vic_graph.images.blocks import ImageBlock, Picture, to_block
from vic_graph.images.convert import encode
from vic_graph.images.formats import mime_type
from vic_graph.images.limits import DECODING
from vic_graph.images.originals import open_picture

Block = TypeVar("Block", bound=ImageBlock)


def turn_box(box: Sequence[float], degrees: int) -> list[float]:
    """Where a box is once its picture is turned anticlockwise by a multiple of 90 degrees."""
    left, top, right, bottom = box
    for _ in range(degrees // 90 % 4):
        left, top, right, bottom = top, 1 - right, bottom, 1 - left
    return [round(edge, 4) for edge in (left, top, right, bottom)]


def turn_block(block: Block, degrees: int) -> Block:
    with DECODING:
        image = open_picture(block).rotate(degrees, expand=True)
        data = encode(image, lossy=block["mime_type"] == "image/jpeg")
    return cast(Block, {**block, **to_block(data, mime_type(data))})


def turn_pieces(pieces: Sequence[Picture], degrees: int) -> list[Picture]:
    """One picture, or the pieces of a long one in their new order."""
    ordered = sorted(pieces, key=lambda piece: turn_box(piece.get("box", (0, 0, 1, 1)), degrees))
    return [turn_block(piece, degrees) for piece in ordered]
