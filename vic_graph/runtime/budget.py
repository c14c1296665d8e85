"""A bound on the memory that the calls of many async runs hold at once."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

BYTES_IN_FLIGHT = 300_000_000


@dataclass
class _Queue:
    held: int = 0
    waiting: deque[tuple[int, asyncio.Event]] = field(default_factory=deque)


class ByteBudget:
    """Lets work in, first come first served, while its bytes fit. Each event loop has its own."""

    def __init__(self) -> None:
        self._queues: dict[asyncio.AbstractEventLoop, _Queue] = {}

    @asynccontextmanager
    async def holding(self, size: int) -> AsyncIterator[None]:
        if not size:
            yield
            return
        loop = asyncio.get_running_loop()
        queue, admitted = self._queues.setdefault(loop, _Queue()), asyncio.Event()
        queue.waiting.append((size, admitted))
        try:
            _admit(queue)
            await admitted.wait()
            yield
        finally:
            if admitted.is_set():
                queue.held -= size
            else:
                queue.waiting.remove((size, admitted))
            _admit(queue)
            if not queue.held:
                self._queues.pop(loop, None)


def _admit(queue: _Queue) -> None:
    while queue.waiting and (not queue.held or queue.held + queue.waiting[0][0] <= BYTES_IN_FLIGHT):
        size, admitted = queue.waiting.popleft()
        queue.held += size
        admitted.set()
