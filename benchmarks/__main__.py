"""Run the speed benchmarks, or those that are named, each in a process of its own.

python -m benchmarks [NAME ...]
"""

import os
import subprocess
import sys

SPEED = (
    "startup",
    "overhead",
    "images",
    "closeness",
    "documents",
    "concurrency",
    "scaling",
    "conversation",
    "mutual",
    "check_cost",
    "eval_throughput",
    "embedded",
    "closer_look",
)
NEED_DATA = ("conversation", "eval_throughput", "embedded", "closer_look")


def main() -> int:
    failed = False
    for name in sys.argv[1:] or SPEED:
        print(f"\n# {name}", flush=True)
        if name in NEED_DATA and not os.environ.get("VIC_DATA"):
            print("Skipped: set VIC_DATA to the folder that holds mmvp/ and receipts/.")
        else:
            failed |= bool(subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]))
    return failed


if __name__ == "__main__":
    sys.exit(main())
