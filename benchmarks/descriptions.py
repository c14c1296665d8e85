"""The embedded model checks its own descriptions of photos. Are invented objects contradicted?

python -m benchmarks.descriptions             # needs VIC_DATA; run it again to resume
python -m benchmarks.descriptions --photos 0  # only print what has been run

An object counts as named if the description has its COCO name, and as invented if the photo's
labels lack it. One that the model does not list as a claim counts as not contradicted.
"""

import argparse
import json
import re
from pathlib import Path

from benchmarks.halves import folder_of
from vic_graph import ask
from vic_graph.evaluation.analysis.statistics import share
from vic_graph.models import EMBEDDED_MODEL

FILE = Path("runs/descriptions.jsonl")
QUESTION = "Describe this image in detail."
OTHER_NAMES = {"person": "man|men|woman|women|people|boy|girl|child|children"}
# In a description, these are more often a colour or a verb.
UNCLEAR = {"orange", "train"}


def names(text: str, label: str) -> bool:
    return bool(re.search(rf"\b(?:{label}(?:e?s)?|{OTHER_NAMES.get(label, label)})\b", text, re.I))


def stored() -> list[dict]:
    return [*map(json.loads, FILE.read_text().splitlines())] if FILE.exists() else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=116)
    folder = folder_of("coco-objects")
    labels = json.loads((folder / "objects.json").read_text())
    FILE.parent.mkdir(exist_ok=True)
    done = {row["image"] for row in stored()}
    for image in sorted({*sorted(labels)[: parser.parse_args().photos]} - done):
        settings = {"strategy": "direct", "confidence": "auto"}
        result = ask(QUESTION, folder / "images" / image, model=EMBEDDED_MODEL, **settings)
        row = {"image": image, "answer": result.answer, "claims": result.claims}
        with FILE.open("a") as file:
            print(json.dumps(row | {"calls": len(result.calls)}), file=file)

    outcomes: dict[bool, list[tuple[str, float]]] = {True: [], False: []}
    for row in stored():
        refuted = " ".join(c["text"] for c in row["claims"] if c["verdict"] == "contradicted")
        for label in {label for own in labels.values() for label in own} - UNCLEAR:
            if names(row["answer"], label):
                outcomes[label in labels[row["image"]]].append(
                    (row["image"], names(refuted, label))
                )
    print(f"{len(stored())} photos, {sum(row['calls'] for row in stored())} calls")
    for is_true, title in ((False, "Invented"), (True, "True")):
        if counted := outcomes[is_true]:
            interval = ", ".join(f"{100 * edge:.0f}" for edge in share(counted).interval or ())
            found = sum(is_contradicted for _, is_contradicted in counted)
            print(f"{title} objects contradicted: {found} of {len(counted)} ({interval})")


if __name__ == "__main__":
    main()
