"""Memory, and time on the event loop, when 200 questions are in flight at once."""

import asyncio
import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from langchain_core.outputs import ChatResult

from benchmarks.images import photo
from benchmarks.support import MEGABYTE_SIDE, noise, peak_megabytes
from vic_graph import create_vic_graph
from vic_graph.testing import FakeVisionModel

RUNS = 200


class WaitingModel(FakeVisionModel):
    """Replies only once every run is waiting for it, so that all hold their images together."""

    barrier: Any

    async def _agenerate(self, messages: Any, *_: Any, **__: Any) -> ChatResult:
        await self.barrier.wait()
        return self._generate(messages)


async def loop_cpu_ms(side: int) -> float:
    """The event loop's own CPU time a question."""
    graph = create_vic_graph(WaitingModel(barrier=asyncio.Barrier(RUNS)))
    inputs = [{"question": f"Are there {n} dots?", "images": [noise(n, side)]} for n in range(RUNS)]
    started = time.thread_time()
    outputs = await asyncio.gather(*map(graph.ainvoke, inputs))
    taken = time.thread_time() - started
    assert all(output["answer"] for output in outputs)
    return taken / RUNS * 1000


class SlowModel(FakeVisionModel):
    """Holds its calls until the process is idle, so that all that can be are in flight."""

    async def _agenerate(self, messages: Any, *_: Any, **__: Any) -> ChatResult:
        is_busy = True
        while is_busy:
            started = time.process_time()
            await asyncio.sleep(1)
            is_busy = time.process_time() - started > 0.1
        result = self._generate(messages)
        self.calls.clear()  # A real model keeps no requests.
        return result


async def ask_of_photos(strategy: str) -> None:
    """Each run reads its own 12-megapixel file. Under `adaptive`, no two glances agree."""
    numbers = itertools.count()
    model = SlowModel(lambda call: str(next(numbers)) if call.node == "glance" else None)
    graph = create_vic_graph(model)

    async def ask(path: Path) -> int:
        output = await graph.ainvoke(
            {"question": f"How many of kind {path.stem} are there?", "images": [path]},
            context={"strategy": strategy},
        )
        return len(output["trace"]["regions"])

    data = photo((4032, 3024), "JPEG")
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.jpg") for number in range(RUNS)]
        for number, path in enumerate(paths):
            path.write_bytes(with_own_pixels(data, number))
        views = sum(await asyncio.gather(*map(ask, paths))) / RUNS
    print(
        f"{RUNS} at once, {len(data) / 1e6:.1f} MB photos of 12 MP, {strategy}: "
        f"{peak_megabytes():.0f} MB at the peak, {views:.1f} regions a question"
    )


def with_own_pixels(jpeg: bytes, number: int) -> bytes:
    """Change two steps of the quantisation table, so that no cache knows the photo."""
    table = jpeg.index(b"\xff\xdb\0\x43") + 5
    return jpeg[: table + 1] + bytes([2 + number % 16, 2 + number // 16]) + jpeg[table + 3 :]


def main() -> None:
    if sys.argv[1:]:
        return asyncio.run(ask_of_photos(sys.argv[1]))
    # Each in a process of its own, and first, since a child inherits its parent's peak.
    for strategy in ("vic", "adaptive"):
        subprocess.run([sys.executable, "-m", "benchmarks.concurrency", strategy], check=True)
    tiny, large = (asyncio.run(loop_cpu_ms(side)) for side in (32, MEGABYTE_SIDE))
    print(f"{RUNS} at once, 1 MB images: {peak_megabytes():.0f} MB at the peak")
    print(f"event loop CPU a question: {large:.2f} ms with 1 MB images, {tiny:.2f} ms with 32 px")
    return None


if __name__ == "__main__":
    main()
