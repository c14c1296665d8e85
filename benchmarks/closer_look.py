"""Three fields of 20 receipts on the embedded model: as questions, as a schema, and by `generate`.

python -m benchmarks.closer_look [RECEIPTS]

Needs VIC_DATA, the folder that holds receipts/. Loading the weights is timed on no side.
"""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from langchain_core.messages import HumanMessage

from benchmarks.embedded import MODEL_ID, generate
from benchmarks.halves import RECEIPT_QUESTIONS, RECEIPT_SCHEMA, folder_of, receipts
from vic_graph import VicSettings, create_vic_graph, load_image
from vic_graph.models import LocalVisionModel
from vic_graph.models.embedded.weights import load_weights
from vic_graph.small.prompts import MAX_ANSWER_TOKENS

RECEIPTS = int(sys.argv[1]) if sys.argv[1:] else 20
BEST_TILING = 10
"""The most accurate on these receipts, by `benchmarks.accuracy`."""
QUESTIONS = [f"{question}\nGive a brief answer." for question, _ in RECEIPT_QUESTIONS.values()]


def images() -> list[Path]:
    return [folder_of("receipts") / "img" / name for name in receipts("test")][:RECEIPTS]


def adaptive(inputs: list[Any], schema: Any = None) -> float:
    model = LocalVisionModel(model_id=MODEL_ID)
    model.invoke("Hello.", max_tokens=1)
    settings = VicSettings(strategy="adaptive")
    graph = create_vic_graph(model, settings=settings, response_format=schema)
    started = time.perf_counter()
    graph.batch(inputs, {"max_concurrency": len(inputs)})
    return time.perf_counter() - started


def as_questions() -> float:
    return adaptive([{"question": q, "images": [path]} for path in images() for q in QUESTIONS])


def as_schema() -> float:
    return adaptive([{"images": [path]} for path in images()], RECEIPT_SCHEMA)


def by_generate() -> float:
    weights = load_weights(MODEL_ID)
    generate(weights, [HumanMessage("Hello.")], 1)
    started = time.perf_counter()
    for image in map(load_image, images()):
        for question in QUESTIONS:
            generate(weights, [HumanMessage([image, question])], MAX_ANSWER_TOKENS, BEST_TILING)
    return time.perf_counter() - started


def in_new_process(side: Callable[[], float]) -> float:
    """So that no side finds the views that another has encoded."""
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as process:
        return process.submit(side).result()


def main() -> None:
    questions = in_new_process(as_questions)
    print(f"adaptive, three questions each: {questions:.0f} s", flush=True)
    schema = in_new_process(as_schema)
    print(f"adaptive, one schema: {schema:.0f} s, {schema / questions:.2f}x as long", flush=True)
    plain = in_new_process(by_generate)
    print(f"generate at {BEST_TILING} tiles: {plain:.0f} s, {plain / questions:.2f}x as long")


if __name__ == "__main__":
    main()
