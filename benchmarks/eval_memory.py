"""Peak memory of an evaluation with a fake model, its closing table included."""

import argparse
import io
import random
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from langchain_core.language_models import SimpleChatModel
from langchain_core.messages import BaseMessage
from langchain_openai import ChatOpenAI
from PIL import Image

from benchmarks.support import peak_megabytes
from vic_graph.evaluation import evaluate
from vic_graph.evaluation.report import print_table

QUESTIONS_AN_IMAGE = 6
PLAN = "1. Find the object.\n2. Describe it closely.\n3. Answer yes or no."
FINDINGS = f"1. {'It is in the middle. ' * 20}\n2. {'It is small. ' * 20}\nAnswer: yes"


class ForgetfulModel(SimpleChatModel):
    """Keeps no record of its calls, which would be counted as the run's memory."""

    @property
    def _llm_type(self) -> str:
        return "forgetful"

    def _call(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> str:
        looks = any(block["type"] == "image" for m in messages for block in m.content_blocks)
        return FINDINGS if looks else PLAN


def write_table(folder: Path, questions: int) -> Path:
    """Every question is distinct, and so is every image."""
    image = Image.frombytes("RGB", (224, 224), random.Random(0).randbytes(224 * 224 * 3))
    lines = ["image,question,answer"]
    for number in range(questions):
        name = f"{number // QUESTIONS_AN_IMAGE}.jpg"
        if number % QUESTIONS_AN_IMAGE == 0:
            image.save(folder / name, comment=name)
        lines.append(f"{name},Is there a thing of kind {number}?,{('yes', 'no')[number % 2]}")
    (folder / "questions.csv").write_text("\n".join(lines))
    return folder / "questions.csv"


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=30_000)
    parser.add_argument("--methods", default="vic")
    args = parser.parse_args(argv)
    ChatOpenAI(api_key=lambda: "none")  # Never called: an API model's library takes memory too.
    with tempfile.TemporaryDirectory() as scratch:
        table, out = write_table(Path(scratch), args.questions), Path(scratch, "run")
        before, started = peak_megabytes(), time.perf_counter()
        evaluate("custom", table, out, methods=args.methods, model=ForgetfulModel())
        seconds, running = time.perf_counter() - started, peak_megabytes()
        with redirect_stdout(io.StringIO()):
            print_table(out)
    print(
        f"eval memory: {args.questions} questions ({args.methods}) in {seconds:.0f} s: "
        f"{before:.0f} MB before, {running:.0f} MB running, {peak_megabytes():.0f} MB with the "
        "table (target 500 MB on 30,000)"
    )


if __name__ == "__main__":
    main(sys.argv[1:])
