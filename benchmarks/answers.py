"""How the answer rules agree with MathVista's official extractor, which is a model.

Takes a folder with MathVista's testmini.json and its published results/output_*.json.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

from vic_graph.evaluation.datasets import load_questions
from vic_graph.evaluation.grading.verdicts import grade


class Agreement(NamedTuple):
    found: int
    official_right: int
    """Replies in which the official extractor found the gold answer or its letter."""
    called_right: int
    official_wrong: int
    """Replies that the official scorer calls wrong, even after its nearest-option guess."""


def agreement(folder: Path, results: Path) -> Agreement:
    rows = json.loads(results.read_text(encoding="utf-8"))
    right, wrong = [], []
    for question in load_questions("mathvista", folder, need_images=False):
        row = rows[question.id]
        reply = (row.get("response") or "").strip()
        correct = grade(question, reply).correct
        if str(row["extraction"]).strip() in (row["answer"], question.answer):
            right.append(correct)
        elif not row["true_false"]:
            wrong.append(correct)
    return Agreement(sum(right), len(right), sum(wrong), len(wrong))


def main(folder: Path) -> None:
    for results in sorted(folder.glob("results/output_*.json")):
        found, right, called_right, wrong = agreement(folder, results)
        print(
            f"{results.stem:<34} found {found}/{right} ({found / right:.1%}), "
            f"wrong called right {called_right}/{wrong} ({called_right / wrong:.1%})"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
