"""How a provider shrinks an image before its model sees it."""

import math
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class SizeLimit:
    """An image is shrunk, keeping its shape, until it is within all of these."""

    area: float = math.inf
    long_side: float = math.inf
    short_side: float = math.inf
    patch: int = 0
    """If set, the area is counted in whole squares of this side."""

    @classmethod
    def of_patches(cls, count: int, patch: int, long_side: int) -> Self:
        return cls(count * patch * patch, long_side, patch=patch)

    def __call__(self, width: int, height: int) -> float:
        """How many of the image's pixels are left."""
        scale = min(1, self.long_side / max(width, height), self.short_side / min(width, height))
        if self.patch:
            scale = min(scale, self._scale_by_patches(width, height))
        return min(self.area, width * height * scale**2)

    def scale(self, width: int, height: int) -> float:
        return math.sqrt(self(width, height) / (width * height))

    def _scale_by_patches(self, width: int, height: int) -> float:
        count = self.area // self.patch**2
        ideal = math.sqrt(count * width / height)
        return self.patch * max(
            min(columns / width, max(1, count // columns) / height)
            for columns in (max(1, math.floor(ideal)), math.ceil(ideal))
        )
