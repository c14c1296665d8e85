"""Grade the runs of `benchmarks.evidence` strictly, and print their tables.

python -m benchmarks.evidence_tables [tune]
"""

import random
import re
import sys
from collections.abc import Callable, Iterable
from statistics import fmean, quantiles
from typing import Any

from PIL import Image
from rapidfuzz.distance import Levenshtein

from benchmarks.accuracy_tables import labelled_boxes
from benchmarks.evidence import METHODS, stored
from benchmarks.halves import SEED, folder_of
from vic_graph.evaluation.analysis.confidence import auroc
from vic_graph.evaluation.analysis.statistics import paired_difference, share
from vic_graph.text.dates import read_dates
from vic_graph.text.numbers import read_amount

Row = dict[str, Any]
TOKENS_A_TILE, TOKENS_WITHOUT_TILES = 67, 95
GROUPS: dict[str, tuple[str, Callable[[str], bool]]] = {
    "Forms": ("forms", bool),
    "Receipts": ("receipts", lambda field: field != "absent"),
    "Totals and dates": ("receipts", {"total", "date"}.__contains__),
    "Names and addresses": ("receipts", {"company", "address"}.__contains__),
    "Names": ("receipts", "company".__eq__),
    "Addresses": ("receipts", "address".__eq__),
    "An absent field": ("receipts", "absent".__eq__),
    "coco-objects": ("coco-objects", bool),
}


def is_right(row: Row) -> bool:
    """The same amount or date. Otherwise the same digits, and 90% of the letters and digits."""
    answer, truth = row["answer"], row["truth"]
    if truth is None:
        return False
    if row["field"] == "total":
        return read_amount(answer) is not None and read_amount(answer) == read_amount(truth)
    if row["field"] == "date" and read_dates(truth):
        return read_dates(answer)[:1] == read_dates(truth)[:1]
    given, wanted = (re.sub(r"[\W_]", "", text.casefold()) for text in (answer, truth))
    same_digits = re.findall(r"\d", given) == re.findall(r"\d", wanted)
    return same_digits and Levenshtein.normalized_similarity(given, wanted) >= 0.9


def views(method: str, row: Row) -> int:
    """The tiles that the question would encode if it ran alone."""
    if "tiles" in method:
        tokens = row["trace"]["calls"][0]["input_tokens"]
        return 1 + round((tokens - TOKENS_WITHOUT_TILES) / TOKENS_A_TILE)
    return 1 + len(row["trace"]["regions"])


def source_covers_label(row: Row) -> bool:
    """Whether it covers half the area of the labelled box, or of a line that holds the label."""
    if row["box"]:
        size = Image.open(folder_of("forms") / "images" / row["image"]).size
        labels = [[edge / side for edge, side in zip(row["box"], size * 2, strict=True)]]
    else:
        labels = [*labelled_boxes(row["image"], row["truth"])]
        if row["field"] == "address":
            labels += [
                b for part in row["truth"].split(",") for b in labelled_boxes(row["image"], part)
            ]

    def area(left: float, top: float, right: float, bottom: float) -> float:
        return max(0, right - left) * max(0, bottom - top)

    return any(
        area(*map(max, box[:2], label[:2]), *map(min, box[2:], label[2:])) >= area(*label) / 2
        for box in (source["box"] for source in row["trace"]["sources"])
        for label in labels
    )


def percent(rows: Iterable[Row], holds: Callable[[Row], bool]) -> str:
    if not (outcomes := [(row["image"], float(holds(row))) for row in rows]):
        return ""
    found = share(outcomes)
    interval = ", ".join(f"{100 * edge:.0f}" for edge in found.interval or ())
    return f"{100 * found.value:.1f} ({interval}) of {len(outcomes)}"


def ranking(rows: list[Row]) -> str:
    """AUROC, with an interval from resampling the pictures."""
    pictures: dict[str, list[tuple[float, bool]]] = {}
    for row in rows:
        rated = row["trace"]["confidence"] or 0, is_right(row)
        pictures.setdefault(row["image"], []).append(rated)
    groups, dice = list(pictures.values()), random.Random(SEED)
    samples = [groups, *(dice.choices(groups, k=len(groups)) for _ in range(1000))]
    value, *others = (auroc(each for group in sample for each in group) for sample in samples)
    if value is None:
        return ""
    low, *_, high = quantiles([other for other in others if other is not None], n=40)
    return f"{value:.2f} ({low:.2f}, {high:.2f})"


def gain(rows: list[Row], baseline: list[Row]) -> str:
    right = {(row["image"], row["field"]): is_right(row) for row in baseline}
    found = paired_difference(
        (row["image"], is_right(row) - right[row["image"], row["field"]]) for row in rows
    )
    return (
        f"{100 * found.value:+.1f} ({100 * found.interval[0]:+.1f}, {100 * found.interval[1]:+.1f})"
    )


def figures(method: str, rows: list[Row], baseline: list[Row]) -> dict[str, str]:
    line = {
        "right": percent(rows, is_right),
        "gain": gain(rows, baseline),
        "views": f"{fmean(views(method, row) for row in rows):.1f}",
        "calls": f"{fmean(len(row['trace']['calls']) for row in rows):.1f}",
    }
    if "tiles" not in method:
        sure = [row for row in rows if not row["trace"]["unsure"]]
        line["sure"] = percent(rows, lambda row: not row["trace"]["unsure"])
        line |= {"right when sure": percent(sure, is_right), "AUROC": ranking(rows)}
    if method == "evidence" and rows[0]["truth"] not in ("yes", "no"):
        line["source covers"] = percent(filter(is_right, rows), source_covers_label)
    return line


def main(half: str = "test") -> None:
    for title, (data_set, is_in) in GROUPS.items():
        runs = {method: rows for method in METHODS if (rows := stored(half, data_set, method))}
        if not runs:
            continue
        # Only the pictures that every method has been asked about.
        shared = set.intersection(*({row["image"] for row in rows} for rows in runs.values()))
        runs = {method: [r for r in rows if r["image"] in shared] for method, rows in runs.items()}
        print(f"\n{title}, {len(shared)} pictures")
        for method, rows in runs.items():
            line = figures(
                method, [r for r in rows if is_in(r["field"])], next(iter(runs.values()))
            )
            if title.lower() == data_set and "log-probabilities" not in method:
                seconds = [row["cpu_seconds"] for row in rows if "cpu_seconds" in row]
                line["CPU s alone"] = f"{fmean(each['alone'] for each in seconds):.1f}"
                line["sharing"] = f"{sum(each['all'] for each in seconds) / len(rows):.1f}"
            print(f"  {method}:", "; ".join(f"{k} {v}" for k, v in line.items() if v))


if __name__ == "__main__":
    main(*sys.argv[1:])
