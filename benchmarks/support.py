"""What several benchmarks need: images that no cache has seen, ratios, and the memory in use."""

import io
import random
import resource
import sys
from collections.abc import Sequence
from statistics import median

from PIL import Image

MEGABYTE_SIDE = 577
"""Noise does not compress, so a PNG of this side takes 1 MB."""


def noise(seed: int, side: int) -> bytes:
    file = io.BytesIO()
    pixels = random.Random(seed).randbytes(side * side * 3)
    Image.frombytes("RGB", (side, side), pixels).save(file, "PNG", compress_level=1)
    return file.getvalue()


def ratio(times: Sequence[float], baselines: Sequence[float]) -> float:
    """The median of each round's own ratio, since a shared machine's speed drifts."""
    return median(time / baseline for time, baseline in zip(times, baselines, strict=True))


def peak_megabytes() -> float:
    """This process's highest resident memory so far."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
