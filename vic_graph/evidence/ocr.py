"""Reading a picture with RapidOCR, whichever way up it was scanned."""

import importlib.util
import math
import os
from functools import cache
from statistics import median
from typing import Any, NamedTuple

from PIL import Image

from vic_graph.errors import MissingExtraError
from vic_graph.evidence.lines import Line, Reading, among_lines, around

# Lines are found on a small copy, as that takes time by the pixel, and read from the original.
_FIRST_PIXELS = 800_000
_MOST_PIXELS = 4_000_000
_LEAST_LINE_PIXELS = 12
_LEAST_SCORE, _GOOD_SCORE = 0.5, 0.9
# Of the lines' length. Noisy forms reach 0.16, and pages in a script that OCR lacks start at 0.49.
_MOST_ILLEGIBLE = 0.3
_LEAST_TILT, _MOST_TILT = 0.3, 12
# Fewer lines, or lines that run several ways, are signs in a photo and not a page.
_PAGE_LINES = 4
_PAGE_SHARE = 0.7
_ILLEGIBLE = (
    "has print that OCR cannot read, such as a script that it lacks, so the print could not check "
    "every value. Pass a `reader` that can."
)


class _Found(NamedTuple):
    corners: Any
    crop: Any
    direction: int | None
    """The turn that would level the line, if it is long enough to tell."""


def is_installed() -> bool:
    return all(map(importlib.util.find_spec, ("rapidocr", "onnxruntime")))


def read_picture(image: Image.Image) -> Reading:
    if not is_installed():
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
    found = _find_lines(image, scale)
    turn = _page_direction(found)
    if turn == 90 and _is_vertical_writing(max(found, key=lambda line: line.crop.shape[1]).crop):
        return _recognized(found, image.size, is_vertical=True)
    if turn:
        turned = image.rotate(turn, expand=True)
        reading = _recognized(_find_lines(turned, scale), turned.size)
        # In a script that OCR lacks, the direction is misjudged too.
        if reading["lines"] and not reading.get("is_partial"):
            return reading | {"turn": turn}
    return _recognized(found, image.size)


def _find_lines(image: Image.Image, scale: float) -> list[_Found]:
    import numpy as np

    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    found = _engine()(image.resize(size, reducing_gap=2).convert("RGB")).boxes
    if found is None:
        return []
    corners = (found / scale).astype(np.float32)
    sides = np.ptp(corners, axis=1)
    # A tall line is cropped already turned by 90 degrees. OpenCV wants blue first.
    crops = _engine().crop_text_regions(np.array(image.convert("RGB"))[..., ::-1].copy(), corners)
    labels = _engine().cls_and_rotate(crops)[1].cls_res
    directions = [
        90 * int(down > across) + int(label) if max(across / down, down / across) > 2 else None
        for (across, down), (label, _) in zip(sides + 1, labels, strict=True)
    ]
    return [*map(_Found, corners, crops, directions)]


def _recognized(found: list[_Found], size: tuple[int, int], is_vertical: bool = False) -> Reading:
    reading = Reading(lines=[], turn=0)
    if not found:
        return reading
    if tilt := 90 if is_vertical else _tilt([line.corners for line in found]):
        reading |= {"tilt": tilt, "aspect": round(size[0] / size[1], 4)}
    # One line's direction is often misjudged, so on a page it goes with the rest.
    flipped = (180, 270) if _page_direction(found) is None else (270,)
    read = _engine().recognize_txt([c[::-1, ::-1] if d in flipped else c for _, c, d in found])
    lengths = [line.crop.shape[1] / line.crop.shape[0] for line in found]
    # Letters that OCR lacks are misread with a low score, or left out with a high one.
    illegible = [
        length * (score < _GOOD_SCORE or len(text.replace(" ", "")) < length / 2)
        for length, text, score in zip(lengths, read.txts, read.scores, strict=True)
    ]
    is_partial = len(found) >= _PAGE_LINES and sum(illegible) > _MOST_ILLEGIBLE * sum(lengths)
    for line, text, score, is_illegible in zip(
        found, read.txts, read.scores, illegible, strict=True
    ):
        if text.strip() and score >= _LEAST_SCORE and not (is_partial and is_illegible):
            box = around(
                among_lines(point * 2, reading) for point in (line.corners / size).tolist()
            )
            reading["lines"].append(Line(text=text.strip(), box=box))
    return reading | {"is_partial": True, "warnings": [_ILLEGIBLE]} if is_partial else reading


def _page_direction(found: list[_Found]) -> int | None:
    known = [line.direction for line in found if line.direction is not None]
    commonest = max((0, 90, 180, 270), key=known.count)
    is_page = known.count(commonest) >= max(_PAGE_LINES, _PAGE_SHARE * len(known))
    return commonest if is_page else None


def _tilt(corners: list[Any]) -> float:
    """The slope of the lines' top edges. Short lines leave doubt, which their rows settle."""
    import numpy as np

    points = np.array(corners) @ [1, 1j]
    tops, size = points[:, 1] - points[:, 0], np.median(abs(points[:, 3] - points[:, 0]))
    longest = tops[abs(tops) >= np.quantile(abs(tops), 0.75)]
    slope, doubt = np.median(np.angle(longest)), min(size / np.median(abs(longest)) / 4, 0.06)

    def alignment(shift: float) -> Any:
        levels = np.sort((points.mean(axis=1) * np.exp(-1j * (slope + shift * doubt))).imag)
        return np.exp(-((np.diff(levels) / size * 6) ** 2)).sum() - abs(shift) / 4

    degrees = math.degrees(slope + doubt * max(np.linspace(-1, 1, 41), key=alignment))
    return round(degrees, 2) if _LEAST_TILT < abs(degrees) < _MOST_TILT else 0


def _is_vertical_writing(crop: Any) -> bool:
    """Whether a tall line reads the same with each of its characters turned back upright."""
    import numpy as np

    (text,) = _engine().recognize_txt([crop]).txts
    cells = np.array_split(crop, max(1, len(text)), axis=1)
    upright = np.hstack([np.rot90(cell[:, : cells[-1].shape[1]], -1) for cell in cells])
    (again,) = _engine().recognize_txt([upright]).txts
    return not text.isascii() and sum(letter in again for letter in text) > len(text) / 2


@cache
def _engine() -> Any:
    # Or onnxruntime, once imported, stores a device id and reports to its maker.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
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
            "Det.max_candidates": 100_000,  # By default, a page of over 1,000 cells loses its top.
            # By default, short lines are padded to 320 pixels, which doubles the time.
            "Rec.rec_batch_num": 1,
            "Rec.rec_img_shape": [3, 48, 64],
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
            "EngineConfig.onnxruntime.intra_op_num_threads": int(threads)
            if threads.isdigit()
            else -1,
        }
    )
