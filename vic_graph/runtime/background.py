"""A call that one step starts and a later step collects, since a step waits for all its nodes.

Only a ticket is stored. Where the call is lost, as in another process, collecting makes it anew.
"""

import asyncio
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import ContextThreadPoolExecutor

from vic_graph.models import Reply
from vic_graph.recent import Recent
from vic_graph.runtime.calls import Request

_CALLS: Recent[Any] = Recent(4096)


@dataclass(frozen=True)
class Start:
    """Gives a ticket at once."""

    request: Request

    def run(self, config: RunnableConfig) -> str:
        executor = ContextThreadPoolExecutor(1)
        call = executor.submit(self.request.run, config) if _may_overlap(config) else None
        executor.shutdown(wait=False)
        return _keep(str(uuid4()), call)

    async def arun(self, config: RunnableConfig) -> str:
        call = asyncio.create_task(self.request.arun(config)) if _may_overlap(config) else None
        if call:  # Or asyncio would log the error of a run that ended before collecting it.
            call.add_done_callback(lambda _: call.cancelled() or call.exception())
        return _keep(str(uuid4()), call)


@dataclass(frozen=True)
class Collect:
    """Gives the ticket's `Reply`, once: a retry or a fork calls again."""

    ticket: str
    request: Request

    def run(self, config: RunnableConfig) -> Reply:
        call = self._take()
        reply: Reply = (
            call.result()
            if isinstance(call, Future) or _has_ended(call)
            else self.request.run(config)
        )
        return reply

    async def arun(self, config: RunnableConfig) -> Reply:
        call = self._take()
        if isinstance(call, Future):
            call = asyncio.wrap_future(call)
        is_live = call and not call.done() and call.get_loop() is asyncio.get_running_loop()
        reply: Reply = await (call if is_live or _has_ended(call) else self.request.arun(config))
        return reply

    def _take(self) -> Any:
        call = _CALLS.get(self.ticket)
        _keep(self.ticket, None)
        return call


def _keep(ticket: str, call: object) -> str:
    _CALLS.put(ticket, call)
    return ticket


def _may_overlap(config: RunnableConfig) -> bool:
    return config.get("max_concurrency") != 1


def _has_ended(call: asyncio.Future[Reply] | None) -> bool:
    return call is not None and call.done() and not call.cancelled()
