"""Time to import the package and to show its help, against importing LangGraph."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.support import ratio

ROUNDS = 9
COMMANDS = {
    "import langgraph.graph": [sys.executable, "-c", "import langgraph.graph"],
    "import vic_graph": [sys.executable, "-c", "import vic_graph"],
    "vic --help": [str(Path(sys.executable).with_name("vic")), "--help"],
}


def seconds(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main() -> None:
    rounds = [[*map(seconds, COMMANDS.values())] for _ in range(ROUNDS)]
    times = list(zip(*rounds, strict=True))
    for name, taken in zip(COMMANDS, times, strict=True):
        print(f"{name:24} {median(taken):.3f} s  {ratio(taken, times[0]):.2f}x")


if __name__ == "__main__":
    main()
