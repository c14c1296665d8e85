"""With a scripted model that is right: what a check against the print costs in calls and time.

python -m benchmarks.check_cost    # the first table needs VIC_DATA
"""

import base64
import io
import json
import os
import random
import time
from statistics import fmean

from PIL import Image

from benchmarks.halves import folder_of
from benchmarks.planted_errors import asked, rows_in, schema_for, scripted
from benchmarks.support import noise, ratio
from vic_graph import ask
from vic_graph.testing import FakeCall, FakeVisionModel

ROUNDS = 5
SECONDS_TO_READ, SECONDS_TO_REPLY = 1.0, 0.8


def pixels_sent(model: FakeVisionModel) -> int:
    """Providers count an image's tokens by its area."""
    blocks = (block for call in model.calls for block in call.images)
    images = (Image.open(io.BytesIO(base64.b64decode(block["base64"]))) for block in blocks)
    return sum(image.width * image.height for image in images)


def of_whole_objects() -> None:
    calls, shares = [], []
    for row in rows_in(folder_of("answers") / "objects.jsonl"):
        image, schema = folder_of(row["image"]), schema_for(row["answer"])
        checked, direct = (scripted(json.dumps(row["answer"])) for _ in range(2))
        asked(None, image, checked, response_format=schema)
        asked(
            None,
            image,
            direct,
            response_format=schema,
            strategy="direct",
            evidence=False,
            confidence="off",
        )
        calls.append(len(checked.calls))
        shares.append(pixels_sent(checked) / pixels_sent(direct))
        print(f"{image.name:<22}{shares[-1]:.1f}x", *(call.node for call in checked.calls))
    print(f"An object: {fmean(calls):.1f} calls, {fmean(shares):.1f}x one direct call's pixels")


def of_a_labelled_value() -> None:
    def read(_: Image.Image) -> list[dict[str, object]]:
        time.sleep(SECONDS_TO_READ)
        return [{"text": "Total 47.85", "box": [0.1, 0.5, 0.5, 0.55]}]

    def reply(_: FakeCall) -> str:
        time.sleep(SECONDS_TO_REPLY)
        return "47.85"

    times = []
    for seed in range(ROUNDS):
        model, image, started = FakeVisionModel(reply), noise(seed, 400), time.perf_counter()
        settings = {"strategy": "adaptive", "evidence": True, "reader": read}
        result = ask("What is the total?", image, model=model, **settings)
        times.append(time.perf_counter() - started)
    slower = ratio(times, [max(SECONDS_TO_READ, SECONDS_TO_REPLY)] * ROUNDS)
    print(
        f"A value under its label: {'unsure' if result.unsure else 'sure'}, "
        f"{len(result.calls)} call(s), {slower:.2f}x the slower of reading and replying"
    )


def seconds_for_a_list(length: int) -> float:
    """Of the processor's time. The picture is small and the reader instant, so checking is all."""
    dice = random.Random(length)
    entries = [
        {"item": f"Part {1000 + n}", "quantity": dice.randint(1, 4), "amount": dice.randint(1, 99)}
        for n in range(length)
    ]
    rows = [[*entries[0]], *([*map(str, entry.values())] for entry in entries)]
    lines = [
        {"text": text, "box": [column / 3, n / len(rows), column / 3 + 0.2, (n + 0.7) / len(rows)]}
        for n, row in enumerate(rows)
        for column, text in enumerate(row)
    ]
    columns = {key: {"type": "string" if key == "item" else "number"} for key in entries[0]}
    shape = {"type": "array", "items": {"type": "object", "properties": columns}}
    settings = {"strategy": "direct", "evidence": True, "reader": lambda _: lines}
    schema = {"type": "object", "properties": {"lines": shape}}
    model, started = scripted(json.dumps({"lines": entries})), time.process_time()
    result = ask(None, noise(length, 64), model=model, response_format=schema, **settings)
    if result.unsure:
        raise SystemExit(f"The list of {length} is right, but has the doubts {result.doubts}.")
    return time.process_time() - started


def of_a_long_list() -> None:
    short, long = zip(
        *((seconds_for_a_list(200), seconds_for_a_list(600)) for _ in range(3)), strict=True
    )
    print(f"A list of 600 items: {min(long):.2f} s, {ratio(long, short):.1f}x one of 200")


if __name__ == "__main__":
    if os.environ.get("VIC_DATA"):
        of_whole_objects()
    of_a_labelled_value()
    of_a_long_list()
