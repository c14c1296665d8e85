"""How CPU time and memory grow with ten times the questions, images or turns."""

import time
import tracemalloc
from collections.abc import Callable

from langgraph.checkpoint.memory import InMemorySaver

from benchmarks.support import noise, ratio
from vic_graph import create_vic_graph
from vic_graph.testing import FakeVisionModel

ROUNDS = 5
IMAGES = [noise(seed, 224) for seed in range(10)]


def questions(count: int) -> None:
    graph = create_vic_graph(FakeVisionModel())
    for n in range(count):
        graph.invoke({"question": f"Are there {n} dots?", "images": IMAGES[:1]})


def images(count: int) -> None:
    graph = create_vic_graph(FakeVisionModel())
    for n in range(20):
        graph.invoke({"question": f"Are there {n} dots?", "images": IMAGES[:count]})


def turns(count: int) -> None:
    graph = create_vic_graph(FakeVisionModel(), checkpointer=InMemorySaver())
    for n in range(count):
        turn = {"question": f"Are there {n} dots?", "images": [] if n else IMAGES[:1]}
        graph.invoke(turn, {"configurable": {"thread_id": "1"}})


def cpu_seconds(work: Callable[[int], None], size: int) -> float:
    started = time.process_time()
    work(size)
    return time.process_time() - started


def peak_bytes(work: Callable[[int], None], size: int) -> int:
    tracemalloc.start()
    work(size)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def main() -> None:
    for work, usual in ((questions, 30), (images, 1), (turns, 10)):
        sizes = (usual, usual * 10)
        rounds = [[cpu_seconds(work, size) for size in sizes] for _ in range(ROUNDS)]
        fast, slow = zip(*rounds, strict=True)
        small, large = (peak_bytes(work, size) for size in sizes)
        print(
            f"{work.__name__:10} {sizes[0]:3} to {sizes[1]:3}:"
            f"  time {ratio(slow, fast):.1f}x  memory {large / small:.1f}x"
        )


if __name__ == "__main__":
    main()
