"""Watch the embedded model doubt, look closer and plan blind. It needs no key and costs nothing.

python -m examples.demo
"""

import sys
from pathlib import Path

from examples.pictures import bar_chart, ticket_on_a_desk
from vic_graph.cli import main as vic

MODEL = "local:HuggingFaceTB/SmolVLM-500M-Instruct"
FOLDER = Path("runs/demo")
CASES = [
    ("ticket.png", ticket_on_a_desk, "What is the total?", "adaptive", "47.85"),
    ("chart.png", bar_chart, "Which fruit has the tallest bar?", "vic", "Pears"),
]


def main() -> int:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, draw, question, strategy, truth in CASES:
        path = FOLDER / name
        draw().save(path)
        print(f'$ vic ask {path} "{question}" --strategy {strategy}', flush=True)
        if status := vic(["ask", str(path), question, "--strategy", strategy, "--model", MODEL]):
            return status
        print(f"The truth: {truth}\n")
    print("These pictures were chosen to show the method: a model this small is often wrong.")
    print("Set OPENAI_API_KEY or GOOGLE_API_KEY, and `vic ask` uses that provider.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
