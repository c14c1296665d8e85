"""What a node may yield, and the two loops that carry it out."""

import asyncio
import hashlib
import json
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, TypeVar

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig, run_in_executor
from langchain_core.runnables.config import get_executor_for_config, merge_configs
from langgraph.constants import TAG_NOSTREAM

from vic_graph.errors import VicError
from vic_graph.models import CallOptions, ModelHandle, Reply
from vic_graph.models.options import CALL_LABEL
from vic_graph.runtime.budget import ByteBudget

Result = TypeVar("Result")


@dataclass
class CallLog:
    """The calls of one node, in the order that it asked for them."""

    config: RunnableConfig
    budget: ByteBudget
    known: dict[str, Reply] = field(default_factory=dict)
    """Replies that are at hand already, by their request's key."""
    _entries: "list[tuple[Request, Reply] | CallLog]" = field(default_factory=list)

    def __iter__(self) -> "Iterator[tuple[Request, Reply]]":
        for entry in self._entries:
            yield from entry if isinstance(entry, CallLog) else [entry]

    def add(self, request: "Request", reply: Reply) -> Reply:
        self._entries.append((request, reply))
        return reply

    def recall(self, request: "Request") -> Reply | None:
        return self.known.get(request.key) if self.known else None

    def branch(self) -> "CallLog":
        """For work that runs beside other work, so that the order does not depend on timing."""
        self._entries.append(log := CallLog(self.config, self.budget, self.known))
        return log


class Work(Protocol):
    def run(self, log: CallLog) -> Any: ...
    async def arun(self, log: CallLog) -> Any: ...


Calls = Generator[Work, Any, Result]
"""A function that yields its calls and returns a `Result`."""


def run(calls: Work | Calls[Any], log: CallLog) -> Any:
    if not isinstance(calls, Generator):
        return calls.run(log)
    step = _advance(calls, None)
    while not isinstance(step, StopIteration):
        try:
            outcome = step.run(log)
        except VicError as error:
            outcome = error
        step = _advance(calls, outcome)
    return step.value


async def arun(calls: Work | Calls[Any], log: CallLog) -> Any:
    if not isinstance(calls, Generator):
        return await calls.arun(log)
    step = _advance(calls, None)
    while not isinstance(step, StopIteration):
        try:
            outcome = await step.arun(log)
        except VicError as error:
            outcome = error
        step = _advance(calls, outcome)
    return step.value


def _advance(calls: Calls[Any], outcome: object) -> Work | StopIteration:
    """A `VicError` is raised where the work was yielded, so that a node can catch it."""
    try:
        return calls.throw(outcome) if isinstance(outcome, VicError) else calls.send(outcome)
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
    image_bytes: int = 0
    """LangChain copies a call's images, so an async one waits for that much memory."""

    @cached_property
    def key(self) -> str:
        """The same for the same messages to the same model, in any process."""
        messages = [(message.type, message.content) for message in self.messages]
        limit = {"max_tokens": self.options.max_tokens} if self.options.max_tokens else {}
        content = json.dumps([self.model.identity, limit, messages], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()

    def run(self, log: CallLog) -> Reply:
        with self._labelled(log.config) as config:
            reply = log.recall(self) or self.model.call(self.messages, config, self.options)
        return log.add(self, reply)

    async def arun(self, log: CallLog) -> Reply:
        async with log.budget.holding(self.image_bytes):
            with self._labelled(log.config) as config:
                known = log.recall(self)
                reply = known or await self.model.acall(self.messages, config, self.options)
        return log.add(self, reply)

    @contextmanager
    def _labelled(self, config: RunnableConfig) -> Iterator[RunnableConfig]:
        token = CALL_LABEL.set(self.options.node)
        try:
            yield config if self.streamed else merge_configs(config, {"tags": [TAG_NOSTREAM]})
        finally:
            CALL_LABEL.reset(token)


@dataclass(frozen=True)
class Parallel:
    """Requests, or generators of them, side by side. Their results come back in order."""

    parts: Sequence[Work | Calls[Any]]

    def run(self, log: CallLog) -> list[Any]:
        if len(self.parts) < 2:
            return [run(part, log) for part in self.parts]
        with get_executor_for_config({"max_concurrency": self._width(log)}) as executor:
            return list(executor.map(run, self.parts, [log.branch() for _ in self.parts]))

    async def arun(self, log: CallLog) -> list[Any]:
        slots = asyncio.Semaphore(self._width(log))

        async def in_turn(part: Work | Calls[Any], branch: CallLog) -> Any:
            async with slots:
                return await arun(part, branch)

        tasks = [asyncio.create_task(in_turn(part, log.branch())) for part in self.parts]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    def _width(self, log: CallLog) -> int:
        return log.config.get("max_concurrency") or min(len(self.parts), 32)


@dataclass(frozen=True)
class InThread:
    """Work on pixels or on a page's text, which must not block an event loop."""

    work: Callable[[], Any]

    def run(self, log: CallLog) -> Any:
        return self.work()

    async def arun(self, log: CallLog) -> Any:
        return await run_in_executor(log.config, self.work)


@dataclass(frozen=True)
class Awaiting:
    """Work that a pool of its own is doing. An async run waits for it without taking a thread."""

    future: Future[Any]

    def run(self, log: CallLog) -> Any:
        return self.future.result()

    async def arun(self, log: CallLog) -> Any:
        return await asyncio.wrap_future(self.future)
