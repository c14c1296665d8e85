"""A LangGraph node from a generator, so that one function serves `invoke` and `ainvoke`."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langgraph.config import get_stream_writer

from vic_graph.runtime.calls import Calls, arun, run

Update = dict[str, Any]


class GeneratorNode(Runnable[Any, Update]):
    def __init__(
        self,
        function: Callable[[Any], Calls[Update]],
        reserve_memory: Callable[[Any], AbstractAsyncContextManager[object]] = nullcontext,
    ) -> None:
        """An async run first waits for its memory. Sync runs are bounded by their threads."""
        self._function, self._reserve_memory = function, reserve_memory

    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Update:
        update: Update = run(self._function(input), config or ensure_config())
        return update

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Update:
        async with self._reserve_memory(input):
            update: Update = await arun(self._function(input), config or ensure_config())
        return update


def merged(*updates: Update) -> Update:
    """One update from several. Their calls and warnings add up, as they do in the state."""
    whole = {key: value for update in updates for key, value in update.items()}
    for key in whole.keys() & {"calls", "reused", "warnings"}:
        whole[key] = [item for update in updates for item in update.get(key, ())]
    return whole


def emit(event: str, **details: object) -> None:
    """Send a progress event to the `custom` stream."""
    get_stream_writer()({"vic": event, **details})
