"""The opening of a call that looks: the pictures, each under its number, then the closer views."""

from collections.abc import Mapping, Sequence
from typing import Any

from vic_graph.images.blocks import Picture, by_number
from vic_graph.views.cropping import View

Block = dict[str, Any]

_SENT_KEYS = ("type", "base64", "mime_type", "extras", "media_resolution")


def picture_blocks(
    pictures: Sequence[Picture],
    views: Sequence[View],
    *,
    among_others: bool,
    as_tiles: bool,
    captions: bool,
    cache_breakpoint: bool,
) -> list[Block]:
    """Views come last and in a fixed order, so that a closer look extends a cached prefix."""
    images = by_number(pictures)
    blocks: list[Block] = []
    for number, pieces in images.items():
        page = pieces[0].get("page", number)
        name = f"Image {number}" + (f" (page {page})" if page != number else "")
        for count, piece in enumerate(pieces, 1):
            if len(pieces) > 1:
                blocks.append(_text(f"{name}, part {count} of {len(pieces)}:"))
            elif among_others or list(images) != [1]:
                blocks.append(_text(f"{name}:"))
            blocks.append(_sent(piece))
    if cache_breakpoint:
        _add_extras(blocks[-1], prompt_cache_breakpoint={"mode": "explicit"})

    for view in views:
        number = view.region["image"]
        block = _sent({**images[number][0], **view.block})
        cell = _grid_cell(view, views) if as_tiles and len(images[number]) == 1 else None
        if cell:
            _add_extras(block, vic_tile=[[*pictures].index(images[number][0]), *cell])
        elif captions or len(images) > 1:
            blocks.append(_text(_caption(view)))
        blocks.append(block)
    if cache_breakpoint and views:
        _add_extras(blocks[-1], prompt_cache_breakpoint={"mode": "explicit"})
    return blocks


def _text(text: str) -> Block:
    return {"type": "text", "text": text}


def _sent(picture: Mapping[str, Any]) -> Block:
    return {key: picture[key] for key in _SENT_KEYS if key in picture}


def _add_extras(block: Block, **extras: object) -> None:
    block["extras"] = {**block.get("extras", {}), **extras}


def _caption(view: View) -> str:
    left, top, right, bottom = (f"{edge:.0%}" for edge in view.region["box"])
    where = f"{left} to {right} across, {top} to {bottom} down"
    return f"Closer view of Image {view.region['image']} ({where}):"


def _grid_cell(view: View, views: Sequence[View]) -> tuple[int, int] | None:
    """The view's row and column, from 1, if its image's views make a whole grid."""
    boxes = [each.region["box"] for each in views if each.region["image"] == view.region["image"]]
    lefts, tops = (sorted({box[edge] for box in boxes}) for edge in (0, 1))
    left, top, *_ = view.region["box"]
    whole = 1 < len(boxes) == len(lefts) * len(tops)
    return (tops.index(top) + 1, lefts.index(left) + 1) if whole else None
