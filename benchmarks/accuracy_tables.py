"""Print tables from the runs that `benchmarks.accuracy` has finished.

python -m benchmarks.accuracy_tables    # needs VIC_DATA
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from PIL import Image

from benchmarks.accuracy import FOLDER, RUNS
from benchmarks.halves import DATA_SETS, RECEIPT_QUESTIONS, folder_of, receipts
from vic_graph.evaluation import load_results
from vic_graph.evaluation.analysis.confidence import auroc
from vic_graph.evaluation.analysis.statistics import paired_difference
from vic_graph.evaluation.runs.folder import read_run

Row = dict[str, Any]
Rows = dict[str, Row]
"""One method's rows, by question id."""

TOKENS_A_TILE = 66  # With its two markers.


def read(name: str) -> dict[str, Rows]:
    """A run's methods, each row with its trace."""
    folder = FOLDER / "test" / name
    if not folder.exists():
        return {}
    traces = {(row["method"], row["id"]): row.get("trace") for row in read_run(folder).rows()}
    methods: dict[str, Rows] = {}
    for row in load_results(folder):
        methods.setdefault(row["method"], {})[row["id"]] = row | {
            "trace": traces[row["method"], row["id"]]
        }
    return methods


def methods_on(data_set: str) -> dict[str, Rows]:
    """Those that have answered every question."""
    names = [n for n in RUNS if n.startswith(f"{data_set}/") and not n.endswith("objects")]
    return {
        method: rows
        for name in names
        for method, rows in read(name).items()
        if len(rows) == len(read_run(FOLDER / "test" / name).questions)
    }


def views(method: str, row: Row, direct: Row) -> int:
    """The tiles that the question would encode if it ran alone."""
    if "tiles" in method:
        return 1 + (row["input_tokens"] - direct["input_tokens"]) // TOKENS_A_TILE
    overviews = len({call["model"] for call in row["trace"]["calls"]})
    return overviews + ("agreement" in method) + len(row["trace"]["regions"])


def difference(pairs: Iterable[tuple[str, Rows, Rows]]) -> str:
    found = paired_difference(
        ((data_set, row["group"]), bool(row["correct"]) - bool(reference[id]["correct"]))
        for data_set, rows, reference in pairs
        for id, row in rows.items()
    )
    low, high = (f"{100 * edge:+.1f}" for edge in found.interval)
    return f"{100 * found.value:+.1f} ({low}, {high})".replace("-", "−")


def percent(values: Iterable[float | None]) -> str:
    return f"{100 * fmean(value or 0 for value in values):.1f}"


def line(data_set: str, method: str, rows: Rows, direct: Rows) -> Row:
    each = rows.values()
    cells = {data_set: method, "Right": percent(row["correct"] for row in each)}
    if data_set == "receipts":
        scores = (row["correct"] if row["score"] is None else row["score"] for row in each)
        cells["By ANLS"] = percent(scores)
    elif data_set != "mmvp":
        cells["Yes"] = percent(row["extracted"] == "yes" for row in each)
    rated = [(row["confidence"], row["correct"]) for row in each if row["confidence"] is not None]
    return cells | {
        "Calls": f"{fmean(row['calls'] for row in each):.2f}",
        "Views": f"{fmean(views(method, row, direct[id]) for id, row in rows.items()):.1f}",
        "Against `direct`": "" if rows is direct else difference([(data_set, rows, direct)]),
        "AUROC": f"{auroc(rated):.2f}" if rated else "",
    }


def sureness(data_set: str, rows: Rows) -> Row:
    sure = [row["correct"] for row in rows.values() if not row["unsure"]]
    return {
        "`adaptive` on": data_set,
        "Went deeper": percent(len(row["trace"]["calls"]) > 1 for row in rows.values()),
        "Sure": percent(not row["unsure"] for row in rows.values()),
        "Right when sure": percent(sure),
        "Right when unsure": percent(row["correct"] for row in rows.values() if row["unsure"]),
    }


