"""A turn's images at full resolution, for the user's own functions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from PIL import Image

from vic_graph.images.blocks import Picture, by_number
from vic_graph.images.limits import DECODING
from vic_graph.images.originals import open_original


@dataclass(frozen=True)
class OriginalImages:
    pictures: Sequence[Picture]
    originals: Mapping[str, Any]

    @cached_property
    def by_number(self) -> dict[int, Image.Image]:
        """Upright and in RGB. They are decoded on first use, which blocks."""
        with DECODING:
            return {
                number: open_original(pieces, self.originals).convert("RGB")
                for number, pieces in by_number(self.pictures).items()
            }
