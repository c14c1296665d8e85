"""How the answer rules agree with MathVista's official extractor, which is a model.

Takes a folder with MathVista's testmini.json and its published results/output_*.json.

MathVista's extractor is a model too. `python -m benchmarks.answers FOLDER` compares the rules with
it on its authors' published replies, which were in view when the rules were written:

- GPT-4: 137 of the extractor's 138 right replies are right by us, and 2 of its 739 wrong ones.

- Bard: 328 of 337, and 1 of 651.

- IDEFICS: 178 of 191, and 26 of 802. It makes up more questions, and we read its first answer.

- LLaVA: 199 of 255, and 10 of 739. It restates the question, which is for the judge.

- InstructBLIP: 46 of 216, and 1 of 747. 166 hold no answer, and the extractor supplied one.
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
