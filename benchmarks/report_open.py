"""How long a report of 3,000 questions, each with its own image, takes to write and to open.

python -m benchmarks.report_open [QUESTIONS]
"""

import io
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from PIL import Image

from tests.evaluation.made_runs import question, row, write_run
from tests.support.browser import chromium
from vic_graph.evaluation import write_report

SENTENCE = "The cup stands to the left of the plate, and its handle points at the camera. "
SHOWN = "() => document.querySelector('.picture img').decode()"


def photo_sized_jpeg() -> bytes:
    bands = [Image.effect_noise((128, 96), 50).resize((384, 288)) for _ in "RGB"]
    file = io.BytesIO()
    Image.merge("RGB", bands).save(file, "JPEG", quality=75)
    return file.getvalue()


def write(folder: Path, n: int, jpeg: bytes) -> tuple[Path, float]:
    dice = random.Random(0)
    asked = [question(i, categories=(f"category {i % 9}",)) for i in range(n)]
    plan = {"steps": [SENTENCE] * 5, "rationales": [SENTENCE * 2] * 5}
    traces = {"direct": {}, "cot": {}, "vic": plan}
    rows = [
        row(each, method, dice.random() < 0.7, response=SENTENCE * 6, **trace)
        for each in asked
        for method, trace in traces.items()
    ]
    write_run(folder, asked, rows, jpeg=lambda _: jpeg)
    start = time.perf_counter()
    return write_report(folder), time.perf_counter() - start


def time_page(browser, report: Path) -> tuple[float, float]:
    """Seconds until the whole file is read and the first image is drawn, and for a search."""
    page = browser.new_page(offline=True)
    start = time.perf_counter()
    page.goto(report.as_uri())
    page.evaluate(SHOWN)
    opened = time.perf_counter()
    page.fill("#search", "thing 7 handle")
    page.evaluate(SHOWN)
    searched = time.perf_counter()
    page.close()
    return opened - start, searched - opened


def main() -> None:
    jpeg = photo_sized_jpeg()
    print(f"3 methods, thumbnails of {len(jpeg) / 1000:.0f} kB, medians of 5 openings")
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        baseline = None
        for n in (30, int(sys.argv[1]) if sys.argv[1:] else 3000):
            report, writing = write(Path(scratch, str(n)), n, jpeg)
            times = [time_page(browser, report) for _ in range(5)]
            opening, search = map(median, zip(*times, strict=True))
            baseline = baseline or opening
            print(
                f"{n:>6} questions: {report.stat().st_size / 1e6:.0f} MB, written in "
                f"{writing:.1f} s, opens in {opening:.2f} s ({opening / baseline:.1f}x), "
                f"searches in {search:.2f} s"
            )


if __name__ == "__main__":
    main()
