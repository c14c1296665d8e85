"""VIC on the embedded model, against the same prompts through transformers' `generate` one by one.

Needs VIC_DATA, the folder that holds mmvp/. Loading the weights is timed on neither side, and
VIC_DTYPE chooses the number type of both.
"""

import math
import os
import time
from pathlib import Path
from typing import Any, NamedTuple

from langchain_core.language_models import BaseChatModel
from langchain_core.outputs import ChatResult

from benchmarks.support import peak_megabytes
from vic_graph import create_vic_graph
from vic_graph.evaluation.datasets import load_questions, sample
from vic_graph.models import EMBEDDED_MODEL, LocalVisionModel
from vic_graph.models.embedded.weights import Weights, load_weights, open_image
from vic_graph.models.options import CALL_LABEL

QUESTIONS = 32
MODEL_ID = EMBEDDED_MODEL.removeprefix("local:")


class Made(NamedTuple):
    messages: list[Any]
    max_tokens: int
    reply: str
    node: str | None


MADE: list[Made] = []


class RecordedModel(LocalVisionModel):
    def _generate(self, messages: list[Any], *args: Any, **kwargs: Any) -> ChatResult:
        result = super()._generate(messages, *args, **kwargs)
        limit = kwargs.get("max_tokens", self.max_tokens)
        node = CALL_LABEL.get()
        MADE.append(Made(messages, limit, result.generations[0].text, node))
        return result


def run_vic(model: BaseChatModel | str) -> tuple[float, list[dict[str, Any]]]:
    """The seconds that the questions take when all are sent at once, and their outputs."""
    data = Path(os.environ["VIC_DATA"]) / "mmvp"
    inputs: list[Any] = [
        {"question": question.prompt, "images": [question.pictures[0].read()]}
        for question in sample(load_questions("mmvp", data, need_images=True), QUESTIONS, seed=0)
    ]
    graph = create_vic_graph(model)
    started = time.perf_counter()
    outputs = graph.batch(inputs, {"max_concurrency": QUESTIONS})
    return time.perf_counter() - started, outputs


def generate(weights: Weights, messages: list[Any], max_tokens: int, tiles: int = 1) -> str:
    text, images = weights.prompt(messages)
    inputs = weights.processor(
        text=text,
        images=[open_image(image.base64) for image in images] or None,
        do_image_splitting=tiles > 1,
        size={"longest_edge": 512 * math.isqrt(tiles)},
        return_tensors="pt",
    ).to(weights.model.device, weights.model.dtype)
    tokens = weights.model.generate(**inputs, do_sample=False, max_new_tokens=max_tokens)
    return weights.decode(tokens[0, inputs["input_ids"].shape[1] :].tolist()).lstrip()


def main() -> None:
    model = RecordedModel(model_id=MODEL_ID, tiles=1)
    model.invoke("Hello.", max_tokens=1)
    warm_up = MADE.pop()
    ours, _ = run_vic(model)
    print(f"{len(MADE)} calls: {ours:.1f} s, {peak_megabytes():,.0f} MB at the peak", flush=True)

    weights = load_weights(MODEL_ID)
    generate(weights, warm_up.messages, 1)
    started = time.perf_counter()
    same = [generate(weights, call.messages, call.max_tokens) == call.reply for call in MADE]
    plain = time.perf_counter() - started
    print(f"generate, one at a time: {plain:.1f} s, {plain / ours:.2f}x as long")
    answers = [same[at] for at, call in enumerate(MADE) if call.node == "reflect_answer"]
    print(
        f"same reply: {sum(same)} of {len(same)} calls, {sum(answers)} of {len(answers)} answers "
        f"({weights.model.dtype})"
    )


if __name__ == "__main__":
    main()
