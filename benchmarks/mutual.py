"""`mutual` where `cot` is slow, against the slower path plus the last call."""

import asyncio
import time

from benchmarks.support import noise
from vic_graph import VicSettings, create_vic_graph
from vic_graph.testing import FakeCall, FakeVisionModel

CALL_SECONDS = 1.0


def main() -> None:
    inputs = {"question": "How many dots?", "images": [noise(0, 64)]}
    for cot_seconds in (2.0, 4.0):

        def respond(call: FakeCall, cot_seconds: float = cot_seconds) -> None:
            time.sleep(cot_seconds if call.node == "cot" else CALL_SECONDS)

        settings = VicSettings(strategy="mutual", reuse_plans=False)
        graph = create_vic_graph(FakeVisionModel(respond), settings=settings)
        least = max(cot_seconds, 3 * CALL_SECONDS) + CALL_SECONDS
        for is_async in (False, True):
            started = time.perf_counter()
            asyncio.run(graph.ainvoke(inputs)) if is_async else graph.invoke(inputs)
            taken = time.perf_counter() - started
            print(
                f"cot {cot_seconds:.0f} s, {'async' if is_async else 'sync '}: {taken:.2f} s, "
                f"against {least:.2f} s: {taken / least:.2f}x"
            )


if __name__ == "__main__":
    main()
