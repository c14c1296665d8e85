"""How a node makes its calls: written once, and run sync or async, in parallel or cached.

A node is a generator. It yields a request, is sent the reply, and returns its state update:

    reply = yield request
    replies = yield Parallel(requests)
"""

from typing import Any

from langgraph.config import get_stream_writer

from vic_graph.runtime.calls import Awaiting, Calls, InThread, Parallel, Request

__all__ = ["Awaiting", "Calls", "InThread", "Parallel", "Request", "Update", "emit"]

Update = dict[str, Any]


def emit(event: str, **details: object) -> None:
    """Send a progress event to the `custom` stream."""
    get_stream_writer()({"vic": event, **details})
