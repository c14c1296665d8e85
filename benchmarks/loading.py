"""Peak memory and CPU time to load 30,000 questions whose images lie inside the table.

Writes about 2 GB at a time to the temporary folder, and loading takes as much again.
"""

import base64
import io
import multiprocessing
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support import peak_megabytes

QUESTIONS = 30_000
IMAGE_BYTES = 60_000


def images() -> Iterator[bytes]:
    """All different, and padded with noise so that they do not compress."""
    from PIL import Image

    file, noise = io.BytesIO(), random.Random(0)
    Image.new("RGB", (64, 64)).save(file, "JPEG")
    for _ in range(QUESTIONS):
        yield file.getvalue() + noise.randbytes(IMAGE_BYTES)


def write_tsv(file: Path) -> None:
    with file.open("w") as table:
        table.write("index\tquestion\tanswer\timage\n")
        for n, image in enumerate(images()):
            table.write(f"{n}\tIs there a dog?\tNo\t{base64.b64encode(image).decode()}\n")


def write_parquet(file: Path) -> None:
    """As one row group, which is the worst case: Hugging Face writes groups of 100 rows."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    row = {"question": "Is there a dog?", "answer": "no"}
    batches = [
        pa.RecordBatch.from_pylist([row | {"question_id": n, "image": {"bytes": image}}])
        for n, image in enumerate(images())
    ]
    pq.write_table(pa.Table.from_batches(batches), file)


def load(file: Path) -> None:
    from vic_graph.evaluation.datasets import load_questions

    start = time.process_time()
    questions = load_questions("pope", file, need_images=True)
    seconds = time.process_time() - start
    assert all(question.pictures[0].read() for question in questions)
    size = file.stat().st_size / 1e9
    print(f"{file.suffix:<9}{size:.1f} GB: peak {peak_megabytes():.0f} MB, {seconds:.0f} s of CPU")


def main() -> None:
    for name, write in (("pope.tsv", write_tsv), ("pope.parquet", write_parquet)):
        with tempfile.TemporaryDirectory() as folder:
            for step in (write, load):  # A process each, so that the peak is loading's own.
                process = multiprocessing.get_context("spawn").Process(
                    target=step, args=(Path(folder, name),)
                )
                process.start()
                process.join()


if __name__ == "__main__":
    main()
