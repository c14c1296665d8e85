"""What a call that looks is given under `evidence`: level pages, their text, and views of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from vic_graph.evidence.excerpts import excerpt
from vic_graph.evidence.finding import PageText
from vic_graph.evidence.lines import ImageReading
from vic_graph.images.blocks import by_number
from vic_graph.runtime.requests import Focus, RequestBuilder
from vic_graph.trace import Region
from vic_graph.views.cropping import Cropper, View
from vic_graph.views.pointing import LabelledRegion
from vic_graph.views.turning import turn_block, turn_box


def with_text(
    builder: RequestBuilder,
    readings: Sequence[ImageReading],
    pages: Sequence[PageText],
    sought: str,
    fields: Mapping[str, str],
) -> RequestBuilder:
    """`fields` has the words of each field that is asked for by itself, by its path."""
    style = builder.style
    turned = {reading["image"]: reading["turned"] for reading in readings}
    pictures = [
        piece
        for number, pieces in by_number(builder.pictures).items()
        for piece in turned.get(number) or pieces
    ]
    by_field = {path: Focus(excerpt(pages, text, style)) for path, text in fields.items()}
    printed = excerpt(pages, sought, style)
    return replace(builder, pictures=pictures, printed=printed, by_field=by_field)


def with_regions(
    builder: RequestBuilder,
    regions: Sequence[LabelledRegion],
    cropper: Cropper,
    pages: Sequence[PageText],
) -> RequestBuilder:
    """A builder whose calls show these regions too. This blocks."""
    turns = {page.image: page.turn for page in pages}
    views = {
        (view.region["image"], *view.region["box"]): _turned(view, turns)
        for view in cropper.cut(regions)
    }
    follow_lines = any("fields" in region for region in regions)
    by_field = dict(builder.by_field)
    # A very small model reads best from one view alone, with only that view's text.
    for path in {path for region in regions for path in region.get("fields", ())}:
        own = [region for region in regions if path in region.get("fields", ())]
        if builder.style.view_alone and len(own) == 1:
            printed = excerpt(pages, "", builder.style, within=own[0])
            by_field[path] = Focus(printed, views[own[0]["image"], *own[0]["box"]])
    return replace(builder, views=[*views.values()], by_field=by_field, as_tiles=not follow_lines)


def _turned(view: View, turns: Mapping[int, int]) -> View:
    if not (degrees := turns.get(view.region["image"])):
        return view
    region = Region(image=view.region["image"], box=turn_box(view.region["box"], degrees))
    return View(region, turn_block(view.block, degrees))
