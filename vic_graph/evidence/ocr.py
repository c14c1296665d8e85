"""Reading a picture with RapidOCR, whichever way up it was scanned."""

import importlib.util
import math
import os
from functools import cache
from statistics import median
from typing import Any

from PIL import Image

from vic_graph.errors import MissingExtraError
from vic_graph.evidence.lines import Line, Reading

# Lines are found on a small copy, as that takes time by the pixel, and read from the original.
_FIRST_PIXELS = 800_000
_MOST_PIXELS = 4_000_000
_LEAST_LINE_PIXELS = 12
_LEAST_SCORE = 0.5
# Fewer lines, or lines that run several ways, are signs in a photo and not a page.
_PAGE_LINES = 4
_PAGE_SHARE = 0.7


def read_picture(image: Image.Image) -> Reading:
    if not all(map(importlib.util.find_spec, ("rapidocr", "onnxruntime"))):
        raise MissingExtraError("Reading a picture for evidence", "ocr")
    reading = Reading(lines=[], turn=0)
    for pixels in (_FIRST_PIXELS, _MOST_PIXELS):
        scale = min(1, math.sqrt(pixels / (image.width * image.height)))
        reading = max(_read(image, scale), reading, key=lambda each: len(each["lines"]))
        width, height = image.size[::-1] if reading["turn"] % 180 else image.size
        boxes = [line["box"] for line in reading["lines"]]
        sizes = [min((b[2] - b[0]) * width, (b[3] - b[1]) * height) * scale for b in boxes]
        if scale > 0.8 or (len(sizes) >= _PAGE_LINES and median(sizes) >= _LEAST_LINE_PIXELS):
            break
    return reading


def _read(image: Image.Image, scale: float) -> Reading:
    corners, crops, directions = _find_lines(image, scale)
    if turn := _page_direction(directions):
        image = image.rotate(turn, expand=True)
        corners, crops, directions = _find_lines(image, scale)
    if not crops:
        return Reading(lines=[], turn=0)
    # One line's direction is often misjudged, so on a page it goes with the rest.
    flipped = (180, 270) if turn is None else (270,)
    crops = [c[::-1, ::-1] if d in flipped else c for c, d in zip(crops, directions, strict=True)]
    read = _engine().recognize_txt(crops)
    lines = [
        Line(text=text.strip(), box=_box(points, image.size))
        for points, text, score in zip(corners, read.txts, read.scores, strict=True)
        if text.strip() and score >= _LEAST_SCORE
    ]
    return Reading(lines=lines, turn=turn if turn and lines else 0)


def _find_lines(image: Image.Image, scale: float) -> tuple[Any, list[Any], list[int | None]]:
    """Each line's corners, its pixels, and the turn that would level it, if it is long enough."""
    import numpy as np

    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    found = _engine()(image.resize(size, reducing_gap=2).convert("RGB")).boxes
    if found is None:
        return [], [], []
    corners = (found / scale).astype(np.float32)
    sides = np.ptp(corners, axis=1)
    # A tall line is cropped already turned by 90 degrees. OpenCV wants blue first.
    crops = _engine().crop_text_regions(np.array(image.convert("RGB"))[..., ::-1].copy(), corners)
    labels = _engine().cls_and_rotate(crops)[1].cls_res
    directions = [
        90 * int(down > across) + int(label) if max(across / down, down / across) > 2 else None
        for (across, down), (label, _) in zip(sides + 1, labels, strict=True)
    ]
    return corners, crops, directions


def _page_direction(directions: list[int | None]) -> int | None:
    known = [direction for direction in directions if direction is not None]
    commonest = max((0, 90, 180, 270), key=known.count)
    is_page = known.count(commonest) >= max(_PAGE_LINES, _PAGE_SHARE * len(known))
    return commonest if is_page else None


def _box(points: Any, size: tuple[int, int]) -> list[float]:
    edges = [*points.min(axis=0) / size, *points.max(axis=0) / size]
    return [round(min(1.0, max(0.0, float(edge))), 4) for edge in edges]


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    threads = os.environ.get("OMP_NUM_THREADS", "")
    return RapidOCR(
        params={
            "Global.log_level": "error",
            "Global.use_cls": False,
            "Global.use_rec": False,
            "Global.use_vertical_padding": False,
            "Global.max_side_len": 30_000,
            "Det.limit_type": "max",
            "Det.limit_side_len": 30_000,
            # By default, short lines are padded to 320 pixels, which doubles the time.
            "Rec.rec_batch_num": 1,
            "Rec.rec_img_shape": [3, 48, 64],
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
            "EngineConfig.onnxruntime.intra_op_num_threads": int(threads)
            if threads.isdigit()
            else -1,
        }
    )
