"""A LangGraph node from a function of a `Run`, which serves `invoke` and `ainvoke` alike."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig, ensure_config

from vic_graph.errors import VicModelError
from vic_graph.run import Resources, Run
from vic_graph.runtime import Calls, Update, calls

NodeFunction = Callable[[Run[Any]], Update | Calls[Update]]


class Node(Runnable[Any, Update]):
    def __init__(self, function: NodeFunction, resources: Resources) -> None:
        self.function, self.resources = function, resources

    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Update:
        with self._running(input, ensure_config(config)) as run:
            work = self.function(run)
            return _with_spending(work if isinstance(work, dict) else calls.run(work, run.log), run)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Update:
        with self._running(input, ensure_config(config)) as run:
            work = self.function(run)
            update = work if isinstance(work, dict) else await calls.arun(work, run.log)
            return _with_spending(update, run)

    @contextmanager
    def _running(self, state: Any, config: RunnableConfig) -> Iterator[Run[Any]]:
        """A node that fails at its second call, as on a 429, keeps its first for the retry."""
        task, paid = config["configurable"]["checkpoint_ns"], self.resources.paid
        log = calls.CallLog(config, self.resources.budget, dict(paid.pop(task) or {}))
        try:
            yield Run(state, self.resources, log)
        except VicModelError:
            raise  # The replies were at fault, so they are asked for anew.
        except BaseException:
            paid.put(task, {request.key: reply for request, reply in log if reply.message})
            raise


def _with_spending(update: Update, run: Run[Any]) -> Update:
    return update | {key: value for key, value in run.spent().items() if value}
