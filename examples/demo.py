"""Watch the embedded model cite the print, get caught misreading it, and doubt a question.

python -m examples.demo    # It needs no key and costs nothing.
"""

import shlex
import sys
from pathlib import Path

from examples.pictures import receipt_on_a_desk, save_dialog
from vic_graph.cli import main as vic

MODEL = "local:HuggingFaceTB/SmolVLM-500M-Instruct"
RECEIPT, DIALOG = Path("runs/demo/receipt.png"), Path("runs/demo/dialog.png")
BUTTON = "Why is the red Delete button greyed out?"
CASES = [
    (RECEIPT, "What is the total?", "--strategy adaptive --evidence", "47.85"),
    (RECEIPT, "How much is the tax?", "--strategy direct --evidence", "7.98"),
    (DIALOG, BUTTON, "--strategy direct", "There is no such button."),
    (DIALOG, BUTTON, "--check-premises", "There is no such button."),
]


def main() -> int:
    RECEIPT.parent.mkdir(parents=True, exist_ok=True)
    receipt_on_a_desk().save(RECEIPT)
    save_dialog().save(DIALOG)
    for path, question, flags, truth in CASES:
        print(f'$ vic ask {path} "{question}" {flags}', flush=True)
        if status := vic(["ask", str(path), question, *shlex.split(flags), "--model", MODEL]):
            return status
        print(f"The truth: {truth}\n", flush=True)
    print("These pictures were chosen to show the method: a model this small is often wrong.")
    print("Set OPENAI_API_KEY or GOOGLE_API_KEY, and `vic ask` uses that provider.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
