"""CPU time to make an image ready, against Pillow's own open, thumbnail and save."""

import io
import random
import time
from collections.abc import Callable
from statistics import median

from PIL import ExifTags, Image

from benchmarks.support import ratio
from vic_graph.images import prepare_images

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


def cpu_ms(work: Callable[[bytes], None], data: bytes) -> float:
    start = time.process_time()
    work(data)
    return (time.process_time() - start) * 1000


def main() -> None:
    cases = {
        "12 MP JPEG": photo((4032, 3024), "JPEG"),
        "12 MP JPEG, turned by EXIF": photo((4032, 3024), "JPEG", orientation=6),
        "1024 px JPEG, already fine": photo((1024, 768), "JPEG"),
        "224 px PNG, already fine": photo((224, 224), "PNG"),
    }
    for name, data in cases.items():
        rounds = [(cpu_ms(with_vic, data), cpu_ms(with_pillow, data)) for _ in range(ROUNDS)]
        ours, baseline = zip(*rounds, strict=True)
        times = f"{median(ours):7.2f} ms  Pillow {median(baseline):7.2f} ms"
        print(f"{name:28} {times}  {ratio(ours, baseline):.2f}x")


if __name__ == "__main__":
    main()
