"""What a node may yield, and the two loops that carry it out."""

import asyncio
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig, run_in_executor
from langchain_core.runnables.config import get_executor_for_config, merge_configs
from langgraph.constants import TAG_NOSTREAM

from vic_graph.errors import VicModelError
from vic_graph.models import CallOptions, ModelHandle, Reply

Result = TypeVar("Result")


class Work(Protocol):
    def run(self, config: RunnableConfig) -> Any: ...
    async def arun(self, config: RunnableConfig) -> Any: ...


Calls = Generator[Work, Any, Result]
"""A function that yields its calls and returns a `Result`."""


def run(calls: Work | Calls[Any], config: RunnableConfig) -> Any:
    if not isinstance(calls, Generator):
        return calls.run(config)
    step = _advance(calls, None)
    while not isinstance(step, StopIteration):
        try:
            outcome = step.run(config)
        except VicModelError as error:
            outcome = error
        step = _advance(calls, outcome)
    return step.value


async def arun(calls: Work | Calls[Any], config: RunnableConfig) -> Any:
    if not isinstance(calls, Generator):
        return await calls.arun(config)
    step = _advance(calls, None)
    while not isinstance(step, StopIteration):
        try:
            outcome = await step.arun(config)
        except VicModelError as error:
            outcome = error
        step = _advance(calls, outcome)
    return step.value


def _advance(calls: Calls[Any], outcome: object) -> Work | StopIteration:
    """A `VicModelError` is raised where the work was yielded, so that a node can catch it."""
    try:
        return calls.throw(outcome) if isinstance(outcome, VicModelError) else calls.send(outcome)
    except StopIteration as end:
        return end.with_traceback(None)


@dataclass(frozen=True)
class Request:
    """One model call, which gives a `Reply`."""

    model: ModelHandle
    messages: list[BaseMessage]
    options: CallOptions
    streamed: bool = False
    """Whether its tokens belong in the graph's `messages` stream."""

    def run(self, config: RunnableConfig) -> Reply:
        return self.model.call(self.messages, self._tagged(config), self.options)

    async def arun(self, config: RunnableConfig) -> Reply:
        return await self.model.acall(self.messages, self._tagged(config), self.options)

    def _tagged(self, config: RunnableConfig) -> RunnableConfig:
        return config if self.streamed else merge_configs(config, {"tags": [TAG_NOSTREAM]})


@dataclass(frozen=True)
class Parallel:
    """Requests, or generators of them, side by side. Their results come back in order."""

    parts: Sequence[Work | Calls[Any]]

    def run(self, config: RunnableConfig) -> list[Any]:
        if len(self.parts) < 2:
            return [run(part, config) for part in self.parts]
        with get_executor_for_config({"max_concurrency": self._width(config)}) as executor:
            return list(executor.map(lambda part: run(part, config), self.parts))

    async def arun(self, config: RunnableConfig) -> list[Any]:
        slots = asyncio.Semaphore(self._width(config))

        async def in_turn(part: Work | Calls[Any]) -> Any:
            async with slots:
                return await arun(part, config)

        tasks = [asyncio.create_task(in_turn(part)) for part in self.parts]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    def _width(self, config: RunnableConfig) -> int:
        return config.get("max_concurrency") or min(len(self.parts), 32)


@dataclass(frozen=True)
class InThread:
    """Work on pixels, which must not block an event loop."""

    work: Callable[[], Any]

    def run(self, config: RunnableConfig) -> Any:
        return self.work()

    async def arun(self, config: RunnableConfig) -> Any:
        return await run_in_executor(config, self.work)
