"""Run several methods on the embedded model. `accuracy_tables` prints them.

python -m benchmarks.accuracy                   # needs VIC_DATA; run it again to resume
python -m benchmarks.accuracy receipts/graph    # only these runs
"""

import argparse
from pathlib import Path

from benchmarks.halves import DATA_SETS, RECEIPT_SCHEMA, folder_of, half_file, receipt_objects
from vic_graph import VicSettings
from vic_graph.evaluation import evaluate
from vic_graph.models import EMBEDDED_MODEL

FOLDER = Path("runs/accuracy")
TILINGS = (5, 10, 17)
MODELS = {
    "500M": EMBEDDED_MODEL,
    "256M": EMBEDDED_MODEL.replace("500M", "256M"),
    **{f"{tiles} tiles": f"{EMBEDDED_MODEL}?tiles={tiles}" for tiles in TILINGS},
}
EVERYWHERE = {"direct": "direct", "adaptive": "adaptive", "vic": "vic"}
AGREEMENT = {"adaptive, agreement": VicSettings(strategy="adaptive", confidence="agreement")}
HANDOVER = {
    "256M direct": VicSettings(strategy="direct", model="256M"),
    "256M, then 500M": VicSettings(strategy="adaptive", model="256M", doubt_model="500M"),
}

# Methods that share a run share their encoded views, which is most of the time.
RUNS = {
    "receipts/graph": EVERYWHERE | {"vic-closer": "vic-closer"} | AGREEMENT | HANDOVER,
    "coco-objects/graph": EVERYWHERE | AGREEMENT,
    "mmvp/graph": EVERYWHERE,
    "hallusionbench/graph": EVERYWHERE,
    "receipts/objects": {"adaptive": "adaptive"},
    **{
        f"{name}/tiles-{tiles}": {
            f"direct, {tiles} tiles": VicSettings(strategy="direct", model=f"{tiles} tiles")
        }
        for name in ("receipts", "coco-objects")
        for tiles in TILINGS
    },
}


def run(name: str, half: str) -> None:
    data_set, _, part = name.partition("/")
    data = DATA_SETS[data_set]
    typed = part == "objects"
    evaluate(
        data.benchmark,
        receipt_objects(half) if typed else half_file(data_set, half),
        FOLDER / half / name,
        images=folder_of(data_set) / data.images,
        methods=RUNS[name],
        model=EMBEDDED_MODEL,
        models=MODELS,
        response_format=RECEIPT_SCHEMA if typed else None,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", metavar="RUN", help=", ".join(RUNS))
    parser.add_argument("--half", choices=("tune", "test"), default="test")
    args = parser.parse_args()
    for name in args.runs or RUNS:
        run(name, args.half)


if __name__ == "__main__":
    main()
