"""Questions about objects that are not there, on the embedded model, with and without the check.

python -m benchmarks.premises              # needs VIC_DATA; run it again to resume
python -m benchmarks.premises --tables     # only print what has been run
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

from langchain_core.caches import InMemoryCache
from langchain_core.globals import set_llm_cache

from benchmarks.halves import DATA_SETS, folder_of, half_file
from vic_graph import VicSettings
from vic_graph.evaluation import evaluate, load_results
from vic_graph.evaluation.analysis.statistics import paired_difference, share
from vic_graph.evaluation.grading.passages import denies
from vic_graph.models import EMBEDDED_MODEL

Row = dict[str, Any]

FOLDER = Path("runs/premises")
WARNING = "If there is no such thing in the image, say so."
PLANNED: dict[str, Any] = {"vic": "vic", "vic-premises": "vic-premises"}
METHODS = {
    "direct": "direct",
    "direct, warned": VicSettings(strategy="direct", direct_prompt=WARNING),
    **PLANNED,
}
# How many questions of each test half are asked. Whole images and pairs are drawn.
LIMITS = {"premises": 348, "coco-objects": 60, "mmvp": 80}


def premise_questions() -> list[Row]:
    """Those on the test half's images. A present object has no gold answer, and is not graded."""
    half = half_file("coco-objects", "test").read_text().splitlines()
    images = {json.loads(line)["image"] for line in half}
    rows = map(json.loads, (folder_of("coco-objects") / "premises.jsonl").read_text().splitlines())
    return [
        {key: row[key] for key in ("id", "image", "question")}
        | {"answer": "present" if row["present"] else "<ABSENT>"}
        | {"category": "present" if row["present"] else "absent"}
        for row in rows
        if Path(row["image"]).name in images
    ]


def run(name: str, limit: int) -> None:
    if name == "premises":
        benchmark, data, images = "custom", premise_questions(), folder_of("coco-objects")
    else:
        benchmark, data = DATA_SETS[name].benchmark, half_file(name, "test")
        images = folder_of(name) / DATA_SETS[name].images
    methods = METHODS if name == "premises" else PLANNED
    # The check comes second, so that the calls which it shares with `vic` are in the cache.
    for chosen in ({m: methods[m] for m in methods if m != "vic-premises"}, methods):
        evaluate(
            benchmark,
            data,
            FOLDER / name,
            images=images,
            methods=chosen,
            model=EMBEDDED_MODEL,
            settings=VicSettings(confidence="auto"),
            limit=limit,
        )


def by_method(name: str) -> dict[str, list[Row]]:
    rows = load_results(FOLDER / name) if (FOLDER / name).exists() else []
    return {
        method: own for method in METHODS if (own := [r for r in rows if r["method"] == method])
    }


def is_denial(row: Row) -> bool:
    return denies(row["response"], row["question"])


def percent(rows: list[Row], counts: Callable[[Row], object]) -> str:
    found = share((row["group"], bool(counts(row))) for row in rows)
    low, high = found.interval or (0, 1)
    return f"{100 * found.value:.1f} ({100 * low:.1f}, {100 * high:.1f})"


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def tables() -> None:
    show(
        "Method",
        "Questions",
        "Denies, absent",
        "Denies, present",
        "Invents, sure",
        "Sure denials that are right",
        "Calls",
    )
    for method, rows in by_method("premises").items():
        absent, present = ([r for r in rows if r["category"] == c] for c in ("absent", "present"))
        sure = [row for row in rows if is_denial(row) and not row["unsure"]]
        show(
            method,
            len(rows),
            percent(absent, is_denial),
            percent(present, is_denial),
            percent(absent, lambda row: not (is_denial(row) or row["unsure"])),
            percent(sure, lambda row: row["category"] == "absent") if sure else "",
            f"{fmean(row['calls'] for row in rows):.2f}",
        )
    print()
    show("Set", "Method", "Questions", "Right", "Against vic", "Calls")
    for name in ("coco-objects", "mmvp"):
        methods = by_method(name)
        without = {row["id"]: row["correct"] for row in methods.get("vic", [])}
        for method, rows in methods.items():
            change = paired_difference((r["group"], r["correct"] - without[r["id"]]) for r in rows)
            low, high = change.interval
            show(
                name,
                method,
                len(rows),
                percent(rows, lambda row: row["correct"]),
                f"{100 * change.value:+.1f} ({100 * low:+.1f}, {100 * high:+.1f})",
                f"{fmean(row['calls'] for row in rows):.2f}",
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", metavar="RUN", help=", ".join(LIMITS))
    parser.add_argument("--limit", type=int, help="questions to ask in each run")
    parser.add_argument("--tables", action="store_true")
    args = parser.parse_args()
    # In bfloat16 a reply may vary with its batch, which would pass for an effect of the check.
    set_llm_cache(InMemoryCache())
    for name in [] if args.tables else args.runs or LIMITS:
        run(name, args.limit or LIMITS[name])
    tables()


if __name__ == "__main__":
    main()
