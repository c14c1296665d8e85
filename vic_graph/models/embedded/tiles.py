"""The SmolVLM family's images: how each is written into a prompt, and its encoded tiles."""

import hashlib
import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import torch
from cachetools import LRUCache
from PIL import Image
from torch import Tensor

from vic_graph.models.embedded.weights import PromptImage, Weights, open_image

_FEATURE_BYTES = 128 << 20


class Source(NamedTuple):
    """What is encoded in one go: an image at some tiling, or one closer view."""

    key: str
    base64: str
    tiles: int
    is_view: bool = False


class Encoded(NamedTuple):
    placeholder: str
    """What stands for the image in the prompt: a marker for each row of `features`."""
    features: Tensor


def sources_of(image: PromptImage, tiles: int) -> list[Source]:
    """In the prompt's order. A grid of closer views takes the place of the model's own tiling."""
    views = [_source(image.grid[cell], 1, is_view=True) for cell in sorted(image.grid)]
    return [*views, _source(image.base64, 1 if views else tiles)]


def _source(base64: str, tiles: int, *, is_view: bool = False) -> Source:
    digest = hashlib.sha256(base64.encode()).hexdigest()
    return Source(f"{tiles}:{is_view}:{digest}", base64, tiles, is_view)


class TileEncoder:
    """Caches encoded tiles, so that questions on one picture encode it once."""

    def __init__(self, weights: Weights) -> None:
        self._model, self._processor = weights.model, weights.processor
        self._side = self._processor.image_processor.max_image_size["longest_edge"]
        self._cache = LRUCache[str, Encoded](_FEATURE_BYTES, lambda each: each.features.nbytes)
        self.tiles_encoded = 0

    def has(self, source: Source) -> bool:
        return source.key in self._cache

    def encode(self, image: PromptImage, sources: Sequence[Source]) -> Encoded:
        *views, whole = parts = [self._encoded(source) for source in sources]
        if not views:
            return whole
        # As the model's processor writes a split image.
        around, marks = self._processor.fake_image_token, self._processor.image_token
        rows = [
            "".join(f"{around}<row_{r}_col_{c}>{marks * len(whole.features)}" for r, c in cells)
            for _, cells in groupby(sorted(image.grid), lambda cell: cell[0])
        ]
        placeholder = "\n".join([*rows, "", whole.placeholder])
        return Encoded(placeholder, torch.cat([part.features for part in parts]))

    def _encoded(self, source: Source) -> Encoded:
        if source.key not in self._cache:
            inputs = self._processed(source)
            output = self._model.get_image_features(
                inputs["pixel_values"], inputs["pixel_attention_mask"], return_dict=True
            )
            self.tiles_encoded += inputs["pixel_values"].shape[1]
            placeholder = self._processor.tokenizer.decode(inputs["input_ids"][0])
            self._cache[source.key] = Encoded(placeholder, torch.cat(list(output.pooler_output)))
        return self._cache[source.key]

    def _processed(self, source: Source) -> Any:
        image = open_image(source.base64)
        if source.is_view:
            # The processor would first shrink the longer side to fit, and blur the shorter.
            image = image.resize((self._side, self._side), Image.Resampling.LANCZOS)
        return self._processor(
            text=self._processor.image_token,
            images=[image],
            do_image_splitting=source.tiles > 1,
            size={"longest_edge": self._side * math.isqrt(source.tiles)},
            add_special_tokens=False,
            return_tensors="pt",
        ).to(self._model.device)
