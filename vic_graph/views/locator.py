"""Asking the user's own function where to look closer."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PIL import Image

from vic_graph.trace import Region
from vic_graph.user_functions import blaming
from vic_graph.views.original_images import OriginalImages

Locator = Callable[[str, list[Image.Image]], Iterable[Mapping[str, Any]] | None]
"""From what is sought and the images to [{"image": 1, "box": [left, top, right, bottom]}]."""


def locate_by_function(locator: Locator, sought: str, images: OriginalImages) -> list[Region]:
    """The function counts its images from 1, and the result by the conversation's numbers."""
    numbers = dict(enumerate(images.by_number, 1))
    regions = []
    with blaming("locator", locator):
        for place in locator(sought, list(images.by_number.values())) or ():
            left, top, right, bottom = box = [round(float(edge), 4) for edge in place["box"]]
            if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
                raise ValueError(f"A box is left, top, right and bottom from 0 to 1, not {box}.")
            if place["image"] not in numbers:
                raise ValueError(f"image is from 1 to {len(numbers)}, not {place['image']!r}.")
            regions.append(Region(image=numbers[place["image"]], box=box))
    return regions
