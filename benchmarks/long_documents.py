"""How often the page with the answer is among those shown, and how often the answer is then sure.

python -m benchmarks.long_documents    # needs VIC_DATA. Every other file is for tuning.
"""

import json
import time
from collections import Counter

from benchmarks.halves import folder_of
from vic_graph import VicResult, ask
from vic_graph.testing import FakeVisionModel, rated_reply

FOLDER = folder_of("long-documents")


def answered(row: dict[str, str]) -> VicResult:
    """By a scripted model that gives the labelled answer."""
    model = FakeVisionModel(lambda _: rated_reply(row["answer"], 0.99))
    settings = {"strategy": "direct", "evidence": True, "max_image_side": 256}
    return ask(row["question"], FOLDER / row["file"], model=model, **settings)


def main() -> None:
    rows = [*map(json.loads, (FOLDER / "questions.jsonl").read_text().splitlines())]
    tuning = sorted({row["file"] for row in rows})[::2]
    for half in ("test", "tune"):
        sums: Counter[str] = Counter()
        start = time.process_time()
        for row in (row for row in rows if (row["file"] in tuning) == (half == "tune")):
            result = answered(row)
            sums["questions"] += 1
            sums["with their page shown"] += row["page"] in result.image_numbers
            sums["pages shown"] += len(result.image_numbers)
            sums["answers found in print"] += bool(result.sources)
            sums["free of pages_unseen"] += "pages_unseen" not in result.doubts
        print(half, dict(sums), f"in {time.process_time() - start:.0f} CPU seconds", flush=True)


if __name__ == "__main__":
    main()
