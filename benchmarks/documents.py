"""Time and memory before the first model call with a PDF, and to refuse one that is too long."""

import io
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageDraw

from benchmarks.images import photo
from benchmarks.support import peak_megabytes
from vic_graph import VicInputError, create_vic_graph
from vic_graph.testing import FakeVisionModel

A4_AT_300_DPI = (2480, 3508)
LINE = "The quick brown fox jumps over the lazy dog, and is paid 1,234.56 for doing it again."


def typeset(count: int) -> bytes:
    """Pages of 60 lines, each unlike the others. Readers rebuild the missing table of offsets."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(count))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {count}/Kids[{kids}]/MediaBox[0 0 595 842]/Resources{font}>>",
    ]
    rng, words = random.Random(0), LINE.split()
    for index in range(count):
        lines = [" ".join(rng.sample(words, len(words))) for _ in range(60)]
        if index == count * 2 // 3:
            lines[30] = "Monthly rent: 912.50"
        text = "BT /F 11 Tf 50 800 Td 12.5 TL " + "".join(f"({line}) ' " for line in lines) + "ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(text)}>>stream\n{text}\nendstream")
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode()


def scanned(count: int) -> bytes:
    """Pages that are each a colour photo of print on grainy paper."""
    grain = Image.open(io.BytesIO(photo(A4_AT_300_DPI, "JPEG")))
    page = grain.point(lambda value: 230 + value // 12)
    ImageDraw.Draw(page).multiline_text((200, 200), f"{LINE}\n" * 60, fill="black", font_size=48)
    file = io.BytesIO()
    page.save(file, "PDF", resolution=300, save_all=True, append_images=[page] * (count - 1))
    return file.getvalue()


def measure(path: Path, *, evidence: bool) -> None:
    def report(outcome: str) -> None:
        wall, cpu = time.perf_counter() - started, time.process_time() - started_cpu
        peak = f"{peak_megabytes():.0f} MB at the peak"
        print(f"{path.stem:28} {outcome} after {wall:.2f} s ({cpu:.2f} s of CPU), {peak}")

    graph = create_vic_graph(FakeVisionModel(lambda _: report("first call")))
    settings = {"strategy": "direct", "evidence": evidence, "confidence": "tokens"}
    started, started_cpu = time.perf_counter(), time.process_time()
    try:
        graph.invoke({"question": "What is the monthly rent?", "images": [path]}, context=settings)
    except VicInputError:
        report("refused")


def main() -> None:
    """Each case has a process of its own, for its own peak of memory."""
    if sys.argv[1:]:
        return measure(Path(sys.argv[1]), evidence="evidence" in Path(sys.argv[1]).name)
    with tempfile.TemporaryDirectory() as folder:
        plain = [(typeset, 16), (scanned, 16), (typeset, 1000)]
        searched = [(typeset, 50), (typeset, 250), (typeset, 500), (scanned, 51)]
        for make, count in plain + searched:
            setting = ", evidence" if (make, count) in searched else ""
            path = Path(folder, f"{count} {make.__name__} pages{setting}.pdf")
            path.write_bytes(make(count))
            subprocess.run([sys.executable, "-m", "benchmarks.documents", path], check=True)
    return None


if __name__ == "__main__":
    main()
