"""Memory, and time on the event loop, when 200 questions with 1 MB images are in flight at once."""

import asyncio
import time
from typing import Any

from langchain_core.outputs import ChatResult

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


def main() -> None:
    tiny, large = (asyncio.run(loop_cpu_ms(side)) for side in (8, MEGABYTE_SIDE))
    print(f"{RUNS} at once: {peak_megabytes():.0f} MB at the peak")
    print(f"event loop CPU a question: {large:.2f} ms with 1 MB images, {tiny:.2f} ms with 8 px")


if __name__ == "__main__":
    main()
