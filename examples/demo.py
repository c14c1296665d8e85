"""Watch the embedded model cite the print, misread it, doubt a question, and check an answer.

python -m examples.demo    # It needs no key and costs nothing.
"""

import shlex
import sys
from pathlib import Path

from examples.pictures import receipt_on_a_desk, save_dialog
from vic_graph.cli import main as vic

MODEL = "local:HuggingFaceTB/SmolVLM-500M-Instruct"
RECEIPT, DIALOG = "runs/demo/receipt.png", "runs/demo/dialog.png"
BUTTON = '"Why is the red Delete button greyed out?"'
CASES = [
    (f'ask {RECEIPT} "What is the total?" --strategy adaptive --evidence', "47.85"),
    (f'ask {RECEIPT} "How much is the tax?" --strategy direct --evidence', "7.98"),
    (f"ask {DIALOG} {BUTTON} --strategy direct", "There is no such button."),
    (f"ask {DIALOG} {BUTTON} --check-premises", "There is no such button."),
    (f'check {DIALOG} --answer "A Save button is beside a trash can."', "There is no trash can."),
]
SURE, UNSURE = 0, 3  # Any other exit status is a failure.


def main() -> int:
    Path(RECEIPT).parent.mkdir(parents=True, exist_ok=True)
    receipt_on_a_desk().save(RECEIPT)
    save_dialog().save(DIALOG)
    for command, truth in CASES:
        print(f"$ vic {command}", flush=True)
        if (status := vic([*shlex.split(command), "--model", MODEL])) not in (SURE, UNSURE):
            return status
        print(f"The truth: {truth}\n", flush=True)
    print("These pictures were chosen to show the method: a model this small is often wrong.")
    print("Set OPENAI_API_KEY or GOOGLE_API_KEY, and `vic` uses that provider.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
