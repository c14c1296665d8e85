"""Running a user's graph or function as a method."""

import asyncio
import inspect
import json
from collections.abc import Mapping
from typing import Any, cast
from uuid import uuid4

from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from vic_graph.errors import VicModelError
from vic_graph.evaluation.runs.budget import Meter
from vic_graph.evaluation.runs.methods import OwnCode
from vic_graph.trace import Trace

_TRACE = TypeAdapter(Trace)


def ask_own_code(code: OwnCode, input: dict[str, Any], meter: Meter) -> dict[str, Any]:
    """Its output, in the shape of the graph's. The trace holds the model calls that were seen."""
    # A graph with a checkpointer needs a thread, and one question must not see another.
    config: RunnableConfig = {"callbacks": [meter], "configurable": {"thread_id": str(uuid4())}}
    runnable = code if isinstance(code, Runnable) else RunnableLambda(code)
    if inspect.iscoroutinefunction(code) or _is_async_only(runnable):
        output = asyncio.run(runnable.ainvoke(input, config))
    else:
        output = runnable.invoke(input, config)
    trace = _trace_in(output)
    if len(meter.calls) > len(trace["calls"] if trace else ()):
        trace = cast(Trace, (trace or _empty_trace()) | {"calls": meter.calls})
    return {"answer": _answer_in(output), "trace": trace}


def _is_async_only(runnable: Runnable[Any, Any]) -> bool:
    return isinstance(runnable, RunnableLambda) and not hasattr(runnable, "func")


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


def _trace_in(output: object) -> Trace | None:
    """A trace of ours, as from a graph that wraps one. Anything else under that key is theirs."""
    try:
        return _TRACE.validate_python(output.get("trace")) if isinstance(output, Mapping) else None
    except ValidationError:
        return None


def _empty_trace() -> dict[str, Any]:
    lists = ("steps", "rationales", "images", "regions", "reused", "warnings")
    unknown = {"route": "own", "answer_format": "", "confidence": None, "unsure": None}
    return {**unknown, "fields": {}, **{name: [] for name in lists}}