def labelled_boxes(image: str, label: str) -> Iterator[list[float]]:
    """The boxes of the receipt's lines that hold the label, or are a long part of it."""
    folder = folder_of("receipts")
    size, wanted = Image.open(folder / "img" / image).size, re.sub(r"\W", "", label).upper()
    for entry in (folder / "box" / f"{Path(image).stem}.csv").read_text().split("\n"):
        *corners, text = entry.split(",", 8)
        text = re.sub(r"\W", "", text).upper()
        if corners and (wanted in text or (text in wanted and len(text) > len(wanted) / 2)):
            xs, ys = ([int(edge) for edge in corners[axis::2]] for axis in (0, 1))
            edges = (min(xs), min(ys), max(xs), max(ys))
            yield [edge / side for edge, side in zip(edges, size * 2, strict=True)]


def holds(outer: list[float], inner: list[float]) -> bool:
    slack = 0.005  # The labelled boxes have a margin of their own.
    return all(
        outer[n] - slack <= inner[n] and inner[n + 2] <= outer[n + 2] + slack for n in (0, 1)
    )


def regions_line(field: str, rows: Rows) -> Row:
    in_one, in_all = [], []
    for image, labels in receipts("test").items():
        boxes = [r["box"] for r in rows[f"{Path(image).stem}-{field}"]["trace"]["regions"]]
        if boxes and (labelled := list(labelled_boxes(image, labels[field]))):
            lefts, tops, rights, bottoms = zip(*boxes, strict=True)
            whole = [min(lefts), min(tops), max(rights), max(bottoms)]
            in_one.append(any(holds(box, text) for box in boxes for text in labelled))
            in_all.append(any(holds(whole, text) for text in labelled))
    counts = {"Field": field, "Closer looks": str(len(in_one))}
    return counts | {"Within the views": percent(in_all), "Whole in one view": percent(in_one)}


def object_lines(objects: Rows, questions: Rows) -> list[Row]:
    by_receipt = {
        "One schema": [
            [row[f"{f}.correct"] for f in RECEIPT_QUESTIONS] for row in objects.values()
        ],
        "Three questions": [
            [questions[f"{id}-{f}"]["correct"] for f in RECEIPT_QUESTIONS] for id in objects
        ],
    }
    print(f"Valid objects: {sum(not row['error'] for row in objects.values())} of {len(objects)}\n")
    return [
        {"`adaptive`": name}
        | {f: percent(each[n] for each in verdicts) for n, f in enumerate(RECEIPT_QUESTIONS)}
        | {"All fields": percent(right for each in verdicts for right in each)}
        | {"Whole object": percent(map(all, verdicts))}
        for name, verdicts in by_receipt.items()
    ]


def print_table(lines: list[Row]) -> None:
    print("| " + " | ".join(lines[0]) + " |\n|---|" + "--:|" * (len(lines[0]) - 1))
    print("".join(f"| {' | '.join(cells.values())} |\n" for cells in lines))


def main() -> None:
    sets = {name: methods for name in DATA_SETS if "adaptive" in (methods := methods_on(name))}
    for name, methods in sets.items():
        print_table([line(name, *method, methods["direct"]) for method in methods.items()])
    others = {name: methods for name, methods in sets.items() if name != "receipts"}
    for method in ("adaptive", "vic"):
        if pairs := [(name, m[method], m["direct"]) for name, m in others.items() if method in m]:
            print(f"{method}, pooled over {[name for name, *_ in pairs]}: {difference(pairs)}\n")
    print_table([sureness(name, methods["adaptive"]) for name, methods in sets.items()])
    if on_receipts := sets.get("receipts"):
        adaptive = on_receipts["adaptive"]
        for method in (method for method in on_receipts if "tiles" in method):
            print(
                f"adaptive against {method}: {difference([('', adaptive, on_receipts[method])])}\n"
            )
        print_table([regions_line(field, adaptive) for field in RECEIPT_QUESTIONS])
        if objects := read("receipts/objects"):
            print_table(object_lines(objects["adaptive"], adaptive))


if __name__ == "__main__":
    main()
