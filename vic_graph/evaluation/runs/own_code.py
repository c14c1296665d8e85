"""Running a user's graph or function as a method."""

import asyncio
import json
import threading
from collections.abc import Mapping
from functools import cache
from typing import Any, cast
from uuid import uuid4

from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langgraph.graph.state import CompiledStateGraph
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from vic_graph.errors import VicModelError
from vic_graph.evaluation.runs.budget import Meter
from vic_graph.evaluation.runs.methods import OwnCode
from vic_graph.models.wrappers import parts_of
from vic_graph.trace import Trace

_TRACE = TypeAdapter(Trace)
_starting = threading.Lock()


def ask_own_code(code: OwnCode, input: dict[str, Any], meter: Meter) -> dict[str, Any]:
    """Its output, in the shape of the graph's. The trace holds the model calls that were seen."""
    # A graph with a checkpointer needs a thread, and one question must not see another.
    config: RunnableConfig = {"callbacks": [meter], "configurable": {"thread_id": str(uuid4())}}
    runnable = code if isinstance(code, Runnable) else RunnableLambda(code)
    if _is_async_only(runnable):
        output = asyncio.run_coroutine_threadsafe(runnable.ainvoke(input, config), _loop()).result()
    else:
        output = runnable.invoke(input, config)
    trace = _trace_in(output)
    if len(meter.calls) > len(trace["calls"] if trace else ()):
        trace = cast(Trace, (trace or _empty_trace()) | {"calls": meter.calls})
    return {"answer": _answer_in(output), "trace": trace}


def _is_async_only(runnable: Runnable[Any, Any]) -> bool:
    if isinstance(runnable, CompiledStateGraph):
        graph = runnable.builder
        paths = (each.path for named in graph.branches.values() for each in named.values())
        parts: list[Any] = [*(node.runnable for node in graph.nodes.values()), *paths]
    else:
        parts = parts_of(runnable)
    is_coroutine = getattr(runnable, "afunc", None) and not getattr(runnable, "func", None)
    return bool(is_coroutine) or any(map(_is_async_only, parts))


def _loop() -> asyncio.AbstractEventLoop:
    """One for the process, since an async client's connections belong to their first loop."""
    with _starting:
        return _started_loop()


@cache
def _started_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _answer_in(output: object) -> str:
    answer = output
    if isinstance(output, Mapping):
        answer = output.get("answer", output.get("structured_response"))
    if answer is None:
        found = f"the keys {list(output)}" if isinstance(output, Mapping) else "None"
        raise VicModelError(f'A method must return {{"answer": ...}}, and this one gave {found}.')
    if isinstance(answer, BaseMessage):
        return str(answer.text)
    if isinstance(answer, str):
        return answer
    return json.dumps(to_jsonable_python(answer, fallback=str), ensure_ascii=False)


def _trace_in(output: Any) -> Trace | None:
    """A trace of ours, as from a graph that wraps one. Anything else under that key is theirs."""
    try:
        return _TRACE.validate_python({"claims": [], **output["trace"]})  # 0.2 had none.
    except (ValidationError, LookupError, TypeError):
        return None


def _empty_trace() -> dict[str, Any]:
    lists = ("steps", "rationales", "images", "regions", "reused", "warnings")
    unknown = {"route": "own", "answer_format": "", "confidence": None, "unsure": None}
    return {**unknown, "fields": {}, **{name: [] for name in lists}}
