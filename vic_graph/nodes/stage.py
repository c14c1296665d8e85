"""Nodes that are written once and run both sync and async.

A stage is a generator: it yields one request, is sent the reply, and returns its state update.
"""

from collections.abc import Callable, Generator
from typing import Any, Protocol

from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langgraph.config import get_stream_writer

Update = dict[str, Any]


class _Pending(Protocol):
    def run(self, config: RunnableConfig) -> Any: ...
    async def arun(self, config: RunnableConfig) -> Any: ...


Stage = Generator[_Pending, Any, Update]


class StageNode(Runnable[Any, Update]):
    def __init__(self, stage: Callable[[Any], Stage]) -> None:
        self._stage = stage

    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Update:
        stage, reply = self._stage(input), None
        while not isinstance(step := _resume(stage, reply), dict):
            reply = step.run(config or ensure_config())
        return step

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Update:
        stage, reply = self._stage(input), None
        while not isinstance(step := _resume(stage, reply), dict):
            reply = await step.arun(config or ensure_config())
        return step


def report(event: str, **details: object) -> None:
    """Send a progress event to the `custom` stream."""
    get_stream_writer()({"vic": event, **details})


def _resume(stage: Stage, reply: object) -> _Pending | Update:
    try:
        return stage.send(reply)
    except StopIteration as finished:
        update: Update = finished.value
        return update
