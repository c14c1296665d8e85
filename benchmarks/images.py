"""CPU time to make an image ready, and to cut its closer views, against Pillow's own."""

import io
import math
import random
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

from PIL import ExifTags, Image

from benchmarks.support import ratio
from vic_graph.conversation.turn import TurnOptions, read_turn
from vic_graph.images import prepare_images
from vic_graph.models.profiles import profile_for
from vic_graph.views.cropping import Cropper, RecentViews, View, sent_size

MAX_SIDE = 2048
ROUNDS = 7


def photo(size: tuple[int, int], format: str, orientation: int = 1) -> bytes:
    """Smoothed noise, which compresses about as a photo does."""
    coarse = (size[0] // 8, size[1] // 8)
    noise = Image.frombytes("RGB", coarse, random.Random(0).randbytes(coarse[0] * coarse[1] * 3))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    file = io.BytesIO()
    options = {"exif": exif, "quality": 90} if format == "JPEG" else {}
    noise.resize(size).save(file, format, **options)
    return file.getvalue()


def with_pillow(data: bytes) -> None:
    image = Image.open(io.BytesIO(data))
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    image.save(io.BytesIO(), image.format)


def with_vic(data: bytes) -> None:
    prepare_images([data], max_side=MAX_SIDE, trust_inputs=False)


def cut_views(turn: dict[str, Any], model: str) -> list[View]:
    """What a closer look does with no box to go by: lay out a grid, then fetch its views."""
    cropper = Cropper(
        pictures=turn["pictures"],
        originals=turn["originals"],
        profile=profile_for("openai", model),
        max_views=6,
        max_side=math.inf,
        recent=RecentViews(),
    )
    return cropper.cut(cropper.lay_out(1, cropper.most))


def crop_with_pillow(data: bytes, views: list[View], *, scaled: bool) -> None:
    """It is handed the boxes. If `scaled`, its files have the views' sizes too."""
    image = Image.open(io.BytesIO(data))
    for view in views:
        edges = zip(view.region["box"], image.size * 2, strict=True)
        left, top, right, bottom = (edge * side for edge, side in edges)
        crop = image.crop((left, top, right, bottom))
        crop = crop.resize(sent_size(view.block)) if scaled else crop
        crop.save(io.BytesIO(), "JPEG", quality=90)


def cpu_ms(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000


def compare(name: str, vic: Callable[[], object], pillow: Callable[[], object]) -> None:
    ours, baseline = zip(*[(cpu_ms(vic), cpu_ms(pillow)) for _ in range(ROUNDS)], strict=True)
    times = f"{median(ours):7.2f} ms  Pillow {median(baseline):7.2f} ms"
    print(f"{name:45} {times}  {ratio(ours, baseline):.2f}x")


def main() -> None:
    cases = {
        "12 MP JPEG": photo((4032, 3024), "JPEG"),
        "12 MP JPEG, turned by EXIF": photo((4032, 3024), "JPEG", orientation=6),
        "1024 px JPEG, already fine": photo((1024, 768), "JPEG"),
        "224 px PNG, already fine": photo((224, 224), "PNG"),
    }
    for name, data in cases.items():
        compare(name, partial(with_vic, data), partial(with_pillow, data))

    data = cases["12 MP JPEG"]
    options = TurnOptions(trust_inputs=False, max_side=MAX_SIDE, keep_originals=True)
    turn = read_turn({"question": "What is it?", "images": [data]}, options)
    for model in ("gpt-5.4-mini", "gpt-4o", "SmolVLM-500M"):
        views = cut_views(turn, model)
        for scaled in (False, True):
            name = f"{len(views)} views for {model}, Pillow {'' if scaled else 'not '}scaling"
            pillow = partial(crop_with_pillow, data, views, scaled=scaled)
            compare(name, partial(cut_views, turn, model), pillow)


if __name__ == "__main__":
    main()
