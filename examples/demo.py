"""Watch the embedded model plan blind, look and answer. It needs no key and costs nothing.

python -m examples.demo
"""

import sys
from pathlib import Path

from examples.pictures import bar_chart, doctored_ebbinghaus
from vic_graph import ask
from vic_graph.cli import main as vic

MODEL = "local:HuggingFaceTB/SmolVLM-500M-Instruct"
FOLDER = Path("runs/demo")
CASES = [
    (
        "illusion.png",
        doctored_ebbinghaus,
        "Are the two orange circles the same size?",
        "No. The figure is doctored: the right one is twice as wide.",
    ),
    ("chart.png", bar_chart, "Which fruit has the tallest bar?", "Pears."),
]


def main() -> int:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, draw, question, truth in CASES:
        path = FOLDER / name
        draw().save(path)
        print(f'$ vic ask {path} "{question}"', flush=True)
        if status := vic(["ask", str(path), question, "--model", MODEL]):
            return status
        print(f"\nAsked directly: {ask(question, path, model=MODEL, strategy='direct')}")
        print(f"The truth:      {truth}\n")
    print("A model this small is for trying things out, and is often wrong.")
    print("Set OPENAI_API_KEY or GOOGLE_API_KEY, and `vic ask` uses that provider.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
