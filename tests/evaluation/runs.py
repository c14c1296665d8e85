"""What the tests of `vic eval` share: a small table, and a look into a run folder."""

import json
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from vic_graph.evaluation import evaluate


@dataclass
class Exam:
    """A custom table whose question N asks about "thing N". Odd ones have the answer yes."""

    table: Path
    out: Path

    @classmethod
    def make(cls, folder, questions=6):
        lines = ["id,image,question,answer"]
        for number in range(1, questions + 1):
            Image.new("RGB", (16, 16), (number, 0, 0)).save(folder / f"{number}.png")
            answer = "yes" if number % 2 else "no"
            lines.append(f"{number},{number}.png,Is thing {number} there?,{answer}")
        (folder / "questions.csv").write_text("\n".join(lines) + "\n")
        return cls(folder / "questions.csv", folder / "run")

    def run(self, model=None, methods="direct", **flags):
        return evaluate("custom", self.table, self.out, model=model, methods=methods, **flags)

    def arguments(self, *flags):
        return ["eval", "custom", "--data", str(self.table), "--out", str(self.out), *flags]

    @property
    def results(self):
        return self.out / "results.jsonl"

    def rows(self):
        return [json.loads(line) for line in self.results.read_text().splitlines()]

    def files(self):
        return {path: path.read_bytes() for path in self.out.rglob("*") if path.is_file()}


def failing_on(text, error=None):
    def respond(call):
        if text in call.text:
            raise error or RuntimeError("the line went dead")

    return respond
