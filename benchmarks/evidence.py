"""Run `evidence=True` and its baselines on the embedded model. `evidence_tables` prints them.

python -m benchmarks.evidence                          # needs VIC_DATA; run it again to resume
python -m benchmarks.evidence forms --method evidence --pictures 10
"""

import argparse
import hashlib
import json
import random
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from benchmarks.halves import RECEIPT_QUESTIONS, SEED, folder_of, half_file, receipts
from vic_graph import VicSettings, create_vic_graph
from vic_graph.models import EMBEDDED_MODEL
from vic_graph.models.local import LocalVisionModel

FOLDER = Path("runs/evidence")
BRIEF = "Give a brief answer."
MOST_QUESTIONS_A_FORM = 6
FIELDS = {
    **{field: question for field, (question, _) in RECEIPT_QUESTIONS.items()},
    "address": "What is the company's address?",
    "absent": "What is the IBAN?",
}
METHODS: dict[str, tuple[str, dict[str, Any]]] = {
    "10 tiles": (f"{EMBEDDED_MODEL}?tiles=10", {"strategy": "direct"}),
    "adaptive": (EMBEDDED_MODEL, {"strategy": "adaptive"}),
    "evidence": (EMBEDDED_MODEL, {"strategy": "adaptive", "evidence": True}),
    "evidence, no log-probabilities": (
        EMBEDDED_MODEL,
        {"strategy": "adaptive", "evidence": True, "confidence": "agreement"},
    ),
}
_FILES = threading.Lock()


class Replaying(LocalVisionModel):
    """Decoding is greedy, so withholding log-probabilities need not repeat a call."""

    def _generate(self, messages: Any, stop: Any = None, run_manager: Any = None, **options: Any):
        request = [self.model_name, options.get("max_tokens"), [m.content for m in messages]]
        path = FOLDER / "replies" / hashlib.sha256(json.dumps(request).encode()).hexdigest()
        if not path.exists():
            result = super()._generate(messages, stop, **options | {"logprobs": True})
            path.parent.mkdir(exist_ok=True)
            with _FILES:
                path.write_text(result.generations[0].message.model_dump_json(exclude={"id"}))
        with _FILES:
            message = AIMessage.model_validate_json(path.read_text())
        if not options.get("logprobs"):
            del message.response_metadata["logprobs"]
        return ChatResult(generations=[ChatGeneration(message=message)])


class Asked(NamedTuple):
    field: str
    question: str
    truth: str | None
    box: list[int] | None = None


def forms(half: str) -> dict[Path, list[Asked]]:
    folder = folder_of("forms")
    pictures: dict[Path, list[Asked]] = {}
    for row in map(json.loads, (folder / "questions.jsonl").read_text().splitlines()):
        asked = Asked(str(row["id"]), f"{row['question']}\n{BRIEF}", row["answer"], row["box"])
        pictures.setdefault(folder / row["image"], []).append(asked)
    paths = sorted(pictures)
    random.Random(SEED).shuffle(paths)
    middle = len(paths) // 2
    kept = paths[:middle] if half == "tune" else paths[middle:]
    return {path: pictures[path][:MOST_QUESTIONS_A_FORM] for path in kept}


def receipt_fields(half: str) -> dict[Path, list[Asked]]:
    return {
        folder_of("receipts") / "img" / image: [
            Asked(field, f"{question}\n{BRIEF}", labels.get(field))
            for field, question in FIELDS.items()
            if field in labels or field == "absent"
        ]
        for image, labels in receipts(half).items()
    }


def objects(half: str) -> dict[Path, list[Asked]]:
    pictures: dict[Path, list[Asked]] = {}
    for row in map(json.loads, half_file("coco-objects", half).read_text().splitlines()):
        asked = Asked(str(row["question_id"]), f"{row['text']}\nAnswer yes or no.", row["label"])
        pictures.setdefault(folder_of("coco-objects") / "images" / row["image"], []).append(asked)
    return pictures


DATA_SETS = {"forms": forms, "receipts": receipt_fields, "coco-objects": objects}


def stored(half: str, data_set: str, method: str) -> list[dict[str, Any]]:
    path = FOLDER / half / data_set / f"{method}.jsonl"
    return [*map(json.loads, path.read_text().splitlines())] if path.exists() else []


def run(half: str, data_set: str, method: str, most: int) -> None:
    model, settings = METHODS[method]
    model = Replaying.from_name(model.removeprefix("local:"))
    graph = create_vic_graph(model, settings=VicSettings(**settings), trust_inputs=True)
    done = {row["image"] for row in stored(half, data_set, method)}
    (folder := FOLDER / half / data_set).mkdir(parents=True, exist_ok=True)
    for count, (path, questions) in enumerate([*DATA_SETS[data_set](half).items()][:most]):
        if path.name in done:
            continue
        # One question is timed alone, before its picture is read or encoded. The rest share both.
        first = count % len(questions)
        questions = [*questions[first:], *questions[:first]]
        inputs = [{"question": asked.question, "images": [str(path)]} for asked in questions]
        started = time.process_time()
        outputs = [graph.invoke(inputs[0])]
        alone = time.process_time() - started
        outputs += graph.batch(inputs[1:])
        seconds = {"alone": alone, "all": time.process_time() - started}
        rows = [
            {"image": path.name, **asked._asdict(), "answer": out["answer"], "trace": out["trace"]}
            for asked, out in zip(questions, outputs, strict=True)
        ]
        rows[0]["cpu_seconds"] = seconds
        with (folder / f"{method}.jsonl").open("a") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        print(data_set, method, count + 1, f"{alone:.1f} s, {seconds['all']:.1f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_sets", nargs="*", metavar="SET", help=", ".join(DATA_SETS))
    parser.add_argument("--method", action="append", choices=METHODS)
    parser.add_argument("--pictures", type=int, default=30, help="of each half, from its start")
    parser.add_argument("--half", choices=("tune", "test"), default="test")
    args = parser.parse_args()
    for method in args.method or METHODS:
        for data_set in args.data_sets or DATA_SETS:
            run(args.half, data_set, method, args.pictures)


if __name__ == "__main__":
    main()
